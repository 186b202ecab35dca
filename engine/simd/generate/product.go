package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

const cellBytes = 4

func field(name string) reg.Register { return Load(Param("p").Field(name), GP64()) }

// scaled loads a field times a constant.
func scaled(name string, by int) reg.Register {
	r := field(name)
	IMUL3Q(U32(by), r, r)
	return r
}

// element returns the address of item index of the array that a field points to, whose items are size bytes apart.
func element(name string, index, size reg.Register) reg.Register {
	r := clone(index)
	IMULQ(size, r)
	ADDQ(must(Param("p").Field(name).Resolve()).Addr, r)
	return r
}

// terms is how one type of cell is multiplied.
type terms interface {
	// sums emits the loop over the depth, and returns float32 sums by row, then by vector of tokens.
	sums(t *productTile) [][]vector
}

// product covers its output with tiles. Those of a few rows take each block in turn, so weights are read once.
func (s isa) product(name string, cells terms) {
	begin(name+"Product"+s.name, "func(p productArgs)")
	widths, spill := []int{1}, AllocLocal((2*tileRows+1)*avx2.bytes)
	if s == avx512 {
		widths = []int{4, 3, 1}
	}
	row, rowsLeft := GP64(), field("rows")
	XORQ(row, row)
	for _, rows := range []int{tileRows, 4, 1} {
		countDown(newLabel("rows"), rowsLeft, rows, func() {
			block, blocksLeft, next := GP64(), field("blocks"), clone(row)
			XORQ(block, block)
			ADDQ(U8(rows), next)
			ahead := element("w", next, scaled("wStride", cellBytes))
			for _, blocks := range widths {
				countDown(newLabel("blocks"), blocksLeft, blocks, func() {
					t := &productTile{isa: s, rows: rows, blocks: blocks, row: row, block: block, ahead: ahead}
					t.spill = spill
					t.start()
					t.finish(cells.sums(t))
					ADDQ(U8(blocks), block)
				})
			}
			ADDQ(U8(rows), row)
		})
	}
	end()
}

// A productTile is rows × blocks lines of a product, held in registers.
type productTile struct {
	isa
	rows, blocks int
	row, block   reg.Register // of its first line
	ahead        reg.Register // in the next tile's weights
	spill        Mem          // room for a tile of AVX2, however it is aligned

	w, x sixRows
}

func (t *productTile) vectors() int { return t.blocks * lineBytes / t.bytes }

// at returns vector j of a line of the tile's blocks.
func (t *productTile) at(blocks sixRows, line, j int) Mem {
	return blocks.row(j * t.bytes / lineBytes).Offset(line*lineBytes + j*t.bytes%lineBytes)
}

func (t *productTile) zeroSums() [][]vector {
	sums := make([][]vector, t.rows)
	for i := range sums {
		sums[i] = t.zeros(t.vectors())
	}
	return sums
}

// start points at the tile's first cells.
func (t *productTile) start() {
	wStride, xStride := scaled("wStride", cellBytes), scaled("xStride", lineBytes)
	t.w = newSixRows(element("w", t.row, wStride), wStride)
	t.x = newSixRows(element("x", t.block, xStride), xStride)
}

// overDepth emits a loop over the depth for each of the turns, which count cells. Weights have some extra in each.
func (t *productTile) overDepth(body func(cells int), extra int, turns ...int) {
	left := field("depth")
	for _, cells := range turns {
		countDown(newLabel("depth"), left, cells, func() {
			body(cells)
			t.w.skip((cells+extra)*cellBytes, t.rows)
			t.x.skip(cells*lineBytes, t.blocks)
			if cells > 1 {
				t.prefetchWeights(cells + extra)
			}
		})
	}
}

// prefetchWeights asks for the next rows at the pace at which these are used.
func (t *productTile) prefetchWeights(cells int) {
	bytes := t.rows * cells * cellBytes
	if t.isa == avx2 {
		bytes /= 3 // the tiles of three or four blocks share the job
	}
	for offset := 0; offset < bytes; offset += lineBytes {
		PREFETCHT0(Mem{Base: t.ahead, Disp: offset})
	}
	ADDQ(U32(bytes), t.ahead)
}

// term emits add(weight, tokens, sum) over the tile for cell k of a turn.
func (t *productTile) term(k int, sums [][]vector, add func(w, x, sum vector)) {
	const linesAhead = 8
	tokens := make([]vector, t.vectors())
	for j := range tokens {
		tokens[j] = t.load(t.at(t.x, k, j))
	}
	for i := range sums {
		weight := t.broadcast(single, t.w.row(i).Offset(k*cellBytes))
		for j, x := range tokens {
			add(weight, x, sums[i][j])
		}
		if i < t.blocks {
			PREFETCHT0(t.x.row(i).Offset((k + linesAhead) * lineBytes))
		}
	}
}

// accumulate adds every term to sums.
func (t *productTile) accumulate(sums [][]vector, add func(w, x, sum vector)) [][]vector {
	t.overDepth(func(cells int) {
		for k := range cells {
			t.term(k, sums, add)
		}
	}, 0, 4, 1)
	return sums
}

// finish scales the sums, adds the bias and perhaps the old output, and stores them.
func (t *productTile) finish(sums [][]vector) {
	line := GP64()
	MOVQ(U32(lineBytes), line)
	scales, gains, biases := Mem{Base: element("scales", t.block, line)}, field("gain"), field("bias")
	for i := range sums {
		gain := t.broadcast(single, Mem{Base: gains, Index: t.row, Scale: 4, Disp: 4 * i})
		bias := t.broadcast(single, Mem{Base: biases, Index: t.row, Scale: 4, Disp: 4 * i})
		for j, sum := range sums[i] {
			VMULPS(scales.Offset(j*t.bytes), sum, sum)
			VFMADD213PS(bias, gain, sum)
		}
	}
	stride := scaled("outStride", lineBytes)
	IMULQ(t.row, line)
	ADDQ(element("out", t.block, stride), line)
	out, store := newSixRows(line, stride), newLabel("store")
	each := func(do func(sum vector, at Mem)) {
		for i := range sums {
			for j, sum := range sums[i] {
				do(sum, t.at(out, i, j))
			}
		}
	}
	CMPB(must(Param("p").Field("add").Resolve()).Addr, U8(0))
	JE(LabelRef(store))
	each(func(sum vector, at Mem) { VADDPS(at, sum, sum) })
	Label(store)
	each(func(sum vector, at Mem) { VMOVUPS(sum, at) })
}
