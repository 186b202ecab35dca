package patch

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
)

func painted(width, height int, colour func(x, y int) [3]uint8) *photo.Photo {
	p := photo.New(width, height)
	for i := range width * height {
		for c, value := range colour(i%width, i/width) {
			p.Planes[c][i] = value
		}
	}
	return p
}

// forAnyPatch checks a descriptor against its definition on noise, reusing one pyramid.
func forAnyPatch(t *testing.T, fill func(*Pyramid, *linalg.Matrix, []Patch), naive func(l *level, at Patch) []float64) {
	var p Pyramid
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		p.Reset(
			painted(
				rapid.IntRange(1, 50).Draw(t, "width"),
				rapid.IntRange(1, 50).Draw(t, "height"),
				func(_, _ int) [3]uint8 {
					return [3]uint8{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32())}
				},
			),
			Usual,
		)
		patches := make([]Patch, 4)
		for i := range patches {
			level := random.IntN(p.count)
			patches[i] = Patch{
				level,
				random.IntN(p.levels[level].width),
				random.IntN(min(p.levels[level].height, 3+i*20)),
			}
		}
		got := linalg.NewMatrix(len(patches), len(naive(&p.levels[0], Patch{})))
		fill(&p, got, patches)
		for i, at := range patches {
			for j, want := range naive(&p.levels[at.Level], at) {
				if !(math.Abs(float64(got.At(i, j))-want) < 1e-3) {
					t.Fatalf("value %d of %v is %v, want %v", j, at, got.At(i, j), want)
				}
			}
		}
	})
}

func (l *level) at(channel, x, y int) float64 {
	return float64(l.channels[channel].At(clamp(y, l.height), clamp(x, l.width)))
}

func TestSIFTMatchesItsDefinition(t *testing.T) {
	forAnyPatch(t, (*Pyramid).SIFT, func(l *level, at Patch) []float64 {
		want, total := make([]float64, 128), 1.0
		for cell := range 16 {
			cx, cy := clamp(at.X-5+cell%4*3, l.width), clamp(at.Y-5+cell/4*3, l.height)
			for i := range 25 {
				u, v := i%5-2, i/5-2
				x, y := clamp(cx+u, l.width), clamp(cy+v, l.height)
				dx, dy := l.at(0, x+1, y)-l.at(0, x-1, y), l.at(0, x, y+1)-l.at(0, x, y-1)
				weighted := math.Hypot(dx, dy) * float64((3-max(u, -u))*(3-max(v, -v))) / 81
				// By the law of sines, the gradient is a sum of the two directions beside it.
				bin, past := math.Modf(math.Atan2(dy, dx)*4/math.Pi + 8)
				for side, angle := range []float64{1 - past, past} {
					part := weighted * math.Sin(angle*math.Pi/4) * math.Sqrt2
					want[cell*8+(int(bin)+side)%8] += part
					total += part
				}
			}
		}
		for i := range want {
			want[i] = math.Sqrt(want[i] / total)
		}
		return want
	})
}

func TestColourMatchesItsDefinition(t *testing.T) {
	forAnyPatch(t, (*Pyramid).Colour, func(l *level, at Patch) (want []float64) {
		for cell := range 16 {
			left := 3 * clamp(int(math.Round(float64(at.X)/3))-2+cell%4, (l.width+2)/3)
			top := 3 * clamp(int(math.Round(float64(at.Y)/3))-2+cell/4, (l.height+2)/3)
			var values [6]float64
			for c := range 3 {
				var mean, variance float64
				for i := range 9 {
					mean += l.at(c, left+i%3, top+i/3) / 9
				}
				for i := range 9 {
					variance += math.Pow(l.at(c, left+i%3, top+i/3)-mean, 2) / 9
				}
				if c > 0 {
					mean /= math.Sqrt(math.Abs(mean) + 0.01)
				}
				values[c], values[3+c] = mean, math.Pow(variance, 0.25)
			}
			want = append(want, values[:]...)
		}
		return want
	})
}

