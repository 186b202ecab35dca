package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func normalWeights(random *rand.Rand, rows, depth int) *Weights[float32] {
	return &Weights[float32]{Rows: rows, Stride: depth, Cells: normals[float32](random, rows*depth),
		Gain: normals[float32](random, rows), Bias: normals[float32](random, rows)}
}

// normalBlocks leaves a line between blocks.
func normalBlocks(random *rand.Rand, count, height int) Blocks[float32] {
	return Blocks[float32]{count, height, height + 1, normalLines(random, count*(height+1), 1)}
}

// checkProduct compares Multiply with its formula, given the sum of a row and a token and how far off it may be.
func checkProduct[T Cell](t *testing.T, random *rand.Rand, w *Weights[T], x Blocks[T], scales []Line,
	sum func(row, block, lane int) (want, tolerance float64)) {
	t.Helper()
	out, add := normalBlocks(random, x.Count, w.Rows), random.IntN(2) == 0
	before := slices.Clone(out.Lines)
	Multiply(out, w, x, scales, add)
	for at := range out.Lines {
		for l, got := range out.Lines[at] {
			b, i, old := at/out.Stride, at%out.Stride, float64(before[at][l])
			if i == w.Rows {
				near(t, "the line between blocks", got, old, 0)
				continue
			}
			if !add {
				old = 0
			}
			want, tolerance := sum(i, b, l)
			scale := float64(w.Gain[i]) * float64(scales[b][l])
			near(t, "a product", got, old+float64(w.Bias[i])+scale*want, 1e-6+math.Abs(scale)*tolerance)
		}
	}
}

// eachShape covers every kind of tile, and their mixtures.
func eachShape(do func(rows, blocks int)) {
	for _, rows := range []int{1, 3, 4, 6, 11, 17} {
		for _, blocks := range []int{1, 2, 3, 4, 7} {
			do(rows, blocks)
		}
	}
}

// dot returns the sum of a row and a token, and the product of their lengths.
func dot(row []float32, block []Line, lane int) (sum, lengths float64) {
	var rowSquares, tokenSquares float64
	for k := range block {
		w, x := float64(row[k]), float64(block[k][lane])
		sum, rowSquares, tokenSquares = sum+w*x, rowSquares+w*w, tokenSquares+x*x
	}
	return sum, math.Sqrt(rowSquares * tokenSquares)
}

func TestProductsOfFloats(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		eachShape(func(rows, blocks int) {
			depth := 1 + random.IntN(14)
			w, x := normalWeights(random, rows, depth+1), normalBlocks(random, blocks, depth)
			checkProduct(t, random, w, x, normalLines(random, blocks, 1), func(i, b, l int) (float64, float64) {
				sum, lengths := dot(w.Cells[i*w.Stride:], x.Block(b), l)
				return sum, 1e-6 * lengths
			})
		})
	})
}

func TestProductsOfPairs(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		eachShape(func(rows, blocks int) {
			depth := 16 * (1 + random.IntN(3))
			x, keys := normalBlocks(random, blocks, depth), normalBlocks(random, BlocksFor(rows), depth)
			for i := range depth { // the largest product that there can be
				x.Lines[i][0], keys.Lines[i][0] = 5, 7
			}
			quantise := func(x Blocks[float32]) (pairs Blocks[Pair], steps []Line) {
				pairs.Reset(x.Count, depth/2)
				steps = make([]Line, x.Count)
				for b := range x.Count {
					QuantisePairs(pairs.Block(b), &steps[b], x.Block(b))
				}
				return pairs, steps
			}
			pairs, steps := quantise(x)
			keyPairs, keySteps := quantise(keys)
			w := &Weights[Pair]{Rows: rows, Stride: depth / 2, Cells: make([]Pair, rows*depth/2),
				Gain: Flat(keySteps), Bias: normals[float32](random, rows)}
			keyPairs.Tokens(0, rows, w.Cells, w.Stride)
			floatRows := make([]float32, rows*depth)
			keys.Tokens(0, rows, floatRows, depth)
			checkProduct(t, random, w, pairs, steps, func(i, b, l int) (float64, float64) {
				sum, lengths := dot(floatRows[i*depth:], x.Block(b), l)
				unit := float64(w.Gain[i]) * float64(steps[b][l])
				return sum / unit, 2e-4 * lengths / unit
			})
		})
	})
}

