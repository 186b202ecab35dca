//go:build !unix

package checkpoint

// release leaves it to the system to drop a mapped file's pages.
func release([]byte) {}