func TestHueOfAPlainColour(t *testing.T) {
	var p Pyramid
	rapid.Check(t, func(t *rapid.T) {
		colour := [3]uint8(rapid.SliceOfN(rapid.Uint8(), 3, 3).Draw(t, "colour"))
		p.Reset(painted(30, 30, func(_, _ int) [3]uint8 { return colour }), Usual)
		got := linalg.NewMatrix(1, HueWidth)
		p.Hue(got, []Patch{{1, 9, 9}})

		r, g, b := float64(colour[0])/255, float64(colour[1])/255, float64(colour[2])/255
		o1, o2 := (r-g)/math.Sqrt(2), (r+g-2*b)/math.Sqrt(6)
		saturation := math.Hypot(o1, o2) / (0.1 + 0.9*(r+g+b)/3)
		var sum float64
		for bin, x := range got.Data {
			sum += float64(x * x)
			if off := math.Remainder(
				float64(bin)*10+5-math.Atan2(o1, o2)*180/math.Pi,
				360,
			); x > 0 &&
				math.Abs(off) > 5.5 {
				t.Fatalf("bin %d is %.1f° from the hue", bin, off)
			}
		}
		if math.Abs(sum-saturation) > 1e-4 {
			t.Fatalf("saturation %v, want %v", sum, saturation)
		}
	})
}

func TestGridCoversEveryLevel(t *testing.T) {
	var p Pyramid
	p.Reset(photo.New(192, 128), Usual)
	grid, half := p.Grid(nil), p.Chequer(nil)
	// The levels are 192×128, 136×91, 96×64 and 68×45.
	if want := 61*39 + 42*27 + 29*18 + 19*12; len(grid) != want || len(half)-want/2 > 2 || len(half) < want/2 {
		t.Errorf("%d patches and %d on the chequer, want %d and half", len(grid), len(half), want)
	}
	if !slices.Contains(half, Patch{0, 9, 9}) || slices.Contains(half, Patch{0, 9, 6}) {
		t.Error("the chequer's rows are not staggered")
	}
	if first, last := p.Band(grid[0], 3), p.Band(grid[len(grid)-1], 3); first != 0 || last != 2 {
		t.Errorf("the grid runs from band %d to %d", first, last)
	}
}

func grey(value float64) [3]uint8 { return [3]uint8{uint8(value), uint8(value), uint8(value)} }

func TestCornersOfASquare(t *testing.T) {
	var p Pyramid
	p.Reset(painted(96, 96, func(x, y int) [3]uint8 {
		if min(x, y) >= 24 && max(x, y) < 72 {
			return grey(200)
		}
		return grey(40)
	}), Usual)
	found := map[[2]bool]bool{}
	for _, at := range p.Corners(nil) {
		scale := 96 / float64(p.levels[at.Level].width)
		x, y := (float64(at.X)+0.5)*scale-48, (float64(at.Y)+0.5)*scale-48
		if math.Hypot(math.Abs(x)-24, math.Abs(y)-24) > 3*scale {
			t.Errorf("%v is not at a corner", at)
		}
		found[[2]bool{x > 0, y > 0}] = true
	}
	if len(found) != 4 {
		t.Errorf("found %d of the corners", len(found))
	}
}

func TestLargerBlobsGetCoarserLevels(t *testing.T) {
	var p Pyramid
	for want, sigma := range []float64{1.1, 1.6, 2.3, 3.3} {
		p.Reset(painted(81, 81, func(x, y int) [3]uint8 { // Every level has a middle pixel.
			return grey(250 * math.Exp(-float64((x-40)*(x-40)+(y-40)*(y-40))/(2*sigma*sigma)))
		}), Usual)
		from := 1 + want/2
		if got := p.characteristic(
			Patch{from, p.levels[from].width / 2, p.levels[from].height / 2},
		); got.Level != want {
			t.Errorf("a blob of σ %v is put on level %d, want %d", sigma, got.Level, want)
		}
	}
}
