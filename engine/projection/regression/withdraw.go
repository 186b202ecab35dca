package regression

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// withdraw takes each pattern's unknown images U out of the fit. An image has no say once its target
// equals its prediction, which is so when the targets of U are lowered by (I − H)_UU⁻¹ times their residuals.
func (w *Words) withdraw(ctx context.Context, patterns []pattern, images []int) error {
	n, exact := len(w.train), w.kernel.Rank() == 0
	each := indicators(n, images)
	influence, err := w.regression.Solve(ctx, each)
	if err != nil {
		return err
	}
	var complement, predicted *linalg.Matrix // the rows of I − H, and the predictions, of images
	var diagonal []float64
	if exact {
		complement, predicted = linalg.Transpose(influence.Weights), w.weights.Pick(images).Clone()
		simd.Scale(float32(w.ridge), complement.Data)
		simd.Scale(float32(-w.ridge), predicted.Data) // Where a word is unknown, its target was 0.
		diagonal, err = w.regression.Diagonal(ctx, dataset.Sequence(n))
	} else if complement, err = w.regression.Block(ctx, images, images); err == nil {
		predicted, err = w.Predict(ctx, dataset.Rows(dataset.Pick(w.train, images)))
	}
	if err != nil {
		return err
	}
	imputed := linalg.NewMatrix(len(images), len(w.offsets))
	work.For(ctx, len(patterns), func(at int) {
		p := patterns[at]
		_, unknown := w.known.Split(p.words[0])
		places := dataset.Batch{Rows: unknown}.Within(images)
		columns := places
		if exact {
			columns = unknown
		}
		f, targets := factoriseBlock(ctx, gather(complement, places, columns)), gather(predicted, places, p.words)
		f.solve(ctx, targets)
		scatter(imputed, places, p.words, targets)
		if exact {
			w.withdrawExact(ctx, p, withdrawal{images, complement, diagonal, linalg.Convert[float32](f.Dense), targets})
		}
	})
	if !exact {
		linalg.Gemm(ctx, false, false, 1, influence.Weights, imputed, 1, w.weights)
	}
	linalg.Gemm(ctx, false, false, 1, linalg.Vector(offsetsOf(ctx, influence, each)), imputed, 1,
		linalg.Vector(w.offsets))
	return ctx.Err()
}

// A withdrawal is what is known of one pattern's unknown images U, in an exact fit.
type withdrawal struct {
	images     []int          // U among others, and every copy
	complement *linalg.Matrix // their rows of I − H
	diagonal   []float64      // of I − H
	factor     *linalg.Matrix // L, where L·Lᵀ = (I − H)_UU
	targets    *linalg.Matrix // the new targets of U, a column for each word
}

// withdrawExact corrects a pattern's weights, and finds its left-out predictions.
// Without U, I − H becomes I − H − BᵀB, where B = L⁻¹(I − H)_U.
func (w *Words) withdrawExact(ctx context.Context, p pattern, u withdrawal) {
	known, unknown := w.known.Split(p.words[0])
	b := u.complement.Pick(dataset.Batch{Rows: unknown}.Within(u.images)).Clone()
	residuals := gather(w.weights, dataset.Sequence(len(w.train)), p.words)
	linalg.Gemm(ctx, true, false, float32(1/w.ridge), b, u.targets, 1, residuals)
	for at, i := range unknown {
		clear(residuals.Row(i))
		copy(w.leftOut.Row(i)[p.column:], u.targets.Row(at))
	}
	scatter(w.weights, dataset.Sequence(len(w.train)), p.words, residuals)
	simd.Scale(float32(w.ridge), residuals.Data)
	linalg.SolveLower(ctx, u.factor, b)
	b = linalg.Transpose(b)
	for _, i := range known {
		group := slices.DeleteFunc(slices.Clone(w.groups[i]), func(j int) bool { return !w.known.Has(j, p.words[0]) })
		deletion := Deletion{
			group, []float32{1 / max(float32(u.diagonal[i])-simd.Dot(b.Row(i), b.Row(i)), leastDiagonal)},
		}
		if len(group) > 1 {
			block := gather(u.complement, dataset.Batch{Rows: group}.Within(u.images), group)
			linalg.Gemm(ctx, false, true, -1, b.Pick(group), b.Pick(group), 1, block)
			deletion.Factors = invert(ctx, block).Row(slices.Index(group, i))
		}
		if row := w.leftOut.Row(i)[p.column:][:len(p.words)]; len(group) < len(known) {
			for _, word := range dataset.Renumbered(w.targets.Tags[i], p.words) {
				row[word] = 1
			}
			deletion.Apply(row, residuals.Row)
		}
	}
}
