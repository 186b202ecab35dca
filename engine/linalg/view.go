package linalg

import "egsh/engine/simd"

// view is a matrix or its transpose, so that one routine serves both.
type view[T Float] struct {
	data       []T
	rows, cols int
	stride     int
	transposed bool // data holds the columns one after another
}

func (m *Dense[T]) view() view[T] { return view[T]{m.Data, m.Rows, m.Cols, m.Stride, false} }

func (v view[T]) t() view[T] { return view[T]{v.data, v.cols, v.rows, v.stride, !v.transposed} }

func (v view[T]) tIf(transpose bool) view[T] {
	if transpose {
		return v.t()
	}
	return v
}

func (v view[T]) index(i, j int) int {
	if v.transposed {
		return j*v.stride + i
	}
	return i*v.stride + j
}

func (v view[T]) at(i, j int) T { return v.data[v.index(i, j)] }

// row is for views that are not transposed.
func (v view[T]) row(i int) []T { return v.data[i*v.stride:][:v.cols] }

func (v view[T]) slice(top, bottom, left, right int) view[T] {
	v.data, v.rows, v.cols = v.data[min(v.index(top, left), len(v.data)):], bottom-top, right-left
	return v
}

// copyTo writes v into dst row by row.
func (v view[T]) copyTo(dst []T, stride int) {
	if v.transposed {
		simd.Transpose(dst, stride, v.data, v.stride, v.cols, v.rows)
		return
	}
	simd.CopyRows(dst, stride, v.data, v.stride, v.rows, v.cols)
}

// pack writes v into dst as consecutive panels, the last padded with zeros.
func (v view[T]) pack(dst []T) {
	width := simd.PanelCols[T]()
	for left := 0; left < v.cols; left += width {
		panel := dst[left*v.rows:][:width*v.rows]
		if left+width > v.cols {
			clear(panel)
		}
		v.slice(0, v.rows, left, min(left+width, v.cols)).copyTo(panel, width)
	}
}

// Transpose returns a copy of mᵀ.
func Transpose[T Float](m *Dense[T]) *Dense[T] {
	out := New[T](m.Cols, m.Rows)
	m.view().t().copyTo(out.Data, out.Stride)
	return out
}
