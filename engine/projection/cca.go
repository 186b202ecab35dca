package projection

import (
	"context"
	"fmt"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/projection/regression"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const ccaVersion = "3"

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "cca", Version: ccaVersion,
			Summary: "canonical correlation analysis of standardised features and tags (EGCap, section 3)",
			Settings: slices.Concat(setting.Specs{
				setting.Float("ridge", 0.5, 0, 1e6, "added to the diagonal of the image covariance").
					Tuned("0.1 0.25 0.5 1 2"),
				setting.Float("ridge_text", 0.001, 0, 1e6, "added to the diagonal of the tag covariance").
					Tuned("0.001 0.1 1"),
				setting.Bool("root", true, "take the square root of histograms, that is, of L1-normalised features "+
					"with no negative value; auto spares tables of measurements").Or("auto").WithDefault("auto").
					Formerly("true"),
			}, spaceSpecs("100", 1, "auto")),
		},
		Features: FeatureChoice{Names: []string{"lbp"}},
		Tagger:   "rwr",
		Fit:      fitCCA,
	})
}

func fitCCA(ctx context.Context, in Input, s setting.Values) (Space, error) {
	d, n := in.Data, float64(len(in.Data.Train))
	designKey := cache.NewKey("cca", ccaVersion, in.Features.Key, s.Text("root"), cache.ListsKey(d.Train))
	r := &linear{in: in, key: designKey, root: s.Text("root"), ridge: max(s.Float("ridge"), 1e-7)}
	// A ridge on standardised columns is a ridge in proportion to each raw column's variance.
	textRidge := func(count float64) float64 { return s.Float("ridge_text") * (n - 1) * count / n * (1 - count/n) }
	// The regression's coordinates are those of CCA, times the correlation, over √(n − 1).
	scale := func(rho float64) float64 { return math.Sqrt(n-1) / rho }
	c, err := newCanonical(ctx, designKey.With(s.Only("ridge", "ridge_text")), r, in, s, textRidge, scale)
	for view := 0; err == nil && view < len(in.Features.Views); view++ {
		c.beneath = append(c.beneath, in.source(view).Records(scaling.Auto)...)
	}
	return c, err
}

// linear regresses on the features side by side. It solves for the columns or
// for the images, whichever are fewer.
type linear struct {
	in    Input
	key   cache.Key
	root  string
	ridge float64
}

// rooted reports, for each view, whether it is a histogram to take the root of.
func (l *linear) rooted(ctx context.Context) ([]bool, error) {
	rooted := make([]bool, len(l.in.Features.Views))
	tables, err := make([]bool, len(rooted)), error(nil)
	if l.root == "auto" {
		tables, err = l.in.tables(ctx)
	}
	for view := 0; view < len(rooted) && err == nil && l.root != "false"; view++ {
		var signed bool
		signed, err = l.in.Features.Signed(ctx, view)
		rooted[view] = !signed && !tables[view]
	}
	return rooted, err
}

// Design implements regression.Regression.
func (l *linear) Design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	views, err := l.in.Features.Of(ctx, b)
	if err != nil {
		return nil, err
	}
	rooted, err := l.rooted(ctx)
	if err != nil {
		return nil, err
	}
	out, left := linalg.NewMatrix(b.Len(), width(views)), 0
	for v, view := range views {
		work.Blocks(ctx, out.Rows, 256, func(from, to int) {
			for i := from; i < to; i++ {
				row := out.Row(i)[left : left+view.Cols]
				copy(row, view.Row(i))
				if total := simd.Sum(row); rooted[v] && total > 0 {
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

func (l *linear) solver(ctx context.Context) (regression.Regression, error) {
	views, err := l.in.Features.All(ctx)
	if err != nil {
		return nil, err
	}
	d := l.in.Data
	n, p := float64(len(d.Train)), float64(width(views))
	what := fmt.Sprintf("CCA of %.0f images on %.0f columns", n, p)
	if p > n {
		if err := work.Reserve(4*n*p+16*n*n, what, "use fewer features, or fit kcca"); err != nil {
			return nil, err
		}
		return newWide(ctx, l)
	}
	return &regression.Primal{
		Key: l.key, Train: d.Train, Rows: l.Design, RidgeKey: l.ridge, Precise: p/l.ridge > regression.SingleLimit,
		Ridge: func(squares float64) float64 {
			if squares < 1e-30 {
				return 1 // A constant column gets no weight.
			}
			return l.ridge * (n - 1) * squares / n
		},
	}, work.Reserve(16*p*p, what, "use fewer features, or fit kcca")
}

// Solve implements regression.Regression.
func (l *linear) Solve(ctx context.Context, t regression.Targets) (regression.Solution, error) {
	r, err := l.solver(ctx)
	if err != nil {
		return regression.Solution{}, err
	}
	return r.Solve(ctx, t)
}

// Diagonal implements regression.Regression.
func (l *linear) Diagonal(ctx context.Context, which []int) ([]float64, error) {
	r, err := l.solver(ctx)
	if err != nil {
		return nil, err
	}
	return r.Diagonal(ctx, which)
}

// Block implements regression.Regression.
func (l *linear) Block(ctx context.Context, rows, columns []int) (*linalg.Matrix, error) {
	r, err := l.solver(ctx)
	if err != nil {
		return nil, err
	}
	return r.Block(ctx, rows, columns)
}
