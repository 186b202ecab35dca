package meaning

import (
	"math"
	"slices"
	"testing"

	"egsh/engine/linalg"
)

// atAngles returns unit vectors in a plane, so that the cosine of two is that of the gap between their degrees.
func atAngles(degrees ...float64) *linalg.Matrix {
	m := linalg.NewMatrix(len(degrees), 2)
	for i, angle := range degrees {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		copy(m.Row(i), []float32{float32(cos), float32(sin)})
	}
	return m
}

func TestNearest(t *testing.T) {
	known := atAngles(40, 10, 90, 15)
	for least, want := range map[float32][]int{0: {1, 3}, 0.97: {1}, 1: {1}} {
		var got []int
		for _, match := range Nearest(t.Context(), known, atAngles(0).Row(0), least) {
			got = append(got, match.Word)
		}
		if !slices.Equal(got, want) {
			t.Errorf("at %g: got %v, want %v", least, got, want)
		}
	}
}

func TestAliases(t *testing.T) {
	together := slices.Repeat([][]int32{{0, 1}}, 9)
	for name, c := range map[string]struct {
		words   []string
		degrees []float64
		tags    [][]int32
		want    []string
	}{
		"the commonest leads": {[]string{"auto", "car"}, []float64{0, 20}, [][]int32{{1}}, []string{"car", "auto"}},
		"meaning falls short": {[]string{"sea", "ocean"}, []float64{0, 37}, [][]int32{{0}, {1}}, nil},
		"photos make it up":   {[]string{"sea", "ocean"}, []float64{0, 37}, together, []string{"sea", "ocean"}},
		"photos alone do not": {[]string{"sky", "clouds"}, []float64{0, 50}, together, nil},
		"a plural":            {[]string{"puppy", "puppies"}, []float64{0, 43}, nil, []string{"puppy", "puppies"}},
		"spelling alone":      {[]string{"new", "news"}, []float64{0, 60}, nil, nil},
		"numbers differ":      {[]string{"2007", "2008"}, []float64{0, 5}, together, nil},
		"no chain":            {[]string{"dog", "pet", "cat"}, []float64{0, 25, 50}, nil, []string{"dog", "pet"}},
		"a plural admits more": {
			[]string{"cars", "car", "auto"}, []float64{0, 25, 50}, nil, []string{"cars", "car", "cars", "auto"},
		},
	} {
		var got []string
		for _, a := range Aliases(t.Context(), c.words, atAngles(c.degrees...), c.tags, Alike) {
			got = append(got, c.words[a.Of], c.words[a.Word])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
