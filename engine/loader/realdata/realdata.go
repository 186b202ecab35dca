// Package realdata finds the real datasets for tests and benchmarks. They are
// not ours to ship, so whatever needs them is skipped where they are absent.
package realdata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the file or folder of that name in $EGSH_DATA, or skips the test.
func Path(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("EGSH_DATA")
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); root == "" || err != nil {
		t.Skipf("needs %s in the folder that EGSH_DATA names", name)
	}
	return path
}
