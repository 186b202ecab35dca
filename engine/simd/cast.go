package simd

import "unsafe"

// Flat views lines as their cells.
func Flat[T Cell](lines [][Lanes]T) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(lines))), len(lines)*Lanes)
}

// AsLines views the cells that fill whole lines as lines.
func AsLines[T Cell](cells []T) [][Lanes]T {
	if len(cells) < Lanes {
		return nil
	}
	return unsafe.Slice((*[Lanes]T)(cells), len(cells)/Lanes)
}

// floats lets the kernels that only move float32s move any cell.
func floats[T Cell](cells []T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells))
}
