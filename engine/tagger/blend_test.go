package tagger

import (
	"math"
	"testing"
)

func TestGeometricMean(t *testing.T) {
	for _, weight := range []float64{0.1, 0.25, 0.5, 0.75, 1} {
		for _, b := range []float64{0, 1e-30, 0.2} {
			want := math.Pow(0.03, 1-weight) * math.Pow(b, weight)
			if got := geometricMean(0.03, b, weight); math.Abs(got-want) > 1e-12*want {
				t.Errorf("of 0.03 and %v at weight %v: got %v, want %v", b, weight, got, want)
			}
		}
	}
}
