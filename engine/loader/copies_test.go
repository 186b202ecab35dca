package loader

import (
	"testing"

	"egsh/engine/loader/realdata"
)

// BenchmarkColdLoad loads with no cache, so every photo is decoded for its print.
func BenchmarkColdLoad(b *testing.B) {
	folder := realdata.Path(b, "nuswide-1800")
	for b.Loop() {
		mustLoad(b, folder)
	}
}
