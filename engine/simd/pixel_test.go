package simd

import (
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"
)

// plane is noise of the given spread, so that small spreads give ties and low contrasts.
func plane(random *rand.Rand, n, spread int) []uint8 {
	pixels := make([]uint8, n)
	for i := range pixels {
		pixels[i] = uint8(255 - random.IntN(spread))
	}
	return pixels
}

func pattern(ring int) int {
	if i := slices.Index(uniformRings, uint8(ring)); i >= 0 {
		return i
	}
	return 58
}

// lbpByDefinition compares the means of the two sides of each ring.
func lbpByDefinition(centre, ring []uint8, width, height, radius int) (counts [295]uint32) {
	for y := radius; y < height-radius; y++ {
		for x := radius; x < width-radius; x++ {
			var sums, sizes [2]int
			code, level := 0, 0
			for bit, d := range [8][2]int{{-1, -1}, {-1, 0}, {-1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}} {
				value, side := ring[(y+d[0]*radius)*width+x+d[1]*radius], 0
				if value >= centre[y*width+x] {
					side = 1
				}
				code, sums[side], sizes[side] = code|side<<bit, sums[side]+int(value), sizes[side]+1
			}
			for _, cut := range []float64{4, 8, 16, 32} {
				if float64(sums[1])/float64(sizes[1])-float64(sums[0])/float64(sizes[0]) > cut-1e-9 {
					level++
				}
			}
			counts[pattern(code)*5+level]++
		}
	}
	return counts
}

func TestUniformPatterns(t *testing.T) {
	for ring, want := range map[int]int{0: 0, 4: 4, 5: 58, 6: 5, 128: 29, 129: 30, 170: 58, 255: 57} {
		if pattern(ring) != want {
			t.Errorf("ring %08b is pattern %d, want %d", ring, pattern(ring), want)
		}
	}
}

func TestLBPHistogram(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for _, size := range [][2]int{{1, 1}, {3, 3}, {33, 9}, {34, 9}, {35, 2}, {67, 11}, {192, 64}, {2060, 10}} {
			for _, spread := range []int{1, 10, 50, 256} {
				for _, radius := range []int{1, 2, 4} {
					width, height := size[0], size[1]
					centre, ring := plane(random, width*height, spread), plane(random, width*height, spread)
					var got [295]uint32
					LBPHistogram(&got, centre, ring, width, height, radius)
					if got != lbpByDefinition(centre, ring, width, height, radius) {
						t.Fatalf("wrong counts for size %v, spread %d, radius %d", size, spread, radius)
					}
				}
			}
		}
	})
}

func TestYCbCrToRGB(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for n := range 200 {
			for shift := range 2 {
				y := plane(random, n, 256)
				cb, cr := plane(random, (n+shift)>>shift, 256), plane(random, (n+shift)>>shift, 256)
				r, g, b := make([]uint8, n), make([]uint8, n), make([]uint8, n)
				YCbCrToRGB(r, g, b, y, cb, cr, shift == 1)
				for i := range y {
					wantR, wantG, wantB := color.YCbCrToRGB(y[i], cb[i>>shift], cr[i>>shift])
					if r[i] != wantR || g[i] != wantG || b[i] != wantB {
						t.Fatalf("pixel %d of %d is wrong at chroma shift %d", i, n, shift)
					}
				}
			}
		}
	})
}

// BenchmarkLBP is the six pairs of channels of one Corel5k photo.
func BenchmarkLBP(b *testing.B) {
	const width, height = 192, 128
	random := rand.New(rand.NewPCG(1, 2))
	centre, ring := plane(random, width*height, 20), plane(random, width*height, 20)
	EachPath(func(name string) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var counts [295]uint32
			for b.Loop() {
				for range 6 {
					LBPHistogram(&counts, centre, ring, width, height, 1)
				}
			}
		})
	})
}
