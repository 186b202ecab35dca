package encoder

import (
	"fmt"
	"slices"

	"egsh/engine/encoder/checkpoint"
	"egsh/engine/simd"
)

// weights is the part of a checkpoint whose names share a prefix. What is read
// from it is sound only if the checkpoint's Err is nil afterwards.
type weights struct {
	*checkpoint.Checkpoint
	prefix string
}

func (w weights) under(name string) weights { return weights{w.Checkpoint, w.prefix + name + "."} }

// base skips the prefix that a model has when it was saved with a head, such as a classifier.
func (w weights) base(prefix, tensor string) weights {
	if w.Has(prefix + "." + tensor) {
		return w.under(prefix)
	}
	return w
}

func (w weights) tensor(name string, shape ...int) []float32 {
	return w.Tensor(w.prefix+name, shape...)
}

// unbiased reads a linear layer whose weight has the given shape: outputs, and then inputs.
func (w weights) unbiased(name string, shape ...int) *linear {
	cells := w.tensor(name+".weight", shape...)
	if cells == nil {
		return &linear{}
	}
	outputs := shape[0]
	return &linear{floats: simd.Weights[float32]{
		Rows: outputs, Stride: len(cells) / outputs, Cells: cells,
		Gain: slices.Repeat([]float32{1}, outputs), Bias: make([]float32, outputs),
	}}
}

func (w weights) linear(name string, outputs, inputs int) *linear {
	l := w.unbiased(name, outputs, inputs)
	copy(l.floats.Bias, w.tensor(name+".bias", outputs))
	return l
}

func (w weights) norm(name string, c *config) *norm {
	gain, shift := name+".weight", name+".bias"
	if w.Has(w.prefix + name + ".gamma") { // as the first BERTs were saved
		gain, shift = name+".gamma", name+".beta"
	}
	return &norm{slices.Clone(w.tensor(gain, c.Width)), slices.Clone(w.tensor(shift, c.Width)), c.Epsilon}
}

// transformer reads the numbered layers under a name.
func (w weights) transformer(name string, c *config, read func(w weights, c *config) layer) *transformer {
	t := &transformer{width: c.Width, heads: c.Heads}
	for i := 0; i < c.Layers && w.Err() == nil; i++ {
		t.layers = append(t.layers, read(w.under(fmt.Sprint(name, ".", i)), c))
	}
	return t
}
