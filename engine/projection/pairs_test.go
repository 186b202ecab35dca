package projection

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"egsh/engine/feature"
	"egsh/engine/kernel"
)

func TestLeftOutLengths(t *testing.T) {
	d, which := toy(40, 5, 12), []int{1, 7, 8, 39}
	fitted, none := fit(t, d, "kcca", nil), must(Builtins.Find("none"))
	settings := must(none.Settings.Parse(map[string]string{"bandwidth": "2"}))
	plain := must(none.Fit(t.Context(), Input{d, d, must(feature.Plan(nil, d.Features, nil, d)), kernel.Builtins},
		settings))
	k, points := naiveKernel(d, 2), pointsOf(t, must(fitted.ReferencePoints(t.Context(), which, true)))
	before, after := must(LeftOutLengths(t.Context(), plain, which)), must(LeftOutLengths(t.Context(), fitted, which))
	for i, a := range which {
		for j, b := range which {
			if want := math.Sqrt(2 - 2*k.At(a, b)); math.Abs(before.At(i, j)-want) > 1e-3 {
				t.Errorf("under the kernel, %d to %d is %g, want %g", a, b, before.At(i, j), want)
			}
			if want := floats.Distance(points.RawRowView(i), points.RawRowView(j),
				2); math.Abs(after.At(i, j)-want) > 1e-3 {
				t.Errorf("projected, %d to %d is %g, want %g", a, b, after.At(i, j), want)
			}
		}
	}
}
