package tagger

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/neighbour"
	"egsh/engine/work/cache"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plane is a space of given points. Every batch is the origin.
type plane struct{ points *linalg.Matrix }

func (plane) Key() cache.Key { return "" }

func (p plane) Place(ctx context.Context, _ dataset.Batch) (neighbour.Queries, error) {
	source, err := neighbour.Among(ctx, "", neighbour.PointsOf(linalg.NewMatrix(1, p.points.Cols)),
		neighbour.PointsOf(p.points))
	return neighbour.Queries{Source: source}, err
}

func (p plane) PlaceReferences(ctx context.Context, which []int, _ bool) (neighbour.Queries, error) {
	source, err := neighbour.Among(ctx, "", neighbour.PointsOf(p.points.Pick(which)), neighbour.PointsOf(p.points))
	excluded := dataset.Pick(neighbour.Themselves(slices.Max(which)+1), which)
	return neighbour.Queries{Source: source, Excluded: excluded}, err
}

func (plane) Words(context.Context) (*linalg.Matrix, error) { return nil, nil }

func (plane) Records() []cache.Key { return nil }

// line has images at distances ½, 2, 4½, 8 and 12½ from the query.
var line = Input{
	Space: plane{linalg.Wrap(5, 1, []float32{1, 2, 3, 4, 5})}, Words: 4,
	Tags: [][]int32{{0, 1}, {1, 2}, {3}, {1, 2}, {3}},
}

func score(t *testing.T, in Input, name string, given setting.Values, q Query) *linalg.Matrix {
	m := must(Builtins.Find(name))
	return must(must(Fit(t.Context(), m, in, must(m.Settings.Parse(given)))).Score(t.Context(), q))
}

func TestWorkedExamples(t *testing.T) {
	// With m=1 the first three images vote, at a mean distance of 7/3.
	a, b, c := math.Exp(-2*0.5*3/7), math.Exp(-2*2.0*3/7), math.Exp(-2*4.5*3/7)
	total := 2*a + 2*b + c
	for _, test := range []struct {
		name     string
		settings setting.Values
		want     []float64
	}{
		{"vote", setting.Values{"k": "3"}, []float64{1, 2, 1, 1}},
		{"tagrel", setting.Values{"k": "3"}, []float64{1 - 3./5, 2 - 9./5, 1 - 6./5, 1 - 6./5}},
		{
			"2pknn", setting.Values{"m": "1", "w": "2", "norm": "none"},
			[]float64{a / total, (a + b) / total, b / total, c / total},
		},
	} {
		got := linalg.Convert[float64](score(t, line, test.name, test.settings, Query{})).Data
		if !floats.EqualApprox(got, test.want, 1e-5) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
	// The nearest image's tags, commonest first; then 2, which goes with them, before 3.
	if got := metric.Top(score(t, line, "jec", nil, Query{}).Data, 4); !slices.Equal(got, []int32{1, 0, 2, 3}) {
		t.Errorf("jec ranks %v", got)
	}
}

// clusters has tags that only the first of three coordinates tells apart.
func clusters() Input {
	random := rand.New(rand.NewPCG(3, 4))
	points := linalg.NewMatrix(120, 3)
	in := Input{Space: plane{points}, Words: 5}
	for i := range points.Rows {
		kind := int32(random.IntN(4))
		copy(points.Row(i), []float32{
			float32(kind) + 0.3*float32(random.NormFloat64()), float32(random.NormFloat64()),
			float32(random.NormFloat64()),
		})
		in.Tags = append(in.Tags, []int32{kind, 4}[:1+i%5/4])
	}
	return in
}

func TestNormTrainDividesByALeftOutQuantile(t *testing.T) {
	in := clusters()
	raw := score(t, in, "2pknn", setting.Values{"norm": "none"}, Query{})
	leftOut := linalg.Transpose(score(t, in, "2pknn", setting.Values{"norm": "none"}, in.LeftOut(120)))
	for word, got := range score(t, in, "2pknn", setting.Values{"norm": "train", "quantile": "0.983"}, Query{}).Data {
		if want := raw.Data[word] / slices.Sorted(slices.Values(leftOut.Row(word)))[120-3]; got != want {
			t.Errorf("word %d scores %v, want %v", word, got, want)
		}
	}
}

func checkGradient(t *testing.T, name string, f objective, x []float64) {
	for i := range x {
		x[i] += 0.3 * math.Sin(float64(i))
	}
	got := make([]float64, len(x))
	f(t.Context(), x, got)
	want := fd.Gradient(nil, func(x []float64) float64 { return f(t.Context(), x, make([]float64, len(x))) }, x,
		&fd.Settings{Formula: fd.Central, Step: 1e-2})
	if size := floats.Norm(want, 2); size < 1e-4 || floats.Distance(got, want, 2) > 0.01*size {
		t.Errorf("%s: gradient %v, and by differences %v", name, got, want)
	}
}

func TestGradients(t *testing.T) {
	in := clusters()
	for _, variant := range []string{"rk", "sd", "ml"} {
		l, x, err := newLikelihood(t.Context(), in, setting.Values{"k": "12", "variant": variant})
		if err != nil {
			t.Fatal(err)
		}
		checkGradient(t, variant, l.at, x)
		l.fitSigmoids(t.Context(), x)
		checkGradient(t, variant+" with sigmoids", l.at, x)
	}
	loss, parts, err := newMargins(t.Context(), in, 4)
	if err != nil {
		t.Fatal(err)
	}
	checkGradient(t, "margins", loss.at, make([]float64, parts))
}

func TestMetricLearningFindsTheCoordinateThatMatters(t *testing.T) {
	in := clusters()
	for name, weights := range map[string][]float32{
		"2pknn": must(learnMargins(t.Context(), in, 4)),
		"tagprop": must(learnTagProp(t.Context(), in,
			setting.Values{"k": "30", "variant": "ml", "sigmoids": "false"}))["theta"].Data,
	} {
		if weights[0] < 3*max(weights[1], weights[2]) {
			t.Errorf("%s learned %v", name, weights)
		}
	}
}
