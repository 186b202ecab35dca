package simd

// CopyRows copies the rows×cols matrix src into dst, which it must not overlap.
// It asks for rows ahead of time, as the processor does not guess long strides.
func CopyRows[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	if rows == 0 || cols == 0 {
		return
	}
	_, _ = dst[(rows-1)*dstStride+cols-1], src[(rows-1)*srcStride+cols-1]
	if cols < lineCols[T]() {
		copyRowsPortable(dst, dstStride, src, srcStride, rows, cols)
		return
	}
	typed[T]().copyRows(dst, dstStride, src, srcStride, rows, cols)
}

func copyRowsPortable[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	for i := range rows {
		copy(dst[i*dstStride:], src[i*srcStride:][:cols])
	}
}

// Transpose copies the rows×cols matrix src into the cols×rows matrix dst.
func Transpose[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	if rows == 0 || cols == 0 {
		return
	}
	_, _ = dst[(cols-1)*dstStride+rows-1], src[(rows-1)*srcStride+cols-1]
	transposeBySquares(dst, dstStride, src, srcStride, rows, cols, lineCols[T](), typed[T]().transpose)
}

// transposeBySquares transposes a matrix with a kernel that turns one side×side square.
func transposeBySquares[T any](
	dst []T, dstStride int, src []T, srcStride, rows, cols, side int, square func([]T, int, []T, int),
) {
	if rows < side || cols < side {
		transposeBlock(dst, dstStride, src, srcStride, rows, cols)
		return
	}
	for top := 0; top < rows; top += side {
		for left := 0; left < cols; left += side {
			i, j := min(top, rows-side), min(left, cols-side) // the last squares overlap
			square(dst[j*dstStride+i:], dstStride, src[i*srcStride+j:], srcStride)
		}
	}
}

func transposePortable[T Float](dst []T, dstStride int, src []T, srcStride int) {
	transposeBlock(dst, dstStride, src, srcStride, lineCols[T](), lineCols[T]())
}

func transposeBlock[T any](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	for i := range rows {
		for j, value := range src[i*srcStride:][:cols] {
			dst[j*dstStride+i] = value
		}
	}
}
