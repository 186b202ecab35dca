// Package regression is ridge regression from images onto their tags, with an intercept that is not penalised.
//
// CCA, KCCA and the ridge tagger are all built on it. Z is the design, with a row
// for each of the n training images: their features, or their kernel with some
// others. The fitted targets are H·Y, for the n×n hat matrix H. The residuals
// (I − H)·Y and the blocks of I − H give every left-out prediction without a refit.
package regression

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// A Regression has a design and a ridge, and can be solved for any targets. Training images go by their places.
type Regression interface {
	// Design returns a batch's rows of Z, which the caller may write to.
	Design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error)
	Solve(ctx context.Context, t Targets) (Solution, error)
	// Diagonal returns 1 − leverage, the diagonal of I − H, for some training images.
	Diagonal(ctx context.Context, which []int) ([]float64, error)
	// Block returns some rows and columns of I − H.
	Block(ctx context.Context, rows, columns []int) (*linalg.Matrix, error)
}

// A Design returns a batch's rows of Z.
type Design func(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error)

// Targets are what a regression predicts.
type Targets struct {
	Tags  [][]int32 // of each training image
	Words int       // more than any word's number
	// Codes, unless nil, has a row for each word, and an image's target is the sum of its words' rows.
	// Otherwise it has a column for each word, which is 1 where the word is present.
	Codes *linalg.Matrix
}

// indicators returns targets with a column for each of some of the n training images, which is 1 in its row.
func indicators(n int, which []int) Targets {
	t := Targets{Tags: make([][]int32, n), Words: len(which)}
	for column, i := range which {
		t.Tags[i] = append(t.Tags[i], int32(column))
	}
	return t
}

// Shares returns the share of the images that has each word.
func (t Targets) Shares() []float32 {
	shares := make([]float32, t.Words)
	for word, count := range dataset.WordCounts(t.Tags, t.Words) {
		shares[word] = float32(float64(count) / float64(len(t.Tags)))
	}
	return shares
}

// centred returns each image's target, less their mean.
func (t Targets) centred(ctx context.Context) *linalg.Matrix {
	mean := linalg.Vector(t.Shares())
	if t.Codes != nil {
		mean = linalg.Mul(ctx, mean, t.Codes)
	}
	out := linalg.NewMatrix(len(t.Tags), mean.Cols)
	work.Blocks(ctx, out.Rows, 64, func(from, to int) {
		for i := from; i < to; i++ {
			row := out.Row(i)
			simd.Axpy(-1, mean.Data, row)
			for _, word := range t.Tags[i] {
				if t.Codes == nil {
					row[word]++
				} else {
					simd.Axpy(1, t.Codes.Row(int(word)), row)
				}
			}
		}
	})
	return out
}

// A Solution predicts the centred targets G as (design − Mean)·Weights.
type Solution struct {
	Weights *linalg.Matrix
	Mean    []float32
	// Cross is GᵀĜ, and Fitted is Ĝ if it came for free. Both are nil unless the targets have Codes.
	Cross, Fitted *linalg.Matrix
}

// designBlock is how many rows of a design are held at once.
const designBlock = 4608

// Each shows visit the design of consecutive blocks of a batch.
func (design Design) Each(ctx context.Context, task string, b dataset.Batch, visit func(from int, rows *linalg.Matrix),
) error {
	advance := func(int) {}
	if b.Len() > designBlock {
		advance, ctx = work.Track(ctx, task, b.Len()), work.Quietly(ctx)
	}
	for from := 0; from < b.Len(); from += designBlock {
		rows, err := design(ctx, b.Slice(from, min(b.Len(), from+designBlock)))
		if err != nil {
			return err
		}
		visit(from, rows)
		advance(rows.Rows)
	}
	return ctx.Err()
}

// Project returns (design − mean)·weights for a batch. packed is the transpose of the weights.
func (design Design) Project(ctx context.Context, b dataset.Batch, mean []float32, packed *linalg.Packed,
) (*linalg.Matrix, error) {
	out := linalg.NewMatrix(b.Len(), packed.Rows)
	return out, design.Each(ctx, "project", b, func(from int, rows *linalg.Matrix) {
		Subtract(ctx, rows, mean)
		packed.MulT(ctx, rows, out.RowRange(from, from+rows.Rows))
	})
}

// Subtract takes mean from every row.
func Subtract(ctx context.Context, rows *linalg.Matrix, mean []float32) {
	work.Blocks(ctx, rows.Rows, 256, func(from, to int) {
		for i := from; i < to; i++ {
			simd.Axpy(-1, mean, rows.Row(i))
		}
	})
}

// columnMeans sums in float64, so that a constant column has exactly its value as its mean.
func columnMeans(ctx context.Context, m *linalg.Matrix) []float32 {
	means := make([]float32, m.Cols)
	work.Blocks(ctx, m.Cols, 512, func(left, right int) {
		sums := make([]float64, right-left)
		for i := range m.Rows {
			for j, value := range m.Row(i)[left:right] {
				sums[j] += float64(value)
			}
		}
		for j, sum := range sums {
			means[left+j] = float32(sum / float64(m.Rows))
		}
	})
	return means
}
