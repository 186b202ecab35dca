package tagger

import (
	"context"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// clipScale is the temperature at which CLIP was trained to tell texts apart.
const clipScale = 100

// zeroShotShares returns the zero-shot tagger's softmax over the words, which is on the regression's scale.
func (m *ridgeModel) zeroShotShares(ctx context.Context, q Query) (*linalg.Matrix, error) {
	model, err := ZeroShot.Fit(ctx, m.in, ZeroShot.Settings.Defaults())
	if err != nil {
		return nil, err
	}
	shares, err := model.Score(ctx, q)
	if err != nil {
		return nil, err
	}
	work.For(ctx, shares.Rows, func(i int) {
		simd.Scale(-1, shares.Row(i))
		softmin(shares.Row(i), clipScale)
	})
	return shares, ctx.Err()
}

// mixed returns the weighted mean of some scores and some shares.
func mixed(scores, shares []float32, weight float64) []float32 {
	mean := slices.Clone(scores)
	simd.Scale(float32(1-weight), mean)
	simd.Axpy(float32(weight), shares, mean)
	return mean
}

// readyZeroShot embeds the words if the settings call for them, so that a saved session holds them.
func (m *ridgeModel) readyZeroShot(ctx context.Context) (err error) {
	if m.settings.Float("zeroshot") > 0 {
		_, err = ZeroShot.Fit(ctx, m.in, ZeroShot.Settings.Defaults())
	}
	return err
}
