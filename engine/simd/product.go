package simd

import "unsafe"

// PanelBlocks is the number of blocks that a product works best on.
const PanelBlocks = 4

// Weights is a row-major matrix of Rows rows, Stride cells apart, with a gain and a bias for each.
type Weights[T Cell] struct {
	Rows, Stride int
	Cells        []T
	Gain, Bias   []float32
}

// Multiply applies w to each token of x. For row i, and a token in lane l of block b,
//
//	out[b][i][l] = Bias[i] + Gain[i]·scales[b][l]·Σ w[i][k]·x[b][k][l]
//
// which is added to what out held if add is set. Pairs and quads are summed
// exactly. Quads must come from QuantiseWeights and Quantise, and a sum of
// pairs must fit 32 bits.
func Multiply[T Cell](out Blocks[float32], w *Weights[T], x Blocks[T], scales []Line, add bool) {
	last := x.Count - 1
	_, _, _ = w.Cells[w.Rows*w.Stride-1], w.Gain[w.Rows-1], w.Bias[w.Rows-1]
	_, _, _ = x.Block(last)[x.Height-1], out.Block(last)[w.Rows-1], scales[last]
	args := productArgs{
		rows: w.Rows, depth: x.Height, blocks: x.Count,
		w: &floats(w.Cells)[0], wStride: w.Stride,
		x: &floats(Flat(x.Lines))[0], xStride: x.Stride,
		out: &out.Lines[0][0], outStride: out.Stride,
		gain: &w.Gain[0], bias: &w.Bias[0], scales: &scales[0][0], add: add,
	}
	kernel, cells := active.floatProduct, x.Height
	switch any(w).(type) {
	case *Weights[Pair]:
		kernel = active.pairProduct
	case *Weights[Quad]:
		kernel, cells = active.quadProduct, quadStride(x.Height)
	}
	if cells > w.Stride {
		panic("simd: tokens have more features than their weights")
	}
	kernel(args)
}

// productArgs are Multiply's, as its kernels take them. The strides of x and out count lines.
type productArgs struct {
	rows, depth, blocks int
	w                   *float32
	wStride             int
	x                   *float32
	xStride             int
	out                 *float32
	outStride           int
	gain, bias, scales  *float32
	add                 bool
}

// productPortable runs a product, given the sums of one row with one block.
func productPortable[T Cell](p productArgs, sums func(row []T, block [][Lanes]T) Line) {
	w := unsafe.Slice((*T)(unsafe.Pointer(p.w)), p.rows*p.wStride)
	x := unsafe.Slice((*[Lanes]T)(unsafe.Pointer(p.x)), (p.blocks-1)*p.xStride+p.depth)
	out := unsafe.Slice((*Line)(unsafe.Pointer(p.out)), (p.blocks-1)*p.outStride+p.rows)
	gain, bias := unsafe.Slice(p.gain, p.rows), unsafe.Slice(p.bias, p.rows)
	for b, scales := range unsafe.Slice((*Line)(unsafe.Pointer(p.scales)), p.blocks) {
		for i := range p.rows {
			line := &out[b*p.outStride+i]
			if !p.add {
				*line = Line{}
			}
			for l, sum := range sums(w[i*p.wStride:], x[b*p.xStride:][:p.depth]) {
				line[l] += sum*scales[l]*gain[i] + bias[i]
			}
		}
	}
}

func floatProductPortable(p productArgs) {
	productPortable(p, func(row []float32, block []Line) (sums Line) {
		for l := 0; l < Lanes; l += 8 {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32
			for k, w := range row[:len(block)] {
				x := (*[8]float32)(block[k][l:])
				s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
				s4, s5, s6, s7 = s4+w*x[4], s5+w*x[5], s6+w*x[6], s7+w*x[7]
			}
			copy(sums[l:], []float32{s0, s1, s2, s3, s4, s5, s6, s7})
		}
		return sums
	})
}

func pairProductPortable(p productArgs) {
	productPortable(p, func(row []Pair, block [][Lanes]Pair) Line {
		var exact [Lanes]int32
		for k, w := range row[:len(block)] {
			for l, x := range &block[k] {
				exact[l] += int32(int16(w))*int32(int16(x)) + int32(w)>>16*(int32(x)>>16)
			}
		}
		return toFloats(exact)
	})
}

func toFloats(exact [Lanes]int32) (sums Line) {
	for l, sum := range exact {
		sums[l] = float32(sum)
	}
	return sums
}
