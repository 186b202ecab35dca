// Package kernel measures how alike two images are: a kernel for each feature,
// and their weighted mean (cross-media paper, equations 1 and 2).
package kernel

import (
	"context"

	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/simd"
)

// A Method is a kernel on one feature, given as a distance d and a way to turn it into a similarity.
type Method struct {
	method.Info
	// Exponential kernels are exp(−d/(bandwidth·A)), where A is the mean of d
	// over training pairs. The others are 1 − d/2.
	Exponential bool
	// Histogram kernels take no negative values, and Signed ones are known to take any.
	Histogram, Signed bool
	// Pack readies the rows that distances will be measured to.
	Pack func(ctx context.Context, references *linalg.Matrix, s Settings) (Index, error)
	// Pairs is an optional, faster way to the distances among one set of rows.
	Pairs func(ctx context.Context, rows *linalg.Matrix, out *linalg.Symmetric, advance func(rows int))
}

// An Index measures distances to the rows that it was packed from.
type Index interface {
	Distances(ctx context.Context, queries *linalg.Matrix) (*linalg.Matrix, error)
	Bytes() int64
}

// Builtins are the kernels that every session starts with.
var Builtins = method.Registry[Method]{Kind: "kernel"}

// pairs returns the distances among rows.
func (m Method) pairs(ctx context.Context, rows *linalg.Matrix, s Settings, advance func(int),
) (*linalg.Symmetric, error) {
	out := linalg.NewSymmetric(rows.Rows)
	if m.Pairs != nil {
		m.Pairs(ctx, rows, out, advance)
		return out, ctx.Err()
	}
	const block = 512
	for left := 0; left < rows.Rows && ctx.Err() == nil; left += block {
		right := min(rows.Rows, left+block)
		index, err := m.Pack(ctx, rows.RowRange(left, right), s)
		if err != nil {
			return nil, err
		}
		distances, err := index.Distances(ctx, rows.RowRange(left, rows.Rows))
		if err != nil {
			return nil, err
		}
		for i := range distances.Rows {
			copy(out.Row(left + i)[left:], distances.Row(i))
		}
		advance(right - left)
	}
	return out, ctx.Err()
}

// add adds weight times the kernel of some distances to sum. width is bandwidth·A.
func (m Method) add(sum, distances []float32, weight, width float32) {
	if m.Exponential {
		simd.AddExp(sum, distances, -1/width, weight)
		return
	}
	for j, d := range distances {
		sum[j] += weight * (1 - d/2)
	}
}