func quantised(x Blocks[float32]) (quads Blocks[Quad], steps []Line) {
	quads.Reset(x.Count, x.Height/4)
	steps = make([]Line, x.Count)
	for b := range x.Count {
		Quantise(quads.Block(b), &steps[b], slices.Clone(x.Block(b)))
	}
	return quads, steps
}

// hostile makes the first rows and tokens alike, and such that their rotations would overflow narrow sums.
func hostile(w *Weights[float32], x Blocks[float32]) {
	patterns := []func(k int) bool{
		func(k int) bool { return k%RotationWidth == 0 }, // rotates to a constant
		func(int) bool { return true },                   // to a spike
		func(k int) bool { return k%2 == 0 },             // to two neighbours
		func(int) bool { return false },
	}
	for i, pattern := range patterns[:min(len(patterns), w.Rows)] {
		for k := range x.Height {
			var value float32
			if pattern(k) {
				value = 1
			}
			w.Cells[i*w.Stride+k], x.Lines[k][i], x.Lines[k][Lanes-1-i] = value, value, -value
		}
	}
}

func TestProductsOfQuads(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		eachShape(func(rows, blocks int) {
			depth := RotationWidth * (1 + random.IntN(3))
			w, x := normalWeights(random, rows, depth), normalBlocks(random, blocks, depth)
			hostile(w, x)
			q := QuantiseWeights(w)
			quads, steps := quantised(x)
			checkProduct(t, random, q, quads, steps, func(i, b, l int) (float64, float64) {
				sum, lengths := dot(w.Cells[i*depth:], x.Block(b), l)
				unit := float64(q.Gain[i]) / float64(w.Gain[i]) * float64(steps[b][l])
				return sum / unit, 0.02 * lengths / unit
			})

			// With no gain or bias to round, a kernel and its twin give the very same sums.
			q.Gain, q.Bias = slices.Repeat([]float32{1}, rows), make([]float32, rows)
			ones := AsLines(slices.Repeat([]float32{1}, blocks*Lanes))
			var got, want Blocks[float32]
			got.Reset(blocks, rows)
			want.Reset(blocks, rows)
			Multiply(got, q, quads, ones, false)
			kernel := active.quadProduct
			active.quadProduct = active.quadForm.multiplyPortable
			Multiply(want, q, quads, ones, false)
			if active.quadProduct = kernel; !slices.Equal(got.Lines, want.Lines) {
				t.Fatalf("%d rows by %d blocks are not summed exactly", rows, blocks)
			}
		})
	})
}

func TestRotationSavesQuadsFromAnOutlier(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		const rows, depth = 32, 384
		w, x := normalWeights(random, rows, depth), normalBlocks(random, 1, depth)
		for l := range Lanes {
			x.Lines[7][l] = 40
		}
		var got, want Blocks[float32]
		got.Reset(1, rows)
		want.Reset(1, rows)
		quads, steps := quantised(x)
		Multiply(got, QuantiseWeights(w), quads, steps, false)
		Multiply(want, w, x, AsLines(slices.Repeat([]float32{1}, Lanes)), false)
		Axpy(-1, Flat(want.Lines), Flat(got.Lines))
		noise := math.Sqrt(float64(Dot(Flat(got.Lines), Flat(got.Lines)) / Dot(Flat(want.Lines), Flat(want.Lines))))
		near(t, "the relative error", noise, 0, 0.018) // it would be 0.04
	})
}

func BenchmarkMultiply(b *testing.B) {
	const rows, depth = 1536, 384
	random := rand.New(rand.NewPCG(1, 2))
	w, x := normalWeights(random, rows, depth), normalBlocks(random, PanelBlocks, depth)
	out := normalBlocks(random, PanelBlocks, rows)
	EachPath(func(path string) {
		q := QuantiseWeights(w)
		quads, steps := quantised(x)
		for name, multiply := range map[string]func(){
			"floats": func() { Multiply(out, w, x, steps, false) },
			"quads":  func() { Multiply(out, q, quads, steps, false) },
		} {
			b.Run(fmt.Sprint(path, "/", name), func(b *testing.B) {
				for b.Loop() {
					multiply()
				}
				b.ReportMetric(2*rows*depth*PanelBlocks*Lanes*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GOP/s")
			})
		}
	})
}
