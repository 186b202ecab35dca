package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func normalLines(random *rand.Rand, n int, deviation float32) []Line {
	cells := normals[float32](random, n*Lanes)
	Scale(deviation, cells)
	return AsLines(cells)
}

func TestLayerNorm(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for n := 1; n < 20; n++ {
			x, gain, shift := normalLines(random, n, 3), normals[float32](random, n), normals[float32](random, n)
			got := make([]Line, n+1)
			LayerNorm(got, x, gain, shift, 0.01)
			for l := range Lanes {
				var mean, square float64
				for i := range x {
					mean += float64(x[i][l]) / float64(n)
					square += math.Pow(float64(x[i][l]), 2) / float64(n)
				}
				for i := range x {
					standard := (float64(x[i][l]) - mean) / math.Sqrt(square-mean*mean+0.01)
					near(t, "a feature", got[i][l], standard*float64(gain[i])+float64(shift[i]), 1e-5)
				}
				near(t, "the line beyond", got[n][l], 0, 0)
			}
		}
	})
}

func TestActivations(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for n := 1; n < 12; n++ {
			x := normalLines(random, n, float32(n))
			copy(x[0][:], []float32{0, 1e-20, 1e4, -1e4, 1e12, -1e12})
			gelu, swish := slices.Clone(x), slices.Clone(x)
			GELU(gelu)
			Swish(swish, 1.6, 0.07)
			for i, value := range Flat(x) {
				v := float64(value)
				tolerance := 2e-6 + 3e-7*math.Abs(v)
				near(t, "GELU", Flat(gelu)[i], v*(1+math.Erf(v/math.Sqrt2))/2, tolerance)
				near(t, "Swish", Flat(swish)[i], v/(1+math.Exp(-1.6*v-0.07*v*v*v)), tolerance)
			}
		}
	})
}

func TestSoftmax(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		hidden := AsLines(slices.Repeat([]float32{-infinity}, Lanes))
		for n := 1; n < 20; n++ {
			x := normalLines(random, n, float32(n*n)/2)
			got, masked := slices.Clone(x), slices.Concat(hidden, x, hidden)
			var shares, maskedShares Line
			Softmax(got, &shares)
			Softmax(masked, &maskedShares)
			if shares != maskedShares || !slices.Equal(masked, slices.Concat([]Line{{}}, got, []Line{{}})) {
				t.Fatal("scores of −Inf changed the rest, or were given weight")
			}
			for i := range x {
				for l := range Lanes {
					var odds float64
					for j := range x {
						odds += math.Exp2(float64(x[j][l]) - float64(x[i][l]))
					}
					near(t, "a weight", got[i][l]*shares[l], 1/odds, 1e-6)
				}
			}
		}
	})
}

func TestTokensGoInAndOutOfBlocks(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for range 30 {
			from, n, height := random.IntN(20), 1+random.IntN(50), 1+random.IntN(40)
			var blocks Blocks[float32]
			blocks.Reset(BlocksFor(from+n), height+2)
			x, rows := blocks.Features(1, 1+height), normals[float32](random, n*height)
			x.SetTokens(from, from+n, rows, height)
			back, columns := make([]float32, len(rows)), make([]float32, len(rows))
			x.Tokens(from, from+n, back, height)
			x.Columns(from, from+n, columns, n)
			for at, want := range rows {
				token, feature := at/height, at%height
				inBlock := blocks.Block((from + token) / Lanes)[1+feature][(from+token)%Lanes]
				if inBlock != want || back[at] != want || columns[feature*n+token] != want {
					t.Fatalf("feature %d of token %d is lost", feature, token)
				}
			}
		}
	})
}
