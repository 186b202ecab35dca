package projection

import (
	"context"
	"errors"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A regression predicts whitened tags from an image's row of some design.
type regression interface {
	// design returns rows that the caller may write to.
	design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error)
	solve(ctx context.Context, text textSide, tags [][]int32) (solution, error)
	// slack returns 1 − leverage for some of the training images.
	slack(ctx context.Context, which []int) ([]float64, error)
}

// A solution predicts (design − mean)·weights.
type solution struct {
	weights *linalg.Matrix
	mean    []float32
	cross   *linalg.Matrix // GᵀĜ
	fitted  *linalg.Matrix // Ĝ, if it came for free
}

// designBlock is how many rows of a design are held at once.
const designBlock = 4608

// eachBlock shows visit the design of consecutive blocks of a batch.
func eachBlock(ctx context.Context, task string, b dataset.Batch, design designFunc, visit func(from int, rows *linalg.Matrix)) error {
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

type designFunc func(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error)

// predict returns (design − mean)·weights for a batch. packed is the transpose of the weights.
func predict(ctx context.Context, design designFunc, b dataset.Batch, mean []float32, packed *linalg.Packed) (*linalg.Matrix, error) {
	out := linalg.NewMatrix(b.Len(), packed.Rows)
	return out, eachBlock(ctx, "project", b, design, func(from int, rows *linalg.Matrix) {
		subtract(ctx, rows, mean)
		packed.MulT(ctx, rows, out.RowRange(from, from+rows.Rows))
	})
}

func subtract(ctx context.Context, rows *linalg.Matrix, mean []float32) {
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

// directions returns the correlations that exist, largest first, and their eigenvectors.
func directions(ctx context.Context, cross *linalg.Matrix) ([]float32, *linalg.Matrix, error) {
	symmetric := linalg.Convert[float64](cross)
	for i := range cross.Rows {
		for j := range cross.Cols {
			symmetric.Set(i, j, float64(cross.At(i, j)+cross.At(j, i))/2)
		}
	}
	squares, vectors, err := linalg.EigenSym(ctx, symmetric)
	if err != nil {
		return nil, nil, err
	}
	var correlations []float32
	for _, square := range squares {
		// Smaller eigenvalues are the rounding of float32 products.
		if square > max(1e-5*squares[0], 1e-12) {
			correlations = append(correlations, float32(math.Sqrt(min(square, 1))))
		}
	}
	if len(correlations) == 0 {
		return nil, nil, errors.New("nothing in the features correlates with the tags: one or the other is the same for every training image")
	}
	return correlations, linalg.Convert[float32](vectors.Slice(0, vectors.Rows, 0, len(correlations))), nil
}

// fitRecord runs the regression and rotates it onto its canonical directions.
func fitRecord(ctx context.Context, r regression, d *dataset.Dataset, textRidge func(float64) float64) (cache.Record, error) {
	tags := dataset.Pick(d.Tags, d.Train)
	text, err := whitenTags(ctx, tags, textRidge)
	if err != nil {
		return nil, err
	}
	if err := work.Reserve(8*float64(len(tags))*float64(text.weights.Cols), "the projected training images", "load with a higher min_count, for fewer words"); err != nil {
		return nil, err
	}
	s, err := r.solve(ctx, text, tags)
	if err != nil {
		return nil, err
	}
	correlations, v, err := directions(ctx, s.cross)
	if err != nil {
		return nil, err
	}
	record := cache.Record{
		"correlations": linalg.Vector(correlations),
		"weights":      linalg.Transpose(linalg.Mul(ctx, s.weights, v)),
		"mean":         linalg.Vector(s.mean),
		"text":         linalg.Mul(ctx, text.weights, v),
		"text back":    linalg.Mul(ctx, text.back, v),
		"text offset":  linalg.Mul(ctx, linalg.Vector(text.offset), v),
	}
	if s.fitted != nil {
		record["train"] = linalg.Mul(ctx, s.fitted, v)
		return record, ctx.Err()
	}
	record["train"], err = predict(ctx, r.design, dataset.Rows(d.Train), s.mean, linalg.PackT(ctx, record["weights"]))
	return record, err
}
