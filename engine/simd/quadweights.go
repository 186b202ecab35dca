package simd

import (
	"math"
	"slices"
)

// greatestFactor is that of the largest group in a row of groupedQuads.
const greatestFactor = 64

// QuantiseWeights rounds w to 8 bits, for products with what Quantise makes on the same path.
// Its stride is its depth: a multiple of RotationWidth, and at most MaxQuantised.
func QuantiseWeights(w *Weights[float32]) *Weights[Quad] {
	depth := w.Stride
	q := &Weights[Quad]{Rows: w.Rows, Stride: quadStride(depth / 4), Gain: slices.Clone(w.Gain), Bias: w.Bias}
	q.Cells = make([]Quad, q.Rows*q.Stride)
	// Rows take the place of tokens, so that the same kernels serve.
	var (
		rows  Blocks[float32]
		quads Blocks[Quad]
		steps Line
	)
	rows.Reset(1, depth)
	quads.Reset(1, q.Stride)
	groupSteps := make([]Line, depth/groupLines)
	for top := 0; top < w.Rows; top += Lanes {
		n := min(Lanes, w.Rows-top)
		clear(rows.Lines)
		rows.SetTokens(0, n, w.Cells[top*depth:], depth)
		hadamard(rows.Lines)
		if active.quadForm == groupedQuads {
			quantiseGroups(quads.Lines, &steps, rows.Lines, groupSteps)
		} else {
			quantiseRows(quads.Lines, &steps, rows.Lines)
		}
		quads.Tokens(0, n, q.Cells[top*q.Stride:], q.Stride)
		for l, step := range steps[:n] {
			q.Gain[top+l] *= step / RotationWidth // the two rotations scale a product by that much
		}
	}
	return q
}

// quadStride returns the cells in a row of so many quads.
func quadStride(quads int) int {
	if active.quadForm == groupedQuads {
		return quads / groupQuads * (groupQuads + 2)
	}
	return 1 + quads
}

func quantiseRows(dst [][Lanes]Quad, steps *Line, rows []Line) {
	measure(steps, rows, weightLimits)
	active.toQuads(dst[1:], rows, steps, steps, signBits)
	if active.quadForm == signedQuads {
		return
	}
	clear(dst[:1])
	for run := range slices.Chunk(dst[1:], groupQuads) {
		for l := range Lanes {
			even, odd := groupSums(run, l)
			dst[0][l] += Quad(-128 * (even + odd))
		}
	}
}

func quantiseGroups(dst [][Lanes]Quad, steps *Line, rows, groupSteps []Line) {
	*steps = Line{}
	for g := range groupSteps {
		measure(&groupSteps[g], rows[g*groupLines:][:groupLines], groupedLimits)
		for l, step := range &groupSteps[g] {
			if step > steps[l]*greatestFactor {
				steps[l] = step / greatestFactor
			}
		}
	}
	for g := 0; g < len(groupSteps); g, dst = g+2, dst[groupQuads+2:] {
		evenSteps, oddSteps := &groupSteps[g], &groupSteps[g+1]
		for l, step := range steps {
			even := float32(math.Ceil(float64(evenSteps[l] / step)))
			odd := float32(math.Ceil(float64(oddSteps[l] / step)))
			evenSteps[l], oddSteps[l], dst[groupQuads+1][l] = even*step, odd*step, halves(int32(even), int32(odd))
		}
		active.toQuads(dst[:groupQuads], rows[g*groupLines:][:2*groupLines], evenSteps, oddSteps, signBits)
		for l := range Lanes {
			even, odd := groupSums(dst, l)
			dst[groupQuads][l] = halves(-128*even, -128*odd)
		}
	}
}

// halves packs the low 16 bits of two numbers.
func halves(low, high int32) Quad { return Quad(uint16(low)) | Quad(high)<<16 }

// groupSums returns the sums of the two groups in the first quads of a lane.
func groupSums(quads [][Lanes]Quad, lane int) (even, odd int32) {
	const evenBytes, excess = 0x00ff00ff, 128 * groupLines
	var sums Quad // of both at once, with 128 added to each byte
	for i := range quads[:groupQuads] {
		quad := quads[i][lane] ^ signBits
		sums += quad&evenBytes + quad>>8&evenBytes
	}
	return int32(sums&0xffff) - excess, int32(sums>>16) - excess
}

// multiplyPortable is the twin of every product of quads.
func (form quadForm) multiplyPortable(p productArgs) {
	zero := Quad(signBits)
	if form == signedQuads {
		zero = 0
	}
	productPortable(p, func(row []Quad, block [][Lanes]Quad) (sums Line) {
		var exact [Lanes]int32
		for k := range block {
			w, even, odd := row[1+k], int32(1), int32(1)
			if form == groupedQuads {
				group := row[k/groupQuads*(groupQuads+2):]
				w, even, odd = group[k%groupQuads], int32(uint16(group[groupQuads+1])), int32(group[groupQuads+1]>>16)
			}
			w0, w1, w2, w3 := even*w.at(0), even*w.at(1), odd*w.at(2), odd*w.at(3)
			for l, x := range &block[k] {
				x ^= zero
				exact[l] += w0*x.at(0) + w1*x.at(1) + w2*x.at(2) + w3*x.at(3)
			}
		}
		return toFloats(exact)
	})
}

func (q Quad) at(i int) int32 { return int32(int8(q >> (8 * i))) }
