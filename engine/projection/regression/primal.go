package regression

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Primal solves (ZᵀZ + ridge)·W = ZᵀG for a centred design Z, of which it holds a block at a time.
type Primal struct {
	Key   cache.Key // of the design on the training images; with none, the Primal holds its own factor
	Train []int     // rows of the dataset
	Rows  Design
	// Ridge gives what is added to a column's sum of squares, RidgeKey
	// identifies that function, and Precise says that it calls for float64.
	Ridge    func(squares float64) float64
	RidgeKey any
	Precise  bool
	// SingleBlocks multiplies each block in float32, at twice the speed, and only sums the blocks precisely.
	SingleBlocks bool

	held designFactor
}

// Design implements Regression.
func (p *Primal) Design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	return p.Rows(ctx, b)
}

// moments are the sums that a regression needs, whatever its ridge.
type moments[T linalg.Float] struct {
	scatter *linalg.Dense[T] // ZᵀZ, lower triangle
	centring
}

// A centring is a design's mean in two parts. Sums are taken about the
// first block's mean, the shift, which keeps their digits, and corrected after.
type centring struct{ shift, drift []float32 }

func (c centring) mean() []float32 {
	mean := slices.Clone(c.shift)
	simd.Axpy(1, c.drift, mean)
	return mean
}

func (m moments[T]) Bytes() int64 { return m.scatter.Bytes() }

// measure passes over the design. If it has to, it also sums the rows of each word of some targets.
func measure[T linalg.Float](ctx context.Context, p *Primal, t Targets,
) (m moments[T], byWord wordSums, err error) {
	m, err = cache.Memo(ctx, p.Key.With("moments", p.Precise), func() (m moments[T], err error) {
		var shift, drift []float32
		n := len(p.Train)
		err = p.Rows.Each(ctx, "covariance", dataset.Rows(p.Train), func(from int, rows *linalg.Matrix) {
			if from == 0 {
				shift, drift = columnMeans(ctx, rows), make([]float32, rows.Cols)
				m.scatter, byWord = linalg.New[T](rows.Cols, rows.Cols), newWordSums(n, t.Words, rows.Cols)
			}
			Subtract(ctx, rows, shift)
			addGram(ctx, m.scatter, rows, p.SingleBlocks)
			for i := range rows.Rows {
				simd.Axpy(1/float32(n), rows.Row(i), drift)
			}
			if t.Tags != nil {
				addByWord(byWord.part(from), rows, t.Tags[from:])
			}
		})
		if err != nil {
			return m, err
		}
		for i, a := range drift {
			row := m.scatter.Row(i)
			for j, b := range drift[:i+1] {
				row[j] -= T(n) * T(a) * T(b)
			}
		}
		m.centring = centring{shift, drift}
		return m, nil
	})
	return m, byWord, err
}

func addGram[T linalg.Float](ctx context.Context, scatter *linalg.Dense[T], rows *linalg.Matrix, single bool) {
	if !single {
		linalg.AddGram(ctx, scatter, as[T](rows))
		return
	}
	block := linalg.NewMatrix(rows.Cols, rows.Cols)
	linalg.AddGram(ctx, block, rows)
	work.For(ctx, block.Rows, func(i int) {
		sums := scatter.Row(i)
		for j, value := range block.Row(i)[:i+1] {
			sums[j] += T(value)
		}
	})
}

type designFactor struct {
	factor
	centring
}

func factoriseDesign[T linalg.Float](ctx context.Context, p *Primal, t Targets) (designFactor, wordSums, error) {
	m, byWord, err := measure[T](ctx, p, t)
	if err != nil {
		return designFactor{}, wordSums{}, err
	}
	a := m.scatter.Clone()
	for i := range a.Rows {
		a.Row(i)[i] += T(p.Ridge(float64(a.At(i, i))))
	}
	f, err := factorise(ctx, a)
	return designFactor{f, m.centring}, byWord, err
}

// factor also returns the sums of some targets' words, if a pass over the design gave them on the way.
func (p *Primal) factor(ctx context.Context, t Targets) (f designFactor, byWord wordSums, err error) {
	if p.held.factor != nil {
		return p.held, wordSums{}, nil
	}
	f, err = cache.Memo(ctx, p.Key.With("factor", p.RidgeKey), func() (f designFactor, err error) {
		if p.Precise {
			f, byWord, err = factoriseDesign[float64](ctx, p, t)
		} else {
			f, byWord, err = factoriseDesign[float32](ctx, p, t)
		}
		return f, err
	})
	if err == nil && p.Key == "" {
		p.held = f
	}
	return f, byWord, err
}

// centred shows visit the centred design of some training images, a block at a time.
func (p *Primal) centred(ctx context.Context, which []int, mean []float32, visit func(int, *linalg.Matrix)) error {
	return p.Rows.Each(ctx, "design", dataset.Rows(dataset.Pick(p.Train, which)), func(from int, rows *linalg.Matrix) {
		Subtract(ctx, rows, mean)
		visit(from, rows)
	})
}

// Solve implements Regression.
func (p *Primal) Solve(ctx context.Context, t Targets) (Solution, error) {
	f, summed, err := p.factor(ctx, t)
	if err != nil {
		return Solution{}, err
	}
	byWord, err := p.sumByWord(ctx, f.centring, t, summed)
	if err != nil {
		return Solution{}, err
	}
	if t.Codes == nil {
		weights := linalg.Transpose(byWord)
		f.solve(ctx, weights)
		return Solution{Weights: weights, Mean: f.mean()}, ctx.Err()
	}
	b := linalg.TMul(ctx, byWord, t.Codes)
	weights := b.Clone()
	f.solve(ctx, weights)
	return Solution{Weights: weights, Mean: f.mean(), Cross: linalg.TMul(ctx, b, weights)}, ctx.Err()
}

// Diagonal implements Regression.
func (p *Primal) Diagonal(ctx context.Context, which []int) (values []float64, err error) {
	f, _, err := p.factor(ctx, Targets{})
	if err != nil {
		return nil, err
	}
	err = p.centred(ctx, which, f.mean(), func(_ int, rows *linalg.Matrix) {
		for _, leverage := range f.leverages(ctx, rows) {
			values = append(values, 1-leverage-1/float64(len(p.Train)))
		}
	})
	return values, err
}

// Block implements Regression.
func (p *Primal) Block(ctx context.Context, rows, columns []int) (*linalg.Matrix, error) {
	s, err := p.Solve(work.Quietly(ctx), indicators(len(p.Train), columns))
	if err != nil {
		return nil, err
	}
	block := linalg.NewMatrix(len(rows), len(columns))
	err = p.centred(ctx, rows, s.Mean, func(from int, design *linalg.Matrix) {
		linalg.Gemm(ctx, false, false, -1, design, s.Weights, 0, block.RowRange(from, from+design.Rows))
	})
	for i, row := range rows {
		for j, column := range columns {
			if block.Row(i)[j] -= 1 / float32(len(p.Train)); row == column {
				block.Row(i)[j]++
			}
		}
	}
	return block, err
}
