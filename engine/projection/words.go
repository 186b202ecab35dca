package projection

import (
	"context"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/neighbour"
	"egsh/engine/simd"
	"egsh/engine/work/cache"
)

// Words implements Space.
func (c *Canonical) Words(ctx context.Context) (*linalg.Matrix, error) {
	return cache.Memo(ctx, c.Key().With("words"), func() (*linalg.Matrix, error) {
		if c.settings.Text("word_place") == "captions" {
			return meanCaptions(c.grown, c.TextDims, c.text.place), nil
		}
		words := linalg.NewMatrix(len(c.data.Words), c.TextDims)
		for word := range c.text.weights.Rows {
			if !isZero(c.text.weights.Row(word)) {
				c.text.place([]int32{int32(word)}, words.Row(word))
				linalg.Normalise(words.Row(word))
			}
		}
		return words, nil
	})
}

// Regress returns the fit's own prediction of each word that it knows, about 1 where
// the word is present and 0 where not: for a batch, or else for some references left out.
func (c *Canonical) Regress(ctx context.Context, b dataset.Batch, leftOut []int) (*linalg.Matrix, error) {
	raw, err := c.rawRows(ctx, b, leftOut)
	if err != nil {
		return nil, err
	}
	predicted := linalg.MulT(ctx, raw, c.text.back)
	for word, count := range dataset.WordCounts(dataset.Pick(c.data.Tags, c.data.Train), predicted.Cols) {
		for i := range predicted.Rows {
			predicted.Row(i)[word] += float32(count) / float32(len(c.data.Train))
		}
	}
	return predicted, ctx.Err()
}

// rawRows returns the unscaled coordinates of a batch, or else of some references left out.
func (c *Canonical) rawRows(ctx context.Context, b dataset.Batch, leftOut []int) (*linalg.Matrix, error) {
	if leftOut == nil {
		return c.project(ctx, b)
	}
	row, err := c.rawOf(ctx, leftOut, true)
	if err != nil {
		return nil, err
	}
	fill := func(i int, point []float32) { copy(point, row(i)) }
	return neighbour.Points{Count: len(leftOut), Dims: len(c.Correlations), Fill: fill}.Matrix(ctx), nil
}

// Loadings returns, for each word, its correlation over the training images
// with each of the first dims directions of the text side.
func (c *Canonical) Loadings(dims int) *linalg.Matrix {
	tags := dataset.Pick(c.data.Tags, c.data.Train)
	loadings, point, squares := linalg.NewMatrix(len(c.data.Words), dims), make([]float32, dims), make([]float64, dims)
	for _, list := range tags {
		c.text.place(list, point)
		for j, value := range point {
			squares[j] += float64(value * value)
		}
		for _, word := range list {
			simd.Axpy(1, point, loadings.Row(int(word)))
		}
	}
	for word, count := range dataset.WordCounts(tags, len(c.data.Words)) {
		spread := float64(count) * (1 - float64(count)/float64(len(tags)))
		for j, square := range squares {
			loadings.Row(word)[j] /= float32(math.Sqrt(max(spread*square, 1e-12)))
		}
	}
	return loadings
}
