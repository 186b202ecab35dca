package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/loader/demo"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withStore(ctx context.Context) context.Context {
	return cache.With(ctx, cache.NewStore("", 1<<30, 0))
}

func small(d *dataset.Dataset, projection string) pipeline.Pipeline {
	p := must(pipeline.New(d, projection))
	p.Methods.Taggers.Add(centroid)
	p.Steps[pipeline.Features] = pipeline.Step{Args: []string{"lbp", "rgb"}}
	return p
}

// variants returns a tagger's defaults, and each other value of its choices and switches.
func variants(m tagger.Method) []setting.Values {
	all := []setting.Values{nil}
	for _, spec := range m.Settings {
		for _, choice := range spec.Choices {
			if choice != spec.Default {
				all = append(all, setting.Values{spec.Name: choice})
			}
		}
	}
	return all
}

// taggers returns the built-in taggers that learn from tags, and one that has only what every tagger must.
func taggers() []tagger.Method {
	learners := slices.DeleteFunc(tagger.Builtins.All(), func(m tagger.Method) bool {
		return m.Can.Has(tagger.NameUnseenWords)
	})
	return append(learners, centroid)
}

// projectionsFor returns the projections that a tagger can be built on: any one, if it needs none.
func projectionsFor(m tagger.Method) []string {
	switch {
	case m.Needs.Any(tagger.NeedsCoordinates):
		return []string{"kcca", "cca"}
	case m.Needs.Projection():
		return pipeline.Builtins().Projections.Names()
	}
	return []string{"kcca"}
}

// TestConformance holds every tagger to the rules that follow from what it declares.
func TestConformance(t *testing.T) {
	d, ctx := demo.Dataset(200, 1), withStore(t.Context())
	for _, m := range taggers() {
		for _, projection := range projectionsFor(m) {
			for _, s := range variants(m) {
				t.Run(fmt.Sprint(m.Name, "/", projection, "/", s), func(t *testing.T) {
					conform(ctx, t, small(d, projection).With(pipeline.Tagger, m.Name, s))
				})
			}
		}
	}
}

func conform(ctx context.Context, t *testing.T, p pipeline.Pipeline) {
	d, model := p.Data, must(p.Model(ctx))
	scores := must(model.Score(ctx, tagger.Query{Batch: dataset.Rows(d.Test)}))
	if scores.Rows != len(d.Test) || scores.Cols != len(d.Words) || !finite(scores) {
		t.Fatalf("scores are %d×%d, or not finite", scores.Rows, scores.Cols)
	}
	commonest := linalg.NewMatrix(len(d.Test), len(d.Words))
	for word, count := range dataset.WordCounts(d.TrainTags(), len(d.Words)) {
		for i := range d.Test {
			commonest.Set(i, word, float32(count))
		}
	}
	if got, guess := f1(ctx, d, scores), f1(ctx, d, commonest); got < 2*guess {
		t.Errorf("F1 is %.1f, and guessing the commonest words gives %.1f", got, guess)
	}

	alone := tagger.Query{Batch: dataset.Photos(dataset.Pick(d.Images, d.Test[5:6]))}
	if got := must(model.Score(ctx, alone)); !slices.Equal(got.Data, scores.Row(5)) {
		t.Errorf("a photo alone scores %v, and in its batch %v", got.Data, scores.Row(5))
	}

	leftOut := must(model.Score(ctx, model.Input.LeftOut(len(d.Train))))
	if got, unseen := f1(ctx, d.HoldOut(d.Train), leftOut), f1(ctx, d, scores); !finite(leftOut) || got > unseen+15 {
		t.Errorf("left-out images get F1 %.1f, and unseen ones %.1f", got, unseen)
	}

	if _, explains := model.Model().(tagger.Explainer); model.Method.Can.Has(tagger.Explain) != explains {
		t.Fatalf("its model is an Explainer: %v; it declares otherwise", explains)
	} else if explains {
		checkExplanations(ctx, t, model, alone, int(metric.Top(scores.Row(5), 1)[0]))
	}
}

func checkExplanations(ctx context.Context, t *testing.T, model *pipeline.Model, photo tagger.Query, best int) {
	d, reasons := model.Input.Data, must(model.Explain(ctx, photo, best))
	if len(reasons) == 0 || slices.ContainsFunc(reasons,
		func(r tagger.Reason) bool { return r.Amount < 0 || int(r.Index) >= len(d.Train) }) {
		t.Errorf("the best word's reasons are %v", reasons)
	}
	for _, word := range d.Tags[d.Train[7]] {
		for _, r := range must(model.Explain(ctx, tagger.Query{LeftOut: []int{7}}, int(word))) {
			if r.Index == 7 {
				t.Error("a training image is its own neighbour")
			}
		}
	}
}

func finite(m *linalg.Matrix) bool {
	return !slices.ContainsFunc(m.Data, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) })
}

