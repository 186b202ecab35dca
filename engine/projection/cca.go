package projection

import (
	"context"
	"fmt"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const ccaVersion = "2"

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "cca", Version: ccaVersion,
			Summary: "canonical correlation analysis of standardised features and tags (EGCap, section 3)",
			Settings: slices.Concat(setting.Specs{
				setting.Float("ridge", 0.5, 0, 1e6, "added to the diagonal of the image covariance").Tuned("0.1 0.25 0.5 1 2"),
				setting.Float("ridge_text", 0.001, 0, 1e6, "added to the diagonal of the tag covariance").Tuned("0.001 0.1 1"),
				setting.Bool("root", true, "take the square root of histograms, that is, of L1-normalised features with no negative value"),
			}, spaceSpecs("100", 1)),
		},
		Features: FeatureChoice{Names: []string{"lbp"}},
		Tagger:   "rwr",
		Fit:      fitCCA,
	})
}

func fitCCA(ctx context.Context, in Input, s setting.Values) (Space, error) {
	d, n := in.Data, float64(len(in.Data.Train))
	designKey := cache.NewKey("cca", ccaVersion, in.Features.Key, s.Bool("root"), cache.ListsKey(d.Train))
	r := &linear{in: in, key: designKey, root: s.Bool("root"), ridge: max(s.Float("ridge"), 1e-7)}
	// A ridge on standardised columns is a ridge in proportion to each raw column's variance.
	textRidge := func(count float64) float64 { return s.Float("ridge_text") * (n - 1) * count / n * (1 - count/n) }
	// The regression's coordinates are those of CCA, times the correlation, over √(n − 1).
	scale := func(rho float64) float64 { return math.Sqrt(n-1) / rho }
	return newCanonical(ctx, designKey.With(s.Only("ridge", "ridge_text")), r, in, s, textRidge, scale)
}

// linear regresses on the features side by side. It solves for the columns or
// for the images, whichever are fewer.
type linear struct {
	in    Input
	key   cache.Key
	root  bool
	ridge float64
}

func (l *linear) design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	views, err := l.in.Features.Of(ctx, b)
	if err != nil {
		return nil, err
	}
	out, left := linalg.NewMatrix(b.Len(), width(views)), 0
	for v, view := range views {
		signed, err := l.in.Features.Signed(ctx, v)
		if err != nil {
			return nil, err
		}
		work.Blocks(ctx, out.Rows, 256, func(from, to int) {
			for i := from; i < to; i++ {
				row := out.Row(i)[left : left+view.Cols]
				copy(row, view.Row(i))
				if total := simd.Sum(row); l.root && !signed && total > 0 {
					simd.Scale(float32(1/total), row)
					simd.Sqrt(row, row)
				}
			}
		})
		left += view.Cols
	}
	return out, ctx.Err()
}

func width(views []*linalg.Matrix) (columns int) {
	for _, view := range views {
		columns += view.Cols
	}
	return columns
}

func (l *linear) solver(ctx context.Context) (regression, error) {
	views, err := l.in.Features.All(ctx)
	if err != nil {
		return nil, err
	}
	d := l.in.Data
	n, p := float64(len(d.Train)), float64(width(views))
	what := fmt.Sprintf("CCA of %.0f images on %.0f columns", n, p)
	if p > n {
		return wide{l}, work.Reserve(4*n*p+16*n*n, what, "use fewer features, or fit kcca")
	}
	return primal{
		key: l.key, train: d.Train, tags: dataset.Pick(d.Tags, d.Train), rows: l.design,
		ridgeKey: l.ridge, precise: p/l.ridge > singleLimit,
		ridge: func(squares float64) float64 {
			if squares < 1e-30 {
				return 1 // A constant column gets no weight.
			}
			return l.ridge * (n - 1) * squares / n
		},
	}, work.Reserve(16*p*p, what, "use fewer features, or fit kcca")
}

func (l *linear) solve(ctx context.Context, text textSide, tags [][]int32) (solution, error) {
	r, err := l.solver(ctx)
	if err != nil {
		return solution{}, err
	}
	return r.solve(ctx, text, tags)
}

func (l *linear) slack(ctx context.Context, which []int) ([]float64, error) {
	r, err := l.solver(ctx)
	if err != nil {
		return nil, err
	}
	return r.slack(ctx, which)
}
