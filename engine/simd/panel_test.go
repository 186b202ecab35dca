package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTile(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		testTile[float32](t, random, 1e-5)
		testTile[float64](t, random, 1e-13)
	})
}

func testTile[T Float](t *testing.T, random *rand.Rand, tolerance float64) {
	const cRow = 70
	for range 60 {
		rows, cols, depth := 1+random.IntN(14), TileCols[T](1+random.IntN(PanelCols[T]())), 1+random.IntN(11)
		aRow, aCol := depth, 1
		if random.IntN(2) == 0 {
			aRow, aCol = 1, rows
		}
		a, panel := normals[T](random, rows*depth), normals[T](random, depth*PanelCols[T]())
		c := normals[T](random, (rows+1)*cRow)
		got, overwrite := slices.Clone(c), random.IntN(2) == 0
		Tile(rows, cols, depth, -0.5, a, aRow, aCol, panel, got, cRow, overwrite)
		for at := range c {
			want := float64(c[at])
			if overwrite && at/cRow < rows && at%cRow < cols {
				want = 0
			}
			for i, j, k := at/cRow, at%cRow, 0; i < rows && j < cols && k < depth; k++ {
				want -= 0.5 * float64(a[i*aRow+k*aCol]) * float64(panel[k*PanelCols[T]()+j])
			}
			near(t, "Tile", got[at], want, tolerance)
		}
	}
}

func TestCopies(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		testCopies[float32](t, random)
		testCopies[float64](t, random)
	})
}

func testCopies[T Float](t *testing.T, random *rand.Rand) {
	const dstStride, srcStride = 41, 43
	for range 60 {
		rows, cols := random.IntN(40), random.IntN(40)
		src, got := normals[T](random, rows*srcStride), normals[T](random, 40*dstStride)
		want := slices.Clone(got)
		for at := range rows * cols {
			want[at%cols*dstStride+at/cols] = src[at/cols*srcStride+at%cols]
		}
		if Transpose(got, dstStride, src, srcStride, rows, cols); !slices.Equal(got, want) {
			t.Fatalf("Transpose is wrong at %d×%d", rows, cols)
		}
		copyRowsPortable(want, dstStride, src, srcStride, rows, cols)
		if CopyRows(got, dstStride, src, srcStride, rows, cols); !slices.Equal(got, want) {
			t.Fatalf("CopyRows is wrong at %d×%d", rows, cols)
		}
	}
}

func TestRotate(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		got := normals[float64](random, 5*PanelCols[float64]())
		rotations := []Rotation{{0.6, 0.8}, {0, -1}, {-0.28, 0.96}}
		want := slices.Clone(got)
		Rotate(got, rotations)
		rotatePortable(want, rotations)
		for i := range got {
			near(t, "Rotate", got[i], want[i], 1e-14)
		}
	})
}

func TestHistogramKernelsOverTheirRange(t *testing.T) {
	const bins = 16
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for _, powers := range [][2]float64{{-30, -30}, {30, 30}, {-30, 30}, {0, 2}} {
			draw := func() float32 { return float32(math.Exp2(powers[0] + random.Float64()*(powers[1]-powers[0]))) }
			panel, terms := make([]float32, bins*PanelWidth), make([]Term, bins/2)
			for i := range panel {
				panel[i] = draw()
			}
			for i := range terms {
				terms[i] = Term{uint32(2*i + 1), draw()}
			}
			var harmonic, minima [PanelWidth]float32
			for _, part := range [][]Term{terms, terms[:TermGroup], terms[TermGroup:]} {
				AddHarmonic(&harmonic, panel, part)
				AddMinima(&minima, panel, part)
			}
			for j := range PanelWidth {
				var wantHarmonic, wantMinima float64
				for _, term := range terms {
					x, y := float64(term.Value), float64(term.row(panel)[j])
					wantHarmonic, wantMinima = wantHarmonic+2/(x+y), wantMinima+2*min(x, y)
				}
				near(t, "AddHarmonic", harmonic[j], wantHarmonic, 5e-7*wantHarmonic)
				near(t, "AddMinima", minima[j], wantMinima, 5e-7*wantMinima)
			}
		}
	})
}
