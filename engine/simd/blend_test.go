package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBlendRows(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for n := 1; n < 70; n++ {
			stride, weights := n+random.IntN(3), []int32{-1 << 20, 3 << 20, 3<<20 + 12345, -1 << 19}[:1+n%4]
			src, dst := plane(random, 4*stride, 256), make([]uint8, n+1)
			BlendRows(dst[:n], src, stride, weights)
			for x, got := range dst[:n] {
				var sum float64
				for i, weight := range weights {
					sum += float64(weight) / (1 << BlendBits) * float64(src[i*stride+x])
				}
				near(t, "a pixel", float32(got), min(max(math.Floor(sum+0.5), 0), 255), 0)
			}
			near(t, "the pixel beyond", float32(dst[n]), 0, 0)
		}
	})
}

func TestTransposeBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		rows, cols := 1+random.IntN(30), 1+random.IntN(30)
		src, dst := plane(random, rows*(cols+2), 256), make([]uint8, cols*(rows+1))
		TransposeBytes(dst, rows+1, src, cols+2, rows, cols)
		for at, got := range dst {
			var want uint8
			if i, j := at%(rows+1), at/(rows+1); i < rows {
				want = src[i*(cols+2)+j]
			}
			near(t, "a byte", float32(got), float64(want), 0)
		}
	}
}
