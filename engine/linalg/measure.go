package linalg

import (
	"math"
	"slices"

	"egsh/engine/simd"
)

// Measure is a distance between histograms, each scaled to sum to 1. A
// histogram of zeros stays zero.
type Measure int

// Both measures are mass(x) + mass(y) less a sum over the bins that x and y share.
const (
	// ChiSquared is Σ (x−y)²/(x+y), to which empty bins add nothing.
	ChiSquared Measure = iota
	// Intersection is Σ |x−y|, which is 2·(1 − Σ min(x, y)).
	Intersection
)

// encode turns counts that sum to total into what the measure's kernel reads.
func (m Measure) encode(counts []float32, total float64) {
	switch {
	case total == 0 && m == ChiSquared:
		simd.Reciprocals(counts, 1)
	case m == ChiSquared:
		simd.Reciprocals(counts, float32(total*simd.LeastReciprocal))
	case total != 0:
		simd.Scale(float32(1/total), counts)
	}
}

// kernel returns the sum over shared bins, its weight in the distance, and the code of an empty bin.
func (m Measure) kernel() (add func(*[simd.PanelWidth]float32, []float32, []simd.Term), weight, empty float32) {
	if m == ChiSquared {
		return simd.AddHarmonic, 4 * simd.LeastReciprocal, simd.GreatestReciprocal
	}
	return simd.AddMinima, 2, 0
}

func mass(total float64) float32 {
	if total == 0 {
		return 0
	}
	return 1
}

// histogramPanel holds up to PanelWidth encoded histograms, one in each column.
type histogramPanel struct {
	bins   []float32
	masses []float32
}

func (m Measure) packPanel(rows *Matrix, bins []float32) histogramPanel {
	const group = cacheLine / 4 // rows that fill one cache line of each bin
	panel := histogramPanel{bins, make([]float32, rows.Rows)}
	if rows.Rows < simd.PanelWidth {
		clear(bins)
		m.encode(bins, 0)
	}
	buffer := borrow[float32](group * rows.Cols)
	defer buffer.release()
	for from := 0; from < rows.Rows && rows.Cols > 0; from += group {
		encoded := Wrap(min(group, rows.Rows-from), rows.Cols, buffer.data)
		for i := range encoded.Rows {
			copy(encoded.Row(i), rows.Row(from+i))
			total := simd.Sum(encoded.Row(i))
			m.encode(encoded.Row(i), total)
			panel.masses[from+i] = mass(total)
		}
		encoded.view().t().copyTo(bins[from:], simd.PanelWidth)
	}
	return panel
}

// queryBlock holds the non-zero bins of up to histogramBlock histograms, in
// the order that walks once through a panel, histogramBins at a time.
type queryBlock struct {
	first    int // its first row among all the queries
	masses   []float32
	terms    []simd.Term
	segments []segment
}

// segment is a run of one query's terms. Its cuts depend on that query alone,
// so a query is rounded the same way in any company.
type segment struct{ query, length int32 }

func (m Measure) compress(queries *Matrix, from, to int) queryBlock {
	block := queryBlock{first: from, masses: make([]float32, to-from)}
	pending, count := make([][]simd.Term, to-from), 0
	terms, values := make([]simd.Term, queries.Cols+simd.TermGroup), make([]float32, queries.Cols)
	for i := range pending {
		total := simd.Sum(queries.Row(from + i))
		copy(values, queries.Row(from+i))
		m.encode(values, total)
		block.masses[i], pending[i] = mass(total), slices.Clone(m.nonEmpty(terms, values))
		count += len(pending[i])
	}
	block.terms = make([]simd.Term, 0, count)
	for start := 0; start < queries.Cols; start += histogramBins {
		for i, rest := range pending {
			n := 0
			for n < len(rest) && int(rest[n].Bin) < start+histogramBins {
				n += simd.TermGroup
			}
			if n >= leastSegment || n > 0 && n == len(rest) {
				block.terms, pending[i] = append(block.terms, rest[:n]...), rest[n:]
				block.segments = append(block.segments, segment{int32(i), int32(n)})
			}
		}
	}
	return block
}

// nonEmpty lists in terms the encoded bins that count, padded to whole groups.
func (m Measure) nonEmpty(terms []simd.Term, values []float32) []simd.Term {
	_, _, empty := m.kernel()
	n := 0
	for bin, value := range values {
		terms[n] = simd.Term{Bin: uint32(bin), Value: value}
		if math.Float32bits(value) != math.Float32bits(empty) { // as integers, it needs no branch
			n++
		}
	}
	for ; n%simd.TermGroup != 0; n++ {
		terms[n] = simd.Term{Bin: terms[n-1].Bin, Value: empty}
	}
	return terms[:n]
}

// compare writes the distances from each query of block to the panel's
// histograms into out(query), as many as fit.
func (m Measure) compare(block *queryBlock, panel histogramPanel, out func(query int) []float32) {
	add, weight, _ := m.kernel()
	buffer := borrow[float32](len(block.masses) * simd.PanelWidth)
	defer buffer.release()
	totals, terms := buffer.data, block.terms
	clear(totals)
	for _, s := range block.segments {
		add((*[simd.PanelWidth]float32)(totals[s.query*simd.PanelWidth:]), panel.bins, terms[:s.length])
		terms = terms[s.length:]
	}
	for i, own := range block.masses {
		dst := out(block.first + i)
		simd.Remainders(dst[:min(len(dst), len(panel.masses))], panel.masses, totals[i*simd.PanelWidth:], own, weight)
	}
}
