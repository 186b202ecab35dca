package kernel

import (
	"context"

	"egsh/engine/linalg"
	"egsh/engine/method"
)

func init() {
	Builtins.Add(onHistograms("chi2", "exp(−χ²/(bandwidth·mean χ²)) on L1-normalised rows", linalg.ChiSquared, true))
	Builtins.Add(onHistograms("intersection", "Σ min(x, y) on L1-normalised rows", linalg.Intersection, false))
}

func onHistograms(name, summary string, measure linalg.Measure, exponential bool) Method {
	return Method{
		Info:        method.Info{Name: name, Summary: summary, Version: "1"},
		Exponential: exponential,
		Histogram:   true,
		Pack: func(ctx context.Context, references *linalg.Matrix, _ Settings) (Index, error) {
			return histogramIndex{linalg.PackHistograms(ctx, references, measure)}, ctx.Err()
		},
		Pairs: func(ctx context.Context, rows *linalg.Matrix, out *linalg.Symmetric, advance func(int)) {
			linalg.HistogramPairs(ctx, rows, measure, out, advance)
		},
	}
}

type histogramIndex struct{ *linalg.Histograms }

func (h histogramIndex) Distances(ctx context.Context, queries *linalg.Matrix) (*linalg.Matrix, error) {
	return h.Histograms.Distances(ctx, queries), ctx.Err()
}
