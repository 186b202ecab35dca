package encoder

import "egsh/engine/simd"

// transformer is the encoder of Vaswani et al., "Attention Is All You Need" (2017).
type transformer struct {
	width, heads int
	causal       bool  // a token attends to none after it
	first, last  *norm // around the layers; either may be nil
	layers       []layer
}

// A layer is attention and then an MLP, each added to its input.
type layer struct {
	attentionNorm, mlpNorm *norm
	normAfter              bool // the norms follow the sums, rather than begin the branches

	query, key, value, merge *linear

	up, down *linear
	activate func(x []simd.Line)
	gated    bool // the first half of up's output is activated, and multiplies the second
}

// forward replaces the tokens of a pass by their outputs.
func (t *transformer) forward(p *pass) {
	p.normalise(t.first)
	for i := range t.layers {
		t.step(&t.layers[i], p)
	}
	p.normalise(t.last)
}

// step runs one layer. Only attention mixes tokens, so the rest takes a panel at a time, which stays in the cache.
func (t *transformer) step(l *layer, p *pass) {
	p.eachPanel(func(s *scratch, panel span) {
		x := l.query.take(&s.input, l.branch(s, l.attentionNorm, panel.of(p.x)))
		l.query.set(panel.of(p.queries), x)
		l.key.set(panel.of(p.keys), x)
		l.value.set(panel.of(p.values), x)
	})
	p.each(t.heads, func(s *scratch, head int) {
		size := t.width / t.heads
		of := func(x tokens) tokens { return x.Features(head*size, (head+1)*size) }
		products := s.attention.products(size, l.query.quads != nil)
		for _, sequence := range p.sequences {
			s.attention.attend(products, of(p.queries), of(p.keys), of(p.values), sequence, t.causal)
		}
	})
	p.eachPanel(func(s *scratch, panel span) {
		x := panel.of(p.x)
		l.merge.add(x, l.merge.take(&s.input, panel.of(p.queries)))
		l.join(l.attentionNorm, x)
		hidden := l.expand(s, l.branch(s, l.mlpNorm, x))
		l.down.add(x, l.down.take(&s.input, hidden))
		l.join(l.mlpNorm, x)
	})
}

// branch returns the input of a branch that leaves x.
func (l *layer) branch(s *scratch, n *norm, x tokens) tokens {
	if l.normAfter {
		return x
	}
	s.normed.Reset(x.Count, x.Height)
	n.set(s.normed, x)
	return s.normed
}

// join finishes x once a branch has been added to it.
func (l *layer) join(n *norm, x tokens) {
	if l.normAfter {
		n.set(x, x)
	}
}

// expand returns the hidden units of the MLP.
func (l *layer) expand(s *scratch, x tokens) tokens {
	s.hidden.Reset(x.Count, l.up.outputs())
	l.up.set(s.hidden, l.up.take(&s.input, x))
	hidden := s.hidden.Features(0, l.down.inputs())
	for b := range hidden.Count {
		l.activate(hidden.Block(b))
		if l.gated {
			gates := simd.Flat(hidden.Block(b))
			for i, value := range simd.Flat(s.hidden.Block(b)[hidden.Height:]) {
				gates[i] *= value
			}
		}
	}
	return hidden
}
