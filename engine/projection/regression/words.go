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

// Words is kernel ridge regression onto each word, from the training images in which that word is known.
// It predicts about 1 where a word is present and 0 where not. Time and memory grow in proportion to the words.
type Words struct {
	Key cache.Key

	kernel     Kernel
	regression Regression
	ridge      float64
	train      []int // rows of the dataset
	targets    Targets
	known      dataset.Known
	groups     [][]int
	deletions  cache.Key

	weights *linalg.Matrix // a prediction is design·weights + offsets
	offsets []float32
	// apart are the words whose unknowns give them leverages of their
	// own, and leftOut has each training image's left-out prediction of those.
	apart   []float32
	leftOut *linalg.Matrix
}

// FitWords fits the words of the kernel's training images, or finds the fit in the cache.
func FitWords(ctx context.Context, k Kernel, ridge float64) (*Words, error) {
	w := newWords(k, ridge)
	w.Key = w.deletions.With("words", 1, k.data.TrainingKey())
	record, err := cache.Stored(ctx, w.Key, func() (cache.Record, error) {
		if err := w.solve(ctx); err != nil {
			return nil, err
		}
		if err := w.forgetUnknowns(ctx); err != nil {
			return nil, err
		}
		return cache.Record{
			"weights": w.weights, "offsets": linalg.Vector(w.offsets), "apart": linalg.Vector(w.apart),
			"left out": w.leftOut,
		}, nil
	})
	if err != nil {
		return nil, err
	}
	w.weights, w.offsets = record["weights"], record["offsets"].Data
	w.apart, w.leftOut = record["apart"].Data, record["left out"]
	return w, nil
}

func newWords(k Kernel, ridge float64) *Words {
	d := k.data
	tags := d.TrainTags()
	return &Words{
		kernel: k, regression: k.WithRidge(ridge), ridge: ridge, train: d.Train, deletions: k.Key.With(ridge),
		targets: Targets{Tags: tags, Words: len(d.Words)},
		known:   dataset.NewKnown(tags, d.TrainCoverage(), len(d.Words)), groups: d.TrainGroups(),
	}
}

// Records lists the stored values that it is made of.
func (w *Words) Records() []cache.Key {
	return append(w.kernel.Records(), w.Key, DeletionsKey(w.deletions, w.groups))
}

// Known says which tags it learned from.
func (w *Words) Known() dataset.Known { return w.known }

// solve fits every word as if its unknowns were absent.
func (w *Words) solve(ctx context.Context) error {
	columns := len(w.train)
	if w.kernel.Rank() > 0 {
		columns = 2 * w.kernel.Rank()
	}
	size := 4 * float64(columns) * float64(w.targets.Words)
	if err := work.Reserve(size, "a weight for each image and word",
		"lower rank, or load with a higher min_count"); err != nil {
		return err
	}
	s, err := w.regression.Solve(ctx, w.targets)
	if err != nil {
		return err
	}
	w.weights, w.offsets = s.Weights, offsetsOf(ctx, s, w.targets)
	return ctx.Err()
}

// offsetsOf returns what is added to design·weights to predict the uncentred targets.
func offsetsOf(ctx context.Context, s Solution, t Targets) []float32 {
	offsets := t.Shares()
	simd.Axpy(-1, linalg.Mul(ctx, linalg.Vector(s.Mean), s.Weights).Data, offsets)
	return offsets
}

// Predict returns a row for each image of a batch.
func (w *Words) Predict(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	out := linalg.NewMatrix(b.Len(), len(w.offsets))
	return out, Design(w.regression.Design).Each(ctx, "predict", b, func(from int, rows *linalg.Matrix) {
		block := out.RowRange(from, from+rows.Rows)
		linalg.Gemm(ctx, false, false, 1, rows, w.weights, 0, block)
		for i := range block.Rows {
			simd.Axpy(1, w.offsets, block.Row(i))
		}
	})
}

