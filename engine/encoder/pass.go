package encoder

import (
	"context"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"egsh/engine/simd"
	"egsh/engine/work"
)

// A span is a range [from, to) of tokens or of blocks.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// of views a span of blocks.
func (s span) of(x tokens) tokens { return x.Run(s.from, s.to) }

// blocks returns the blocks that a span of tokens touches.
func (s span) blocks() span { return span{s.from / simd.Lanes, simd.BlocksFor(s.to)} }

// within counts a span of tokens from the start of some blocks.
func (s span) within(blocks span) span {
	return span{s.from - blocks.from*simd.Lanes, s.to - blocks.from*simd.Lanes}
}

// panels returns the fewest panels that hold a span of blocks.
func (s span) panels() int { return (s.len() + simd.PanelBlocks - 1) / simd.PanelBlocks }

// panel returns panel i of n. They are as even as can be, since narrow ones are slow.
func (s span) panel(i, n int) span { return span{s.from + i*s.len()/n, s.from + (i+1)*s.len()/n} }

// A pass takes sequences of tokens through a transformer. They lie end to end, so that short ones fill blocks.
type pass struct {
	ctx       context.Context
	parallel  bool
	sequences []span

	x                     tokens
	queries, keys, values tokens // attention leaves its output in queries
	rows                  []float32
	images                imageScratch
}

// scratch is what one goroutine needs for a piece of a pass.
type scratch struct {
	normed, hidden tokens
	input          input
	attention      attention
}

var (
	passes    = sync.Pool{New: func() any { return new(pass) }}
	scratches = sync.Pool{New: func() any { return new(scratch) }}
)

// run lends do a pass over sequences of the given lengths, whose tokens are zero.
func (t *tower) run(ctx context.Context, parallel bool, lengths []int, do func(p *pass)) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // the weights' file may be cut short while it is mapped
	p := passes.Get().(*pass)
	p.ctx, p.parallel, p.sequences = ctx, parallel, p.sequences[:0]
	total := 0
	for _, length := range lengths {
		p.sequences = append(p.sequences, span{total, total + length})
		total += length
	}
	for _, x := range []*tokens{&p.x, &p.queries, &p.keys, &p.values} {
		x.Reset(simd.BlocksFor(total), t.network.width)
	}
	clear(p.x.Lines)
	do(p)
	p.ctx = nil
	passes.Put(p)
	runtime.KeepAlive(t.weights)
}

// each calls do(i) for each i below n, until the pass is cancelled.
func (p *pass) each(n int, do func(s *scratch, i int)) {
	piece := func(i int) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		s := scratches.Get().(*scratch)
		do(s, i)
		scratches.Put(s)
	}
	if p.parallel {
		work.For(p.ctx, n, piece)
		return
	}
	for i := 0; i < n && p.ctx.Err() == nil; i++ {
		piece(i)
	}
}

// eachPanel gives every core as many panels, if the pass is parallel. Where they are cut changes no bit.
func (p *pass) eachPanel(do func(s *scratch, panel span)) {
	all := span{0, p.x.Count}
	n := all.panels()
	if cores := runtime.GOMAXPROCS(0); p.parallel {
		n = min((n+cores-1)/cores*cores, all.len())
	}
	p.each(n, func(s *scratch, i int) { do(s, all.panel(i, n)) })
}

func (p *pass) normalise(n *norm) {
	if n != nil {
		n.set(p.x, p.x)
	}
}

// mean sets out to the mean of some tokens, summed in an order that does not depend on where they lie.
func (p *pass) mean(of span, out []float32) {
	width := p.x.Height
	p.rows = resized(p.rows, of.len()*width)
	p.x.Tokens(of.from, of.to, p.rows, width)
	clear(out)
	for row := range slices.Chunk(p.rows, width) {
		simd.Axpy(1, row, out)
	}
	simd.Scale(1/float32(of.len()), out)
}

// embed sets out to the mean of some tokens, through the tower's projection if it has one.
func (t *tower) embed(p *pass, of span, out []float32) {
	if t.projection == nil {
		p.mean(of, out)
		return
	}
	pooled := make([]float32, t.network.width)
	p.mean(of, pooled)
	for i := range out {
		out[i] = simd.Dot(pooled, t.projection.floats.Cells[i*len(pooled):])
	}
}

// resized returns n unspecified values, in the memory of buffer if they fit.
func resized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

// batchTokens is about as many tokens as a pass should take: enough to fill its panels, and few enough for the cache.
const batchTokens = 4 * simd.PanelBlocks * simd.Lanes
