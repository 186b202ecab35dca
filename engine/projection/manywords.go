package projection

import (
	"context"
	"fmt"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

const (
	// mostWords is the largest vocabulary whose own eigenproblem, which is cubic in words, is solved.
	mostWords = 2048
	// mostDirections bounds the eigenproblem of a larger one.
	mostDirections = 1024
)

// A tagScatter multiplies by the centred tags Y, which are n×q and never formed, and by the ridge R.
type tagScatter struct {
	tags   [][]int32
	shares []float64
	ridges []float64 // 0 for a word that says nothing
}

// whitenManyTags is whitenTags in time and memory that grow in proportion to the words.
//
// Every canonical direction of the words lies in the span of R⁻¹Yᵀ, which has a dimension for each image. So
// for any basis B of that span, T = B·L⁻ᵀ will do, where L·Lᵀ = Bᵀ(YᵀY + R)B. With more than mostDirections
// images, B picks the commonest words instead: the ridge leaves the rarest little say in any case.
func whitenManyTags(ctx context.Context, tags [][]int32, words int, ridge func(count float64) float64,
) (textSide, error) {
	n, dims := len(tags), min(len(tags), mostDirections)
	what := fmt.Sprintf("a projection onto %d words", words)
	if err := work.Reserve(40*float64(words+n)*float64(dims), what, "load with a higher min_count"); err != nil {
		return textSide{}, err
	}
	y := tagScatter{tags, make([]float64, words), make([]float64, words)}
	for word, count := range dataset.WordCounts(tags, words) {
		if y.shares[word] = float64(count) / float64(n); count > 0 && count < n {
			y.ridges[word] = max(ridge(float64(count)), 1e-6*float64(count))
		}
	}
	basis := linalg.New[float64](words, dims)
	if n == dims {
		basis = y.span(ctx)
	} else {
		work.Note(ctx,
			"the space is learned from the %d commonest of %d words; all of them are still tagged", dims, words)
		for j, word := range dataset.Commonest(tags, words, dims) {
			if y.ridges[word] > 0 {
				basis.Set(int(word), j, 1)
			}
		}
	}
	scatter := linalg.TMul(ctx, basis, y.scatterTimes(ctx, basis))
	for j := range dims {
		// Equal captions make B's columns dependent. Those directions then get no weight.
		scatter.Row(j)[j] += max(1e-9*scatter.At(j, j), 1e-30)
	}
	if err := linalg.Cholesky(ctx, scatter); err != nil {
		return textSide{}, err
	}
	basis = linalg.Transpose(basis)
	linalg.SolveLower(ctx, scatter, basis)
	weights := linalg.Transpose(basis)
	return newTextSide(weights, y.scatterTimes(ctx, weights), tags), ctx.Err()
}

// times returns Y·m.
func (y tagScatter) times(ctx context.Context, m *linalg.Dense[float64]) *linalg.Dense[float64] {
	out, mean := linalg.New[float64](len(y.tags), m.Cols), linalg.Mul(ctx, linalg.Vector(y.shares), m)
	work.For(ctx, out.Rows, func(i int) {
		simd.Axpy(-1, mean.Data, out.Row(i))
		for _, word := range y.tags[i] {
			simd.Axpy(1, m.Row(int(word)), out.Row(i))
		}
	})
	return out
}

// transposeTimes returns Yᵀ·m.
func (y tagScatter) transposeTimes(m *linalg.Dense[float64]) *linalg.Dense[float64] {
	out, total := linalg.New[float64](len(y.shares), m.Cols), make([]float64, m.Cols)
	for i, tags := range y.tags {
		simd.Axpy(1, m.Row(i), total)
		for _, word := range tags {
			simd.Axpy(1, m.Row(i), out.Row(int(word)))
		}
	}
	for word, share := range y.shares {
		simd.Axpy(-share, total, out.Row(word))
	}
	return out
}

// span returns R⁻¹Yᵀ, with a zero row for a word that says nothing.
func (y tagScatter) span(ctx context.Context) *linalg.Dense[float64] {
	identity := linalg.New[float64](len(y.tags), len(y.tags))
	for i := range identity.Rows {
		identity.Set(i, i, 1)
	}
	out := y.transposeTimes(identity)
	work.For(ctx, out.Rows, func(word int) {
		row := out.Row(word)
		if y.ridges[word] == 0 {
			clear(row)
			return
		}
		for j := range row {
			row[j] /= y.ridges[word]
		}
	})
	return out
}

// scatterTimes returns (YᵀY + R)·m.
func (y tagScatter) scatterTimes(ctx context.Context, m *linalg.Dense[float64]) *linalg.Dense[float64] {
	out := y.transposeTimes(y.times(ctx, m))
	for word, ridge := range y.ridges {
		simd.Axpy(ridge, m.Row(word), out.Row(word))
	}
	return out
}
