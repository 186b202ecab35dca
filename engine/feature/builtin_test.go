package feature

import (
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

func flat(width, height int, value uint8) *photo.Photo {
	return painted(width, height, func(_, _ int) [3]uint8 { return [3]uint8{value, value, value} })
}

// checkRows checks what every row of a built-in view promises.
func checkRows(t *testing.T, set *Set, matrices []*linalg.Matrix) {
	t.Helper()
	for v, m := range matrices {
		name := set.Views[v].Name
		for i := range m.Rows {
			row := m.Row(i)
			total := simd.Sum(row)
			switch {
			case name == "fisher":
				total = float64(simd.Dot(row, row))
				if total == 0 &&
					strings.HasSuffix(t.Name(), "one_pixel") { // A photo may then be the mixture's very mean.
					continue
				}
			case name == "regions":
				total = 0
				for region := range slices.Chunk(row, RegionWidth) {
					total += float64(region[0])
				}
			case slices.Min(row) < 0:
				t.Errorf("%s of photo %d has a negative value", name, i)
			}
			if slices.ContainsFunc(row, notFinite) || math.Abs(total-1) > 1e-4 {
				t.Errorf("%s of photo %d is not finite, or totals %v", name, i, total)
			}
		}
	}
}

func TestEveryBuiltinOnAwkwardPhotos(t *testing.T) {
	awkward := []*photo.Photo{
		blotches(1, 1, 1), blotches(1000, 2, 2), blotches(2, 1000, 3), blotches(17, 23, 4), blotches(3, 3, 5),
		flat(40, 30, 0), flat(30, 40, 255), blotches(80, 60, 6),
	}
	for name, d := range map[string]*dataset.Dataset{
		"learned from corners":   saved(t, blotches(60, 50, 0), flat(9, 9, 7)),
		"learned from one pixel": saved(t, flat(1, 1, 9), flat(9, 9, 7)),
	} {
		t.Run(name, func(t *testing.T) {
			set := planned(Classic(), d, nil)
			checkRows(t, set, must(set.Describe(t.Context(), saved(t, awkward...).Images)))
		})
	}
}

func TestRowsAreTheSameHoweverTheyAreComputed(t *testing.T) {
	d, dir := sampleDataset(t, 6), t.TempDir()
	set := planned(Classic(), d, nil)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	want := must(set.All(withStore(t, dir)))
	checkRows(t, set, want)

	runtime.GOMAXPROCS(1)
	for v, m := range Classic() {
		if alone := must(planned([]Method{m}, d, nil).All(t.Context())); !sameMatrices(alone, want[v:v+1]) {
			t.Errorf("%s differs when extracted alone, on one core", m.Name)
		}
	}

	for _, image := range d.Images[:5] {
		os.Remove(image.Path)
	}
	for v, m := range must(set.Describe(withStore(t, dir), d.Images[5:])) {
		if !slices.Equal(m.Row(0), want[v].Row(5)) {
			t.Errorf("%s differs for one photo, described without the training photos", set.Views[v].Name)
		}
	}
}

func TestKeysCoverWhatTheValuesDependOn(t *testing.T) {
	d := sampleDataset(t, 41)
	changed := func(edit func(*dataset.Dataset)) *dataset.Dataset {
		c := *d
		c.Images = slices.Clone(d.Images)
		edit(&c)
		return &c
	}
	methods := builtins("rgb", "sift")
	base := planned(methods, d, nil)
	for _, c := range []struct {
		name      string
		set       *Set
		rgb, sift bool // whether the key changes
	}{
		{"tags", planned(methods, changed(func(c *dataset.Dataset) { c.Tags = [][]int32{{1}} }), nil), false, false},
		{"an early fold", planned(methods, must(d.Fold(4, 1)), nil), false, false},
		{"a late fold", planned(methods, must(d.Fold(9, 1)), nil), false, true},
		{"seed", planned(methods, d, map[string]string{"seed": "2"}), false, true},
		{"size", planned(methods, d, map[string]string{"size": "40"}), true, true},
		{"a photo", planned(methods, changed(func(c *dataset.Dataset) { c.Images[40].Hash = "other" }), nil),
			true, true},
	} {
		rgb, sift := c.set.Views[0] != base.Views[0], c.set.Views[1] != base.Views[1]
		if rgb != c.rgb || sift != c.sift || (c.set.Key != base.Key) != sift {
			t.Errorf("with %s changed: rgb's key changed %v, sift's %v", c.name, rgb, sift)
		}
	}
}

func TestCodebooksNeverReadTestPhotos(t *testing.T) {
	d := sampleDataset(t, 3)
	os.Remove(d.Images[d.Test[0]].Path)
	ctx, set := withStore(t, ""), planned(builtins("hue", "hue3", "harris_hue"), d, nil)
	if err := set.Prepare(ctx); err != nil || len(set.Extracted(ctx)) != 4 {
		t.Errorf("kept %d matrices of two codebooks, with error %v", len(set.Extracted(ctx)), err)
	}
}

func TestBandsSeeLayout(t *testing.T) {
	// Red stripes across the top third, and blue stripes down the rest.
	upright := func(x, y int) [3]uint8 {
		if y < 32 {
			return [3]uint8{uint8(100 + y/4%2*150), 0, 0}
		}
		return [3]uint8{0, 0, uint8(100 + x/4%2*150)}
	}
	inverted := func(x, y int) [3]uint8 { return upright(x, 95-y) }
	set := planned(
		builtins("hue", "hue3", "rgb", "rgb3"),
		saved(t, painted(64, 96, upright), painted(64, 96, inverted)),
		nil,
	)
	for v, m := range must(set.All(t.Context())) {
		name := set.Views[v].Name
		apart := distance(m.Row(0), linalg.Convert[float64](m).Row(1))
		if strings.HasSuffix(name, "3") != (apart > 0.8) {
			t.Errorf("%s puts a photo %.2f from itself upside down", name, apart)
		}
	}
}

func TestGroupsAndSettingsAreSound(t *testing.T) {
	if all := builtins(Groups["all"]...); len(all) != 15 {
		t.Errorf("all has %d features", len(all))
	}
	if got := Specs(
		builtins("rgb", "sift", "lbp", "hue"),
	).Names(); !slices.Equal(
		got,
		[]string{"size", "seed", "radius"},
	) {
		t.Errorf("settings %v", got)
	}
}

func TestRegionsFollowColour(t *testing.T) {
	// A red square, off every tile's edge, on green.
	p := painted(96, 96, func(x, y int) [3]uint8 {
		if x >= 9 && x < 39 && y >= 3 && y < 27 {
			return [3]uint8{220, 20, 20}
		}
		return [3]uint8{20, 160, 20}
	})
	regions := slices.Collect(slices.Chunk(rowOf(extractorOf("regions"), p), RegionWidth))
	if !slices.IsSortedFunc(regions, func(a, b []float32) int { return int(1e4 * (b[0] - a[0])) }) {
		t.Error("regions are not in order of area")
	}
	red := regions[slices.IndexFunc(regions, func(r []float32) bool { return r[regionColour+1] > 0 })]
	got := []float32{red[0], red[regionColour], red[regionCentre], red[regionCentre+1], red[regionExtent]}
	if want := []float64{
		30.0 * 24 / 96 / 96,
		260.0 / 3 / 255,
		24.0 / 96,
		15.0 / 96,
		math.Sqrt(99.0/12) / 32,
	}; distance(
		got,
		want,
	) > 1e-3 {
		t.Errorf("the red region has area, grey, centre and width %v, want %v", got, want)
	}

	if row := rowOf(
		extractorOf("regions"),
		flat(1, 1, 50),
	); row[0] != 1 ||
		slices.ContainsFunc(row[RegionWidth:], func(x float32) bool { return x != 0 }) {
		t.Errorf("one pixel has the regions %v", row)
	}
}

func TestLearnedFeaturesTellTexturesApart(t *testing.T) {
	// Even photos are red with lines across, and odd ones blue with lines down.
	photos := make([]*photo.Photo, 12)
	for i := range photos {
		noise := blotches(60, 60, uint64(i)).Planes[0]
		photos[i] = painted(60, 60, func(x, y int) [3]uint8 {
			if i%2 == 0 {
				return [3]uint8{uint8(60+(y+i)/3%2*120) + noise[y*60+x]/8, 20, 20}
			}
			return [3]uint8{20, 20, uint8(60+(x+i)/3%2*120) + noise[y*60+x]/8}
		})
	}
	set := planned(
		builtins("gist", "sift", "sift3", "hue", "harris_sift", "harris_hue", "fisher"),
		saved(t, photos...),
		nil,
	)
	for v, m := range must(set.All(t.Context())) {
		var apart [2]float64
		for i := range 10 {
			apart[i%2] += distance(m.Row(11), linalg.Convert[float64](m).Row(i))
		}
		if apart[1] >= apart[0] {
			t.Errorf(
				"%s puts the test photo %.2f from its own kind, and %.2f from the other",
				set.Views[v].Name,
				apart[1],
				apart[0],
			)
		}
	}
}
