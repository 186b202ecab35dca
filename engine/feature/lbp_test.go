package feature

import (
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset/photo"
)

// naiveLBP follows section 2 of the EGCap paper, pixel by pixel.
func naiveLBP(p *photo.Photo, radius int) []float64 {
	var uniform []int
	for code := range 256 {
		if bits.OnesCount8(uint8(code)^bits.RotateLeft8(uint8(code), 1)) <= 2 {
			uniform = append(uniform, code)
		}
	}
	ring := [8][2]int{{-1, -1}, {0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}}
	want := make([]float64, 6*59*5)
	for pair, channels := range [][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}} {
		for y := radius; y < p.Height-radius; y++ {
			for x := radius; x < p.Width-radius; x++ {
				code, above, below := 0, 0.0, 0.0
				for bit, step := range ring {
					value := p.Planes[channels[1]][(y+step[1]*radius)*p.Width+x+step[0]*radius]
					if value >= p.Planes[channels[0]][y*p.Width+x] {
						code, above = code|1<<bit, above+float64(value)
					} else {
						below += float64(value)
					}
				}
				level, n := 0, float64(bits.OnesCount(uint(code)))
				for level < 4 && n > 0 && n < 8 && above/n-below/(8-n)+1e-9 >= float64(int(4)<<level) {
					level++
				}
				pattern := slices.Index(uniform, code)
				if pattern < 0 {
					pattern = 58
				}
				want[(pair*59+pattern)*5+level] += 1 / float64(6*(p.Width-2*radius)*(p.Height-2*radius))
			}
		}
	}
	return want
}

func TestLBPMatchesANaiveOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, radius := anyPhoto(t), rapid.IntRange(1, 4).Draw(t, "radius")
		want := naiveLBP(p, radius)
		if min(p.Width, p.Height) <= 2*radius {
			want = slices.Repeat([]float64{1.0 / 1770}, 1770)
		}
		if off := distance(rowOf(lbpExtractor(radius), p), want); off > 1e-5 {
			t.Fatalf("off by %g", off)
		}
	})
}

func TestEachRadiusIsAView(t *testing.T) {
	d := sampleDataset(t, 2)
	several := planned(builtins("lbp", "rgb"), d, map[string]string{"radius": "[1,2,4,2]"})
	var names []string
	for _, view := range several.Views {
		names = append(names, view.Name)
	}
	if !slices.Equal(names, []string{"lbp", "lbp_r2", "lbp_r4", "rgb"}) {
		t.Fatalf("views %v", names)
	}
	if alone := planned(builtins("lbp"), d, map[string]string{"radius": "2"}); alone.Views[0] != several.Views[1] {
		t.Error("one radius's key depends on the other radii")
	}
	if alone := planned(builtins("rgb"), d, nil); alone.Views[0] != several.Views[3] {
		t.Error("rgb's key depends on the radius")
	}
}
