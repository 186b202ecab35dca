package projection

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// primal solves (ZᵀZ + ridge)·W = ZᵀG for a centred design Z, of which it holds a block at a time.
type primal struct {
	key   cache.Key // of the design on the training images
	train []int
	tags  [][]int32
	rows  designFunc
	// ridge gives what is added to a column's sum of squares, and precise whether that calls for float64.
	ridge    func(squares float64) float64
	ridgeKey any
	precise  bool
}

func (p primal) design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	return p.rows(ctx, b)
}

// moments are the sums that a regression needs, whatever its ridge.
type moments[T linalg.Float] struct {
	scatter *linalg.Dense[T] // ZᵀZ, lower triangle
	byWord  *linalg.Matrix   // YᵀZ
	mean    []float32
}

func (m moments[T]) Bytes() int64 { return m.scatter.Bytes() + m.byWord.Bytes() }

func measure[T linalg.Float](ctx context.Context, p primal, tags [][]int32) (moments[T], error) {
	return cache.Memo(ctx, p.key.With("moments", p.precise, cache.ListsKey(tags...)), func() (m moments[T], err error) {
		words := wordSpan(tags)
		// Sums are taken about the first block's mean, which keeps their digits, and corrected after.
		var shift, drift []float32
		err = eachBlock(ctx, "covariance", dataset.Rows(p.train), p.rows, func(from int, rows *linalg.Matrix) {
			if from == 0 {
				shift, drift = columnMeans(ctx, rows), make([]float32, rows.Cols)
				m.scatter, m.byWord = linalg.New[T](rows.Cols, rows.Cols), linalg.NewMatrix(words, rows.Cols)
			}
			subtract(ctx, rows, shift)
			linalg.AddGram(ctx, m.scatter, as[T](rows))
			for i := range rows.Rows {
				simd.Axpy(1/float32(len(tags)), rows.Row(i), drift)
				for _, word := range tags[from+i] {
					simd.Axpy(1, rows.Row(i), m.byWord.Row(int(word)))
				}
			}
		})
		if err != nil {
			return m, err
		}
		for i, a := range drift {
			row := m.scatter.Row(i)
			for j, b := range drift[:i+1] {
				row[j] -= T(len(tags)) * T(a) * T(b)
			}
		}
		for word, count := range dataset.WordCounts(tags, words) {
			simd.Axpy(-float32(count), drift, m.byWord.Row(word))
		}
		simd.Axpy(1, drift, shift)
		m.mean = shift
		return m, nil
	})
}

type normalEquations struct {
	factor
	byWord *linalg.Matrix
	mean   []float32
}

func equations[T linalg.Float](ctx context.Context, p primal, tags [][]int32) (normalEquations, error) {
	m, err := measure[T](ctx, p, tags)
	if err != nil {
		return normalEquations{}, err
	}
	f, err := cache.Memo(ctx, p.key.With("factor", p.ridgeKey), func() (factor, error) {
		a := m.scatter.Clone()
		for i := range a.Rows {
			a.Row(i)[i] += T(p.ridge(float64(a.At(i, i))))
		}
		return factorise(ctx, a)
	})
	return normalEquations{f, m.byWord, m.mean}, err
}

func (p primal) equations(ctx context.Context, tags [][]int32) (normalEquations, error) {
	if p.precise {
		return equations[float64](ctx, p, tags)
	}
	return equations[float32](ctx, p, tags)
}

func (p primal) solve(ctx context.Context, text textSide, tags [][]int32) (solution, error) {
	e, err := p.equations(ctx, tags)
	if err != nil {
		return solution{}, err
	}
	b := linalg.TMul(ctx, e.byWord, text.weights)
	weights := e.solve(ctx, b)
	return solution{weights: weights, mean: e.mean, cross: linalg.TMul(ctx, b, weights)}, ctx.Err()
}

func (p primal) slack(ctx context.Context, which []int) ([]float64, error) {
	e, err := p.equations(ctx, p.tags)
	if err != nil {
		return nil, err
	}
	var slack []float64
	err = eachBlock(work.Quietly(ctx), "", dataset.Rows(dataset.Pick(p.train, which)), p.rows, func(_ int, rows *linalg.Matrix) {
		subtract(ctx, rows, e.mean)
		for _, leverage := range e.leverages(ctx, rows) {
			slack = append(slack, 1-leverage-1/float64(len(p.train)))
		}
	})
	return slack, err
}
