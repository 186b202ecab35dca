package feature

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset/photo"
)

// textbook gives each space's channels, scaled to [0, 1), from 8-bit sRGB.
var textbook = [colourSpaces]func(r, g, b float64) [3]float64{
	rgbSpace: func(r, g, b float64) [3]float64 { return [3]float64{r / 256, g / 256, b / 256} },
	hsvSpace: func(r, g, b float64) [3]float64 {
		high := max(r, g, b)
		chroma := high - min(r, g, b)
		if chroma == 0 {
			return [3]float64{0, 0, high / 256}
		}
		sixths := (r-g)/chroma + 4
		switch high {
		case r:
			sixths = math.Mod((g-b)/chroma+6, 6)
		case g:
			sixths = (b-r)/chroma + 2
		}
		return [3]float64{sixths / 6, chroma / high, high / 256}
	},
	labSpace: func(r, g, b float64) [3]float64 {
		linear := func(v float64) float64 {
			if v /= 255; v <= 0.04045 {
				return v / 12.92
			}
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		f := func(x float64) float64 {
			if x > 0.008856 {
				return math.Cbrt(x)
			}
			return 7.787*x + 16.0/116
		}
		r, g, b = linear(r), linear(g), linear(b)
		fx := f((0.4124564*r + 0.3575761*g + 0.1804375*b) / 0.95047)
		fy := f(0.2126729*r + 0.7151522*g + 0.0721750*b)
		fz := f((0.0193339*r + 0.1191920*g + 0.9503041*b) / 1.08883)
		return [3]float64{(116*fy - 16) / 100, (500*(fx-fy) - labLowA) / labSpanA, (200*(fy-fz) - labLowB) / labSpanB}
	},
}

func TestColourSpacesMatchTheirFormulas(t *testing.T) {
	// Every fifth value of each channel, 0 and 255 among them.
	cube := painted(
		52*52,
		52,
		func(x, y int) [3]uint8 { return [3]uint8{uint8(x / 52 * 5), uint8(x % 52 * 5), uint8(y * 5)} },
	)
	for space, slack := range [colourSpaces]float64{labSpace: 0.15} { // Lab's tables round.
		levels := (&workspace{photo: *cube}).inSpace(space)
		for i := range cube.Planes[0] {
			r, g, b := cube.Planes[0][i], cube.Planes[1][i], cube.Planes[2][i]
			for c, share := range textbook[space](float64(r), float64(g), float64(b)) {
				want := min(max(share*colourLevels+1e-9, 0), colourLevels-0.5)
				if got := float64(levels.Planes[c][i]); want < got-slack || want >= got+1+slack {
					t.Fatalf(
						"%s channel %d of (%d, %d, %d) is level %v, want %.3f",
						spaces[space].name,
						c,
						r,
						g,
						b,
						got,
						want,
					)
				}
			}
		}
	}
}

func naiveHistogram(p *photo.Photo, space, side, strips int) []float64 {
	want := make([]float64, strips*side*side*side)
	for i := range p.Planes[0] {
		bin := i / p.Width * strips / p.Height
		channels := textbook[space](float64(p.Planes[0][i]), float64(p.Planes[1][i]), float64(p.Planes[2][i]))
		for _, share := range channels {
			bin = bin*side + min(max(int(share*float64(side)+1e-9), 0), side-1)
		}
		want[bin] += 1 / float64(p.Width*p.Height)
	}
	return want
}

func TestHistogramsMatchNaiveOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyPhoto(t)
		for _, space := range []int{rgbSpace, hsvSpace} {
			name := spaces[space].name
			whole := distance(rowOf(extractorOf(name), p), naiveHistogram(p, space, 16, 1))
			banded := distance(rowOf(extractorOf(name+"3"), p), naiveHistogram(p, space, 12, 3))
			if whole > 1e-5 || banded > 1e-5 {
				t.Fatalf("%s is off by %g, and in bands by %g", name, whole, banded)
			}
		}
	})
	p := blotches(120, 90, 1)
	if off := distance(rowOf(extractorOf("lab3"), p), naiveHistogram(p, labSpace, 12, 3)); off > 0.02 {
		t.Errorf("lab3 is off by %g", off)
	}
}
