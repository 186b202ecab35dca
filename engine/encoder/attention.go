package encoder

import (
	"math"

	"egsh/engine/simd"
)

// attention is the memory for one head's work on one sequence.
type attention struct {
	keys   simd.Weights[float32] // a row for each token
	values simd.Weights[float32] // a column for each token
	scores tokens                // a line for each key
	shares [simd.PanelBlocks]simd.Line
	mixed  tokens
}

// attend replaces each query q of a sequence by Σ softmax(q·k/√size)·v, over its keys k and values v.
func (a *attention) attend(queries, keys, values tokens, sequence span, causal bool) {
	n, size := sequence.len(), queries.Height
	reshape(&a.keys, n, size, float32(math.Log2E/math.Sqrt(float64(size))))
	keys.Tokens(sequence.from, sequence.to, a.keys.Cells, size)
	reshape(&a.values, size, simd.BlocksFor(n)*simd.Lanes, 1)
	values.Columns(sequence.from, sequence.to, a.values.Cells, a.values.Stride)

	blocks := sequence.blocks()
	for i := range blocks.panels() {
		panel := blocks.panel(i)
		own := span{sequence.from - panel.from*simd.Lanes, sequence.to - panel.from*simd.Lanes}
		a.scores.Reset(panel.len(), n)
		a.mixed.Reset(panel.len(), size)
		simd.Multiply(a.scores, &a.keys, panel.of(queries), unscaled, false)
		for b := range panel.len() {
			if causal {
				hideLater(a.scores.Block(b), b*simd.Lanes-own.from)
			}
			simd.Softmax(a.scores.Block(b), &a.shares[b])
		}
		simd.Multiply(a.mixed, &a.values, a.scores, a.shares[:], false)
		copyTokens(panel.of(queries), a.mixed, own)
	}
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
