//go:build unix

package checkpoint

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// release drops the whole pages of a part of a mapped file. It is only advice, so failure does not matter.
func release(data []byte) {
	page := os.Getpagesize()
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(data))) % uintptr(page))
	if len(data) >= skip+page {
		_ = unix.Madvise(data[skip:][:(len(data)-skip)/page*page], unix.MADV_DONTNEED)
	}
}