func f1(ctx context.Context, d *dataset.Dataset, scores *linalg.Matrix) float64 {
	prediction := metric.Scored(dataset.Pick(d.Images, d.Test), d.Words, scores)
	return must(must(metric.Builtins.Find("F1")).
		Compute(ctx, metric.NewOutcome(d, prediction, metric.Choice{N: 5}).Count()))
}

func testScores(ctx context.Context, p pipeline.Pipeline) []float32 {
	return must(p.Tally(ctx, pipeline.Protocol{Split: "test", Choice: metric.Choice{N: 5}}, 0)).Scores.Data
}

func TestScoresDependOnNeitherCoresNorTestLabels(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	d := demo.Dataset(300, 2)
	relabelled := *d
	relabelled.Tags = slices.Clone(d.Tags)
	for _, row := range d.Test {
		relabelled.Tags[row] = []int32{0}
	}
	one, many := withStore(t.Context()), withStore(t.Context())
	for _, m := range taggers() {
		for _, projection := range projectionsFor(m) {
			p := small(d, projection).With(pipeline.Tagger, m.Name, nil)
			runtime.GOMAXPROCS(1)
			want := testScores(one, p)
			runtime.GOMAXPROCS(5)
			if !slices.Equal(testScores(many, p.On(&relabelled)), want) {
				t.Errorf("%s on %s gives other scores", m.Name, projection)
			}
		}
	}
}

func TestDegenerateDataGivesSoundScores(t *testing.T) {
	// Ten copies of one scene, untagged images, and more neighbours asked for than exist.
	d := *demo.Dataset(25, 1)
	d.Images, d.Tags = slices.Clone(d.Images), slices.Clone(d.Tags)
	for i := range 10 {
		d.Images[i], d.Tags[19-i/3] = d.Images[d.Test[0]], nil
	}
	ctx := withStore(t.Context())
	for _, m := range taggers() {
		for _, projection := range projectionsFor(m) {
			for _, s := range variants(m) {
				p := small(&d, projection).With(pipeline.Tagger, m.Name, s).
					With(pipeline.Graph, "graph", setting.Values{"alpha": "1e-9", "k": "50", "word_k": "99"})
				if scores := testScores(ctx, p); !finite(linalg.Vector(scores)) ||
					slices.Max(scores) == slices.Min(scores) {
					t.Errorf("%s %v on %s gives %v", m.Name, s, projection, scores)
				}
			}
		}
	}
}

// countdown is cancelled once it has been asked about so many times.
type countdown struct {
	context.Context
	left *atomic.Int64
}

func (c countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestInterruptionLeavesNothingWrongInTheCache(t *testing.T) {
	d := demo.Dataset(60, 1)
	for _, projection := range pipeline.Builtins().Projections.Names() {
		p := small(d, projection)
		want, ctx := testScores(withStore(t.Context()), p), withStore(t.Context())
		for checks := int64(0); ; checks += 1 + checks/20 {
			var left atomic.Int64
			left.Store(checks)
			tally, err := p.Tally(countdown{ctx, &left},
				pipeline.Protocol{Split: "test", Choice: metric.Choice{N: 5}}, 0)
			if err == nil {
				if !slices.Equal(tally.Scores.Data, want) {
					t.Errorf("%s: scores differ after interruptions", projection)
				}
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
	}
}

func TestAddedPhotosBringNewWordsWithNoRefit(t *testing.T) {
	d := demo.Dataset(100, 1)
	more := *d
	more.Words = append(slices.Clone(d.Words), "unicorn")
	more.Images = append(slices.Clone(d.Images), d.Images[d.Test[0]])
	more.Tags = append(slices.Clone(d.Tags), []int32{int32(len(d.Words))})
	more.Train, more.Additions = append(slices.Clone(d.Train), len(d.Images)), []int{len(d.Images)}
	for _, projection := range pipeline.Builtins().Projections.Names() {
		ctx := withStore(t.Context())
		p := small(d, projection).With(pipeline.Tagger, "vote", setting.Values{"k": "1"})
		if before, err := p.Coordinates(ctx); err == nil {
			if after := must(p.On(&more).Coordinates(ctx)); &after.Correlations[0] != &before.Correlations[0] {
				t.Errorf("%s was fitted again", projection)
			}
			refitted := must(p.On(&more).With(pipeline.Projection, projection, setting.Values{"additions": "1"}).
				Coordinates(ctx))
			if slices.Equal(refitted.Correlations, before.Correlations) {
				t.Errorf("%s ignores a photo that was added before its fit", projection)
			}
		}
		scores := testScores(ctx, p.On(&more))
		if scores[len(d.Words)] != 1 {
			t.Errorf("%s: the added photo's twin scores %v for the new word", projection, scores[len(d.Words)])
		}
	}
}
