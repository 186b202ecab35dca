package linalg

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// preferHugePages asks for a large block to be supplied 2 MiB at a time. Faulting it in by
// small pages can take longer than the arithmetic that fills it.
func preferHugePages[T Float](data []T) {
	raw := AsBytes(data)
	if len(raw) < 4*hugePage {
		return
	}
	raw = raw[-uintptr(unsafe.Pointer(&raw[0]))%hugePage:]
	_ = unix.Madvise(raw[:len(raw)/hugePage*hugePage], unix.MADV_HUGEPAGE) // It is only advice.
}
