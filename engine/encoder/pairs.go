package encoder

import (
	"math"
	"slices"

	"egsh/engine/simd"
)

// paired is tokens in 16 bits, each with its step.
type paired struct {
	pairs simd.Blocks[simd.Pair]
	steps []simd.Line
}

func (p *paired) quantise(x tokens) {
	p.pairs.Reset(x.Count, x.Height/2)
	p.steps = resized(p.steps, x.Count)
	for b := range x.Count {
		simd.QuantisePairs(p.pairs.Block(b), &p.steps[b], x.Block(b))
	}
}

// asRows makes a row of w from each of some tokens, times gain.
func (p *paired) asRows(w *simd.Weights[simd.Pair], own span, gain float32) {
	reshape(w, own.len(), p.pairs.Height, gain)
	p.pairs.Tokens(own.from, own.to, w.Cells, w.Stride)
	for i, step := range simd.Flat(p.steps)[own.from:own.to] {
		w.Gain[i] *= step
	}
}

// pairedWeights rounds w to 16 bits.
func pairedWeights(w *simd.Weights[float32]) *simd.Weights[simd.Pair] {
	var (
		rows    tokens
		p       paired
		rounded simd.Weights[simd.Pair]
	)
	rows.Reset(simd.BlocksFor(w.Rows), w.Stride)
	rows.SetTokens(0, w.Rows, w.Cells, w.Stride)
	p.quantise(rows)
	p.asRows(&rounded, span{0, w.Rows}, 1)
	for i, gain := range w.Gain {
		rounded.Gain[i] *= gain
	}
	rounded.Bias = w.Bias
	return &rounded
}

// pairHead is attention in 16-bit integers, which are twice as fast as floats where 8 bits would be too coarse.
type pairHead struct {
	keys   simd.Weights[simd.Pair] // a row for each token
	values simd.Weights[simd.Pair] // a column for each token of the first half, paired with one of the second
	half   int

	paired
	columns []float32
}

func (h *pairHead) load(keys, values tokens, sequence span, gain float32) {
	blocks := sequence.blocks()
	h.quantise(blocks.of(keys))
	h.asRows(&h.keys, sequence.within(blocks), gain)
	h.loadValues(values, sequence)
}

// loadValues gives them all one step, since sums run across tokens.
func (h *pairHead) loadValues(values tokens, sequence span) {
	h.half = (sequence.len() + 1) / 2
	stride, middle := simd.BlocksFor(h.half)*simd.Lanes, sequence.from+h.half
	h.columns = resized(h.columns, 2*values.Height*stride)
	clear(h.columns)
	values.Columns(sequence.from, middle, h.columns, stride)
	values.Columns(middle, sequence.to, h.columns[len(h.columns)/2:], stride)

	lines, steps := simd.AsLines(h.columns), &h.steps[0]
	simd.PairSteps(steps, lines)
	step := slices.Max(steps[:])
	for lane := range steps {
		steps[lane] = step
	}
	reshape(&h.values, values.Height, stride, step/math.MaxInt16)
	simd.ToPairs(simd.AsLines(h.values.Cells), lines, steps)
}

func (h *pairHead) score(scores *tokens, queries tokens) {
	h.quantise(queries)
	scores.Reset(queries.Count, 2*h.half)
	for b := range scores.Count {
		scores.Block(b)[scores.Height-1] = simd.Line{} // an odd token out is paired with nothing
	}
	scores.Height = h.keys.Rows
	simd.Multiply(*scores, &h.keys, h.pairs, h.steps, false)
}

// mix rounds each query's weights so that they add up to about 2¹⁵, which keeps its sums within 32 bits.
func (h *pairHead) mix(out, scores tokens, shares []simd.Line) {
	scores.Height = 2 * h.half
	h.pairs.Reset(scores.Count, h.half)
	for b := range scores.Count {
		for lane, share := range &shares[b] {
			h.steps[b][lane] = 1 / (share * math.MaxInt16)
		}
		simd.ToPairs(h.pairs.Block(b), scores.Block(b), &h.steps[b])
	}
	simd.Multiply(out, &h.values, h.pairs, unscaled, false)
}
