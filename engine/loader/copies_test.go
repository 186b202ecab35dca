package loader

import (
	"testing"

	"egsh/engine/loader/realdata"
)

// BenchmarkColdCorel5k loads with no cache, so every photo is decoded for its print.
func BenchmarkColdCorel5k(b *testing.B) {
	folder := realdata.Path(b, "corel5k")
	for b.Loop() {
		mustLoad(b, folder)
	}
}