// Residuals returns a function that gives, for some training images, their tags less the fit's prediction
// of them, in units of the ridge, and 0 for an unknown word. Those are the images' weights in the dual form.
func (w *Words) Residuals(ctx context.Context, which []int) (func(i int) []float32, error) {
	if w.kernel.Rank() == 0 {
		return w.weights.Row, nil
	}
	which = slices.Compact(slices.Sorted(slices.Values(which)))
	residuals, err := w.Predict(ctx, dataset.Rows(dataset.Pick(w.train, which)))
	if err != nil {
		return nil, err
	}
	work.For(ctx, len(which), func(at int) {
		i, row := which[at], residuals.Row(at)
		for _, word := range w.targets.Tags[i] {
			row[word]--
		}
		simd.Scale(float32(-1/w.ridge), row)
		for word := 0; word < len(row) && !w.known.Complete(i); word++ {
			if !w.known.Has(i, int32(word)) {
				row[word] = 0
			}
		}
	})
	return func(i int) []float32 {
		at, _ := slices.BinarySearch(which, i)
		return residuals.Row(at)
	}, ctx.Err()
}

// LeftOut returns, for some training images, the prediction of a refit that lacks the image and its copies.
// The kernel is held fixed.
func (w *Words) LeftOut(ctx context.Context, which []int) (*linalg.Matrix, error) {
	deletions, err := Deletions(ctx, w.deletions, w.regression, w.groups, which)
	if err != nil {
		return nil, err
	}
	residual, err := w.Residuals(ctx, slices.Concat(dataset.Pick(w.groups, which)...))
	if err != nil {
		return nil, err
	}
	out := linalg.NewMatrix(len(which), len(w.offsets))
	work.Blocks(ctx, len(which), 64, func(from, to int) {
		for at := from; at < to; at++ {
			i, row := which[at], out.Row(at)
			if len(w.groups[i]) == len(w.train) {
				continue // Nothing would be left to learn from.
			}
			deletions[at].Apply(row, residual)
			simd.Scale(float32(w.ridge), row)
			for _, word := range w.targets.Tags[i] {
				row[word]++
			}
			for column, word := range w.apart {
				row[int(word)] = w.leftOut.At(i, column)
			}
		}
	})
	return out, w.fillUnknowns(ctx, which, out)
}

// fillUnknowns gives the low-rank form's plain prediction where a word is unknown, having learned nothing there.
func (w *Words) fillUnknowns(ctx context.Context, which []int, out *linalg.Matrix) error {
	open := slices.DeleteFunc(dataset.Sequence(len(which)), func(at int) bool { return w.known.Complete(which[at]) })
	if w.kernel.Rank() == 0 || len(open) == 0 {
		return ctx.Err()
	}
	predicted, err := w.Predict(ctx, dataset.Rows(dataset.Pick(w.train, dataset.Pick(which, open))))
	for i := 0; err == nil && i < len(open); i++ {
		for word, prediction := range predicted.Row(i) {
			if !w.known.Has(which[open[i]], int32(word)) {
				out.Set(open[i], word, prediction)
			}
		}
	}
	return err
}

// Denoised returns some words of some training images as the fit sees them: its own predictions, which
// lie between the tags and the left-out ones. The low-rank form's say too little, so it gives the tags.
func (w *Words) Denoised(ctx context.Context, which []int, words []int32) *linalg.Matrix {
	out, shares, columns := linalg.NewMatrix(len(which), len(words)), w.targets.Shares(), map[int32]int{}
	for column, word := range w.apart {
		columns[int32(word)] = column
	}
	exact := w.kernel.Rank() == 0
	work.For(ctx, len(which), func(at int) {
		i, row := which[at], out.Row(at)
		for j, word := range words {
			switch known := w.known.Has(i, word); {
			case known && exact:
				row[j] = -float32(w.ridge) * w.weights.At(i, int(word))
			case exact:
				row[j] = w.leftOut.At(i, columns[word])
			case !known:
				row[j] = shares[word]
			}
		}
		for _, j := range dataset.Renumbered(w.targets.Tags[i], words) {
			row[j]++
		}
	})
	return out
}
