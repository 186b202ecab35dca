package scaling

import (
	"context"
	"math"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

const (
	// judgedFrom bounds the training images that IsTable looks at.
	judgedFrom = 2000
	// No histogram or descriptor has as few as fewBins columns, and no embedding as few as fewDimensions.
	fewBins, fewDimensions = 8, 32
	// Wider features are descriptors or embeddings.
	widestTable = 1024
	// unrelated is the ratio of two columns' sizes that no common unit explains.
	unrelated = 100
)

// IsTable reports whether a view is a table of measurements, in which a row's length means something and no
// column should outweigh the rest. Unless load or import was told, the training images' values decide.
func (s Source) IsTable(ctx context.Context) (bool, error) {
	view := s.about()
	if view.Standardise != "" {
		return view.Standardise == "true", nil
	}
	record, err := cache.Stored(ctx, s.tableKey(), func() (cache.Record, error) {
		verdict := linalg.NewMatrix(1, 1)
		one, err := s.sample(ctx, 1)
		if err != nil || one.Cols > widestTable || !view.Given && one.Cols > fewBins {
			return cache.Record{"table": verdict}, err
		}
		rows, err := s.sample(ctx, judgedFrom)
		if err == nil && isTable(ctx, rows) {
			verdict.Data[0] = 1
		}
		return cache.Record{"table": verdict}, err
	})
	return err == nil && record["table"].Data[0] == 1, err
}

func isTable(ctx context.Context, m *linalg.Matrix) bool {
	p := profileOf(ctx, m)
	counts := !p.signed && !p.fractions
	switch {
	case len(p.deviations) == 0 || m.Cols > 1 && (alike(p.lengths) || !p.signed && alike(p.totals)):
		return false // The rows were brought to one length, or one total, before they came.
	case m.Cols <= fewBins, m.Cols <= fewDimensions && !counts, p.standardised:
		return true
	case counts && !p.flag:
		return false // Whole numbers are a histogram whatever their sizes, unless one is a yes or a no.
	case p.largest > 1 && len(p.sizes) > 0 && slices.Max(p.sizes) >= unrelated*slices.Min(p.sizes):
		return true
	}
	dominated := p.signed && slices.Max(p.deviations) >= unrelated*quantile(p.deviations, 0.5)
	uneven := p.fractions && p.dense && quantile(p.lengths, 0.9) >= 2*quantile(p.lengths, 0.1)
	return dominated || uneven
}

// A profile is what tells a table from a histogram or an embedding.
type profile struct {
	signed, fractions bool
	dense             bool // nearly no value is 0
	flag              bool // some column is 0 or 1, and often 1
	standardised      bool // every column has mean 0 and variance 1 already
	largest           float64
	lengths, totals   []float64 // of the rows that are not zero
	deviations        []float64 // of the columns that vary
	sizes             []float64 // the means of those that are never negative and seldom 0
}

func profileOf(ctx context.Context, m *linalg.Matrix) profile {
	p := profile{standardised: true}
	least, most, positive, zeros := slices.Clone(m.Row(0)), slices.Clone(m.Row(0)), make([]int, m.Cols), 0
	for i := range m.Rows {
		total, squares := 0.0, 0.0
		for j, value := range m.Row(i) {
			x := float64(value)
			total, squares = total+x, squares+x*x
			least[j], most[j], p.fractions = min(least[j], value), max(most[j], value),
				p.fractions || x != math.Trunc(x)
			if x > 0 {
				positive[j]++
			} else if x == 0 {
				zeros++
			}
		}
		if squares > 0 {
			p.lengths, p.totals = append(p.lengths, math.Sqrt(squares)), append(p.totals, total)
		}
	}
	p.signed, p.largest, p.dense = slices.Min(least) < 0, float64(slices.Max(most)), 20*zeros < m.Rows*m.Cols
	means, deviations := Moments(ctx, m)
	for j, deviation := range deviations {
		if deviation == 0 {
			continue
		}
		p.deviations = append(p.deviations, deviation)
		p.standardised = p.standardised && math.Abs(means[j]) < 0.1 && math.Abs(deviation-1) < 0.1
		p.flag = p.flag || least[j] == 0 && most[j] == 1 && means[j] >= 0.2
		if least[j] >= 0 && 2*positive[j] >= m.Rows {
			p.sizes = append(p.sizes, means[j])
		}
	}
	return p
}

// alike reports whether positive numbers are within a hundredth of each other.
func alike(values []float64) bool { return slices.Min(values) >= 0.99*slices.Max(values) }

func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1))]
}
