package feature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"egsh/engine/dataset"
	"egsh/engine/encoder"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// ErrNoPatches is the error of Evidence for features that do not include dino.
var ErrNoPatches = errors.New("these features say nothing of single patches")

const (
	// evidenceExamples is the most images with a word, and the most without, that its evidence is learned from.
	evidenceExamples = 5000
	// evidenceRidge is κ below. Single patches vary far more than their means do, so a light penalty shows noise.
	evidenceRidge = 0.02
)

// Evidence returns how strongly each patch of a photo speaks for a word, on DINOv2's grid of
// patches: about 0 where it is like photos without the word, and 1 or more where like those with it.
//
// Let X (n × d) hold the centred mean patch tokens of the training images of d for which the word
// is known, other than this photo, and y their labels, 0 or 1. Ridge regression gives
//
//	w = (XᵀX + κ·tr(XᵀX)·I)⁻¹ Xᵀy.
//
// A photo's score is the mean of its patches' scores w·t, since the fit is linear; this is the class
// activation map of Zhou et al. (CVPR 2016). Scores are shifted and scaled so that the images
// without the word have a mean of 0, and those with it of 1.
func (s *Set) Evidence(
	ctx context.Context, d *dataset.Dataset, word int, image dataset.Image,
) (*linalg.Matrix, error) {
	view := slices.IndexFunc(s.Views, func(v View) bool { return v.Network.Family == encoder.DINO })
	if view < 0 {
		return nil, ErrNoPatches
	}
	var with, without []int
	for _, row := range d.Train {
		switch state := d.State(row, int32(word)); {
		case d.Images[row].Hash == image.Hash:
		case state == dataset.Present:
			with = append(with, row)
		case state == dataset.Absent:
			without = append(without, row)
		}
	}
	if len(with) == 0 || len(without) == 0 {
		return nil, fmt.Errorf("that is learned from other training photos, some with %s and some without",
			d.Words[word])
	}
	with = dataset.Pick(with, dataset.Subset(len(with), evidenceExamples))
	without = dataset.Pick(without, dataset.Subset(len(without), evidenceExamples))
	features, err := s.View(ctx, view, dataset.Rows(slices.Concat(with, without)))
	if err != nil {
		return nil, err
	}
	weights, bias, err := fitEvidence(ctx, features.Slice(0, features.Rows, features.Cols/2, features.Cols), len(with))
	if err != nil {
		return nil, err
	}
	tokens, rows, cols, err := s.views[view].network.patchTokens(ctx, image)
	if err != nil {
		return nil, err
	}
	evidence := linalg.NewMatrix(rows, cols)
	for patch := range tokens.Rows {
		evidence.Data[patch] = simd.Dot(tokens.Row(patch), weights) + bias
	}
	return evidence, nil
}

// fitEvidence returns the scaled regression of Evidence for tokens whose first rows have the word.
func fitEvidence(ctx context.Context, tokens *linalg.Matrix, positives int) (weights []float32, bias float32, _ error) {
	x := linalg.Convert[float64](tokens)
	mean, with, without := meanRow(x), meanRow(x.RowRange(0, positives)), meanRow(x.RowRange(positives, x.Rows))
	for i := range x.Rows {
		floats.Sub(x.Row(i), mean)
	}
	gram, trace := linalg.TMul(ctx, x, x), floats.Dot(x.Data, x.Data)
	for j := range gram.Rows {
		gram.Set(j, j, gram.At(j, j)+evidenceRidge*trace)
	}
	floats.Sub(with, without) // Xᵀy is a multiple of this.
	w := linalg.Wrap(x.Cols, 1, slices.Clone(with))
	err := linalg.Cholesky(ctx, gram)
	if err == nil {
		linalg.SolveLower(ctx, gram, w)
		linalg.SolveLowerT(ctx, gram, w)
	}
	gap := floats.Dot(w.Data, with)
	if err != nil || !(gap > 0) || ctx.Err() != nil {
		return nil, 0, cmp.Or(ctx.Err(), errors.New("the photos with the word and those without look the same"))
	}
	floats.Scale(1/gap, w.Data)
	return linalg.Convert[float32](w).Data, float32(-floats.Dot(w.Data, without)), nil
}

func meanRow(x *linalg.Dense[float64]) []float64 {
	mean := make([]float64, x.Cols)
	for i := range x.Rows {
		floats.AddScaled(mean, 1/float64(x.Rows), x.Row(i))
	}
	return mean
}
