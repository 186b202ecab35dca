package simd

// Lanes is the number of tokens that a network's kernels take side by side.
const Lanes = 16

// A Cell is what a lane holds: one number, or two or four narrower ones.
type Cell interface{ float32 | Pair | Quad }

type (
	// A Pair is two 16-bit integers.
	Pair uint32
	// A Quad is four 8-bit integers.
	Quad uint32
)

// A Line is one feature of Lanes tokens, and a run of lines is a block. With
// tokens across the vector, a sum over features needs no shuffle, and no token
// can change the bits of another.
type Line = [Lanes]float32

// Blocks is Count blocks of Height lines, which start Stride lines apart.
type Blocks[T Cell] struct {
	Count, Height, Stride int
	Lines                 [][Lanes]T
}

// BlocksFor returns the number of blocks that hold so many tokens.
func BlocksFor(tokens int) int { return (tokens + Lanes - 1) / Lanes }

// Reset gives b a new shape and unspecified values, reusing its memory.
func (b *Blocks[T]) Reset(count, height int) {
	if cap(b.Lines) < count*height {
		b.Lines = make([][Lanes]T, count*height)
	}
	*b = Blocks[T]{count, height, height, b.Lines[:count*height]}
}

// Block returns the lines of block i.
func (b Blocks[T]) Block(i int) [][Lanes]T { return b.Lines[i*b.Stride:][:b.Height] }

// Run views blocks [from, to).
func (b Blocks[T]) Run(from, to int) Blocks[T] {
	return Blocks[T]{to - from, b.Height, b.Stride, b.Lines[from*b.Stride:]}
}

// Features views lines [from, to) of every block.
func (b Blocks[T]) Features(from, to int) Blocks[T] {
	return Blocks[T]{b.Count, to - from, b.Stride, b.Lines[from:]}
}

// SetTokens fills tokens [from, to) from the rows of src.
func (b Blocks[T]) SetTokens(from, to int, src []T, stride int) {
	b.eachRun(from, to, func(cells []float32, done, n int) {
		Transpose(cells, Lanes, floats(src[done*stride:]), stride, n, b.Height)
	})
}

// Tokens copies tokens [from, to) into the rows of dst.
func (b Blocks[T]) Tokens(from, to int, dst []T, stride int) {
	b.eachRun(from, to, func(cells []float32, done, n int) {
		Transpose(floats(dst[done*stride:]), stride, cells, Lanes, b.Height, n)
	})
}

// Columns copies tokens [from, to) into the columns of dst.
func (b Blocks[T]) Columns(from, to int, dst []T, stride int) {
	b.eachRun(from, to, func(cells []float32, done, n int) {
		CopyRows(floats(dst[done:]), stride, cells, Lanes, b.Height, n)
	})
}

// eachRun visits the n tokens of [from, to) that lie in each block, given how many came before them.
func (b Blocks[T]) eachRun(from, to int, do func(cells []float32, done, n int)) {
	for token := from; token < to; {
		lane := token % Lanes
		n := min(to-token, Lanes-lane)
		do(floats(Flat(b.Block(token / Lanes)))[lane:], token-from, n)
		token += n
	}
}
