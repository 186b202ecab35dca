// Package linalg is dense linear algebra on vector code and every core.
//
// Products take a context and return no error: once it is cancelled they stop
// early and leave their output unfinished, so whoever keeps the output must
// check ctx.Err. Mismatched shapes are bugs, and panic.
package linalg

import "unsafe"

// Float is the element type of a matrix.
type Float interface{ float32 | float64 }

// Dense is a row-major matrix, or a view of part of one.
type Dense[T Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// Matrix is the type of features, kernels, coordinates and scores.
type Matrix = Dense[float32]

// New returns a matrix of zeros.
func New[T Float](rows, cols int) *Dense[T] {
	data := make([]T, rows*cols)
	// Often only a triangle of a square matrix is touched, and in small pages the rest takes no memory.
	if rows != cols {
		preferHugePages(data)
	}
	return Wrap(rows, cols, data)
}

// NewMatrix returns a float32 matrix of zeros.
func NewMatrix(rows, cols int) *Matrix { return New[float32](rows, cols) }

// Wrap views data as a matrix.
func Wrap[T Float](rows, cols int, data []T) *Dense[T] {
	return &Dense[T]{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Vector views values as a matrix of one row.
func Vector[T Float](values []T) *Dense[T] { return Wrap(1, len(values), values) }

// Row returns row i, sharing its memory.
func (m *Dense[T]) Row(i int) []T { return m.Data[i*m.Stride : i*m.Stride+m.Cols : i*m.Stride+m.Cols] }

// At returns one element.
func (m *Dense[T]) At(i, j int) T { return m.Data[i*m.Stride+j] }

// Set changes one element.
func (m *Dense[T]) Set(i, j int, value T) { m.Data[i*m.Stride+j] = value }

// Slice views rows [top, bottom) of columns [left, right).
func (m *Dense[T]) Slice(top, bottom, left, right int) *Dense[T] {
	if top == bottom || left == right {
		return New[T](bottom-top, right-left)
	}
	return &Dense[T]{bottom - top, right - left, m.Stride, m.Data[top*m.Stride+left : (bottom-1)*m.Stride+right]}
}

// RowRange views rows [from, to).
func (m *Dense[T]) RowRange(from, to int) *Dense[T] { return m.Slice(from, to, 0, m.Cols) }

// Pick returns the listed rows: a view if they are consecutive, else a copy.
func (m *Dense[T]) Pick(rows []int) *Dense[T] {
	consecutive := len(rows) > 0
	for i, row := range rows {
		consecutive = consecutive && row == rows[0]+i
	}
	if consecutive {
		return m.RowRange(rows[0], rows[0]+len(rows))
	}
	out := New[T](len(rows), m.Cols)
	for i, row := range rows {
		copy(out.Row(i), m.Row(row))
	}
	return out
}

// Clone returns a copy with no gaps between its rows.
func (m *Dense[T]) Clone() *Dense[T] { return Stack(m) }

// Bytes returns the memory that the elements take.
func (m *Dense[T]) Bytes() int64 { return int64(m.Rows) * int64(m.Cols) * int64(unsafe.Sizeof(T(0))) }

// AsBytes views values as their memory, in the processor's byte order.
func AsBytes[T Float](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// Stack copies matrices of equal width, one below another.
func Stack[T Float](parts ...*Dense[T]) *Dense[T] {
	rows := 0
	for _, part := range parts {
		rows += part.Rows
	}
	out, next := New[T](rows, parts[0].Cols), 0
	for _, part := range parts {
		for i := range part.Rows {
			copy(out.Row(next), part.Row(i))
			next++
		}
	}
	return out
}

// Convert copies m into another element type.
func Convert[To, From Float](m *Dense[From]) *Dense[To] {
	out := New[To](m.Rows, m.Cols)
	for i := range m.Rows {
		row := out.Row(i)
		for j, value := range m.Row(i) {
			row[j] = To(value)
		}
	}
	return out
}
