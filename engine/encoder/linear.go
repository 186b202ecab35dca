package encoder

import (
	"math"
	"slices"

	"egsh/engine/simd"
)

// tokens holds the features of tokens, sixteen to a block.
type tokens = simd.Blocks[float32]

// unscaled is the scales of a panel of tokens that has none.
var unscaled = simd.AsLines(slices.Repeat([]float32{1}, simd.PanelBlocks*simd.Lanes))

// linear is a layer y = W·x + b. If it has quads or pairs, they stand in for its floats.
type linear struct {
	floats simd.Weights[float32]
	quads  *simd.Weights[simd.Quad]
	pairs  *simd.Weights[simd.Pair]
}

func (l *linear) outputs() int { return l.floats.Rows }
func (l *linear) inputs() int  { return l.floats.Stride }

// scaleOutputs makes the layer multiply each output by its scale.
func (l *linear) scaleOutputs(scales []float32) {
	for i, scale := range scales {
		l.floats.Gain[i] *= scale
		l.floats.Bias[i] *= scale
	}
}

// An input is a panel of tokens, made ready for linear layers.
type input struct {
	floats tokens
	quads  simd.Blocks[simd.Quad]
	steps  [simd.PanelBlocks]simd.Line // of the quads
	paired paired
}

// take readies x for this layer and any like it, in the memory of in. It may spoil x.
func (l *linear) take(in *input, x tokens) *input {
	in.floats = x
	if l.quads != nil {
		in.quads.Reset(x.Count, x.Height/4)
		for b := range x.Count {
			simd.Quantise(in.quads.Block(b), &in.steps[b], x.Block(b))
		}
	} else if l.pairs != nil {
		in.paired.quantise(x)
	}
	return in
}

// set sets y to the layer's output.
func (l *linear) set(y tokens, x *input) { l.multiply(y, x, false) }

// add adds the layer's output to y.
func (l *linear) add(y tokens, x *input) { l.multiply(y, x, true) }

func (l *linear) multiply(y tokens, x *input, add bool) {
	switch {
	case l.quads != nil:
		simd.Multiply(y, l.quads, x.quads, x.steps[:], add)
	case l.pairs != nil:
		simd.Multiply(y, l.pairs, x.paired.pairs, x.paired.steps, add)
	default:
		simd.Multiply(y, &l.floats, x.floats, unscaled, add)
	}
}

// norm is a layer norm.
type norm struct {
	gain, shift []float32
	epsilon     float32
}

func (n *norm) set(y, x tokens) {
	for b := range x.Count {
		simd.LayerNorm(y.Block(b), x.Block(b), n.gain, n.shift, n.epsilon)
	}
}

// activations are by their names in transformers.
var activations = map[string]func(x []simd.Line){
	"gelu":              simd.GELU,
	"gelu_new":          tanhGELU,
	"gelu_pytorch_tanh": tanhGELU,
	"quick_gelu":        func(x []simd.Line) { simd.Swish(x, 1.702, 0) },
	"silu":              silu,
	"swish":             silu,
}

func silu(x []simd.Line) { simd.Swish(x, 1, 0) }

// tanhGELU is x·(1 + tanh u)/2, which is x·σ(2u), for u = √(2/π)·(x + 0.044715·x³).
func tanhGELU(x []simd.Line) {
	const slope = 2 * math.Sqrt2 / math.SqrtPi
	simd.Swish(x, slope, slope*0.044715)
}
