package linalg

import (
	"context"
	"slices"

	"egsh/engine/simd"
	"egsh/engine/work"
)

// Symmetric is a symmetric matrix that stores its lower triangle by rows, each
// padded with zeros to a multiple of 64 elements.
type Symmetric struct {
	N    int
	Data []float32
}

const symmetricPad = simd.PanelWidth

// NewSymmetric returns an n×n matrix of zeros.
func NewSymmetric(n int) *Symmetric { return &Symmetric{n, make([]float32, rowStart(n))} }

func rowStart(i int) int {
	full, rest := i/symmetricPad, i%symmetricPad
	return symmetricPad * (full + 1) * (symmetricPad/2*full + rest)
}

// Row returns row i as far as the diagonal, sharing its memory.
func (s *Symmetric) Row(i int) []float32 { return s.Data[rowStart(i):][: i+1 : i+1] }

// At returns one element, from either side of the diagonal.
func (s *Symmetric) At(i, j int) float32 { return s.Data[rowStart(max(i, j))+min(i, j)] }

// Bytes returns the memory that the elements take.
func (s *Symmetric) Bytes() int64 { return 4 * int64(len(s.Data)) }

// Gather sets out[i][j] to s.At(rows[i], cols[j]). cols must ascend.
func (s *Symmetric) Gather(ctx context.Context, rows, cols []int, out *Matrix) {
	mustFit(out.Rows == len(rows) && out.Cols == len(cols))
	// Beyond the diagonal a row is stored as a column, so neighbouring rows share each cache line.
	work.Blocks(ctx, len(rows), cacheLine/4, func(from, to int) {
		group := rows[from:to]
		for i, row := range group {
			stored, dst := s.Row(row), out.Row(from+i)
			before, _ := slices.BinarySearch(cols, row)
			for j, col := range cols[:before] {
				dst[j] = stored[col]
			}
		}
		first, _ := slices.BinarySearch(cols, slices.Min(group))
		for j := first; j < len(cols); j++ {
			stored, dst := s.Row(cols[j]), out.Data[from*out.Stride+j:]
			for i, row := range group {
				if row < len(stored) {
					dst[i*out.Stride] = stored[row]
				}
			}
		}
	})
}
