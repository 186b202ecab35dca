package encoder

import (
	"math"
	"slices"

	"egsh/engine/simd"
)

// pairHead is attention in 16-bit integers, which are twice as fast as floats where 8 bits would be too coarse.
type pairHead struct {
	keys   simd.Weights[simd.Pair] // a row for each token
	values simd.Weights[simd.Pair] // a column for each token of the first half, paired with one of the second
	half   int

	pairs   simd.Blocks[simd.Pair]
	steps   []simd.Line
	columns []float32
}

func (h *pairHead) load(keys, values tokens, sequence span, gain float32) {
	blocks := sequence.blocks()
	own := sequence.within(blocks)
	h.quantise(blocks.of(keys))
	reshape(&h.keys, own.len(), h.pairs.Height, gain)
	h.pairs.Tokens(own.from, own.to, h.keys.Cells, h.keys.Stride)
	for i, step := range simd.Flat(h.steps)[own.from:own.to] {
		h.keys.Gain[i] *= step
	}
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

func (h *pairHead) quantise(x tokens) {
	h.pairs.Reset(x.Count, x.Height/2)
	h.steps = resized(h.steps, x.Count)
	for b := range x.Count {
		simd.QuantisePairs(h.pairs.Block(b), &h.steps[b], x.Block(b))
	}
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
