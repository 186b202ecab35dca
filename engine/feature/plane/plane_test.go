package plane

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/linalg"
)

func noise(t *rapid.T, depth int) *linalg.Matrix {
	m := linalg.NewMatrix(rapid.IntRange(1, 30).Draw(t, "rows"), depth*rapid.IntRange(1, 30).Draw(t, "cols"))
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for i := range m.Data {
		m.Data[i] = random.Float32()
	}
	return m
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }

func TestBlurIsAConvolution(t *testing.T) {
	var f Filter
	var got linalg.Matrix
	rapid.Check(t, func(t *rapid.T) {
		depth, radius := rapid.IntRange(1, 8).Draw(t, "depth"), rapid.IntRange(0, 5).Draw(t, "radius")
		src, taps := noise(t, depth), Gaussian(1.5, radius)
		f.Blur(&got, src, taps, depth)
		for i, value := range got.Data {
			y, x, c := i/src.Cols, i%src.Cols/depth, i%depth
			var sum, total float64
			for dy := -radius; dy <= radius; dy++ {
				for dx := -radius; dx <= radius; dx++ {
					weight := math.Exp(-float64(dx*dx+dy*dy) / (2 * 1.5 * 1.5))
					sum += weight * float64(src.At(clamp(y+dy, src.Rows), clamp(x+dx, src.Cols/depth)*depth+c))
					total += weight
				}
			}
			if math.Abs(float64(value)-sum/total) > 1e-5 {
				t.Fatalf("(%d, %d, %d) is %v, want %v", x, y, c, value, sum/total)
			}
		}
	})
}

func TestResizeIsATriangleFilter(t *testing.T) {
	weight := func(to, from, size, oldSize int) float64 {
		ratio := float64(oldSize) / float64(size)
		return max(0, 1-math.Abs(float64(from)+0.5-(float64(to)+0.5)*ratio)/max(ratio, 1))
	}
	var f Filter
	var got linalg.Matrix
	rapid.Check(t, func(t *rapid.T) {
		src, rows, cols := noise(
			t,
			1,
		), rapid.IntRange(
			1,
			40,
		).Draw(
			t,
			"new rows",
		), rapid.IntRange(
			1,
			40,
		).Draw(
			t,
			"new cols",
		)
		f.Resize(&got, src, rows, cols)
		y, x := rapid.IntRange(0, rows-1).Draw(t, "y"), rapid.IntRange(0, cols-1).Draw(t, "x")
		var sum, total float64
		for v := -30; v < 60; v++ {
			for u := -30; u < 60; u++ {
				w := weight(y, v, rows, src.Rows) * weight(x, u, cols, src.Cols)
				sum, total = sum+w*float64(src.At(clamp(v, src.Rows), clamp(u, src.Cols))), total+w
			}
		}
		if got.Rows != rows || got.Cols != cols || math.Abs(float64(got.At(y, x))-sum/total) > 1e-5 {
			t.Fatalf("got %v, want %v", got.At(y, x), sum/total)
		}
	})
}
