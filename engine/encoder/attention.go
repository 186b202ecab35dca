package encoder

import (
	"math"

	"egsh/engine/simd"
)

// attention is the memory for one head's work on one sequence.
type attention struct {
	floats floatHead
	pairs  pairHead
	scores tokens // a line for each key
	shares [simd.PanelBlocks]simd.Line
	mixed  tokens
}

// headProducts are the two products of attention, which take a panel of queries at a time.
type headProducts interface {
	// load takes in a sequence. Its scores are q·k times gain.
	load(keys, values tokens, sequence span, gain float32)
	// score gives scores a line for each key.
	score(scores *tokens, queries tokens)
	// mix sets out to the sums of the values, weighted by scores times shares.
	mix(out, scores tokens, shares []simd.Line)
}

// products returns those in 16-bit integers, if rounding is allowed and they suit, and otherwise those in floats.
func (a *attention) products(size int, mayRound bool) headProducts {
	if mayRound && simd.FastPairs() && size%simd.Lanes == 0 {
		return &a.pairs
	}
	return &a.floats
}

// attend replaces each query q of a sequence by Σ softmax(q·k/√size)·v, over its keys k and values v.
func (a *attention) attend(head headProducts, queries, keys, values tokens, sequence span, causal bool) {
	head.load(keys, values, sequence, float32(math.Log2E/math.Sqrt(float64(queries.Height))))
	blocks := sequence.blocks()
	for i := range blocks.panels() {
		panel := blocks.panel(i, blocks.panels())
		own := sequence.within(panel)
		head.score(&a.scores, panel.of(queries))
		for b := range panel.len() {
			if causal {
				hideLater(a.scores.Block(b), b*simd.Lanes-own.from)
			}
			simd.Softmax(a.scores.Block(b), &a.shares[b])
		}
		a.mixed.Reset(panel.len(), queries.Height)
		head.mix(a.mixed, a.scores, a.shares[:])
		copyTokens(panel.of(queries), a.mixed, own)
	}
}

type floatHead struct {
	keys   simd.Weights[float32] // a row for each token
	values simd.Weights[float32] // a column for each token
}

func (h *floatHead) load(keys, values tokens, sequence span, gain float32) {
	reshape(&h.keys, sequence.len(), keys.Height, gain)
	keys.Tokens(sequence.from, sequence.to, h.keys.Cells, h.keys.Stride)
	reshape(&h.values, values.Height, sequence.len(), 1)
	values.Columns(sequence.from, sequence.to, h.values.Cells, h.values.Stride)
}

func (h *floatHead) score(scores *tokens, queries tokens) {
	scores.Reset(queries.Count, h.keys.Rows)
	simd.Multiply(*scores, &h.keys, queries, unscaled, false)
}

func (h *floatHead) mix(out, scores tokens, shares []simd.Line) {
	simd.Multiply(out, &h.values, scores, shares, false)
}

// reshape gives w a new shape, unspecified cells, one gain and no bias.
func reshape[T simd.Cell](w *simd.Weights[T], rows, stride int, gain float32) {
	w.Rows, w.Stride = rows, stride
	w.Cells, w.Gain, w.Bias = resized(w.Cells, rows*stride), resized(w.Gain, rows), resized(w.Bias, rows)
	for i := range w.Gain {
		w.Gain[i] = gain
	}
}

// hideLater rules out the keys that follow each query. The first lane has the query at the given position.
func hideLater(scores []simd.Line, position int) {
	for key := range scores {
		for lane := range min(key-position, simd.Lanes) {
			scores[key][lane] = float32(math.Inf(-1))
		}
	}
}

// copyTokens copies those tokens of src that lie within a span.
func copyTokens(dst, src tokens, within span) {
	for b := range src.Count {
		from, to := max(0, within.from-b*simd.Lanes), min(simd.Lanes, within.to-b*simd.Lanes)
		if to-from == simd.Lanes {
			copy(dst.Block(b), src.Block(b))
			continue
		}
		simd.CopyRows(simd.Flat(dst.Block(b))[from:], simd.Lanes, simd.Flat(src.Block(b))[from:], simd.Lanes,
			src.Height, to-from)
	}
}
