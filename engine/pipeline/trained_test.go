package pipeline_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/tagger/calibrate"
	"egsh/engine/work/cache"
)

// generated returns a dataset whose last fifth is its test split. describe fills in an image's
// features, and returns its tags.
func generated(images, words int, widths []int, describe func(r *rand.Rand, image int, rows [][]float32) []int32,
) *dataset.Dataset {
	random, all := rand.New(rand.NewPCG(1, 2)), dataset.Sequence(images)
	d := &dataset.Dataset{Train: all[:images*4/5], Test: all[images*4/5:]}
	for word := range words {
		d.Words = append(d.Words, fmt.Sprint("w", word))
	}
	for f, width := range widths {
		d.Features = append(d.Features, dataset.Feature{
			Name: fmt.Sprint("f", f), Values: linalg.NewMatrix(images, width),
		})
	}
	for i := range images {
		var rows [][]float32
		for _, f := range d.Features {
			rows = append(rows, f.Values.Row(i))
			for j := range f.Values.Cols {
				f.Values.Set(i, j, float32(random.NormFloat64()))
			}
		}
		d.Images, d.Tags = append(d.Images, dataset.Image{ID: fmt.Sprint(i)}), append(d.Tags, describe(random, i, rows))
	}
	for i, f := range d.Features {
		d.Features[i].Key = cache.MatrixKey(f.Values)
	}
	return d
}

// embedded has eight words, each of which moves some columns of the first feature. Any others are noise.
func embedded(images int, widths ...int) *dataset.Dataset {
	return generated(images, 8, widths, func(r *rand.Rand, _ int, rows [][]float32) (tags []int32) {
		for word := range int32(8) {
			if r.Float64() < 0.1+float64(word)/20 {
				tags = append(tags, word)
				for j := range 4 {
					rows[0][4*int(word)+j] += 1.5
				}
			}
		}
		return tags
	})
}

func tagging(d *dataset.Dataset, name string, s setting.Values) pipeline.Pipeline {
	return must(pipeline.New(d, "kcca")).With(pipeline.Tagger, name, s)
}

func measured(ctx context.Context, p pipeline.Pipeline, name string, choice metric.Choice) float64 {
	tally := must(p.Tally(ctx, pipeline.Protocol{Split: "test", Choice: choice}, 0))
	return must(must(metric.Builtins.Find(name)).Compute(ctx, tally))
}

func commandOf(ctx context.Context, d *dataset.Dataset) string {
	return must(tagging(d, tagger.Auto, nil).Model(ctx)).Model().(tagger.Chooser).Command()
}

func TestAutoAmountsToItsCommand(t *testing.T) {
	for _, images := range []int{4, 60, 300} {
		d := embedded(images, 40, 50)
		command, s := commandOf(withStore(t.Context()), d), setting.Values{}
		for _, word := range strings.Fields(command)[2:] {
			name, text, _ := strings.Cut(word, "=")
			s[name] = text
		}
		spelt := testScores(withStore(t.Context()), tagging(d, strings.Fields(command)[1], s))
		if !slices.Equal(spelt, testScores(withStore(t.Context()), tagging(d, tagger.Auto, nil))) {
			t.Errorf("%s gives other scores than auto", command)
		}
		if weights := s.Floats; images == 300 && weights("weights")[1] > 0.1 {
			t.Errorf("%s gives weight to noise", command)
		}
	}
}

func TestTestTagsChangeNoChoiceAndEachFoldMakesItsOwn(t *testing.T) {
	d, ctx := embedded(100, 40, 50), withStore(t.Context())
	shuffled := *d
	shuffled.Tags = slices.Concat(d.TrainTags(), dataset.Pick(d.Tags, dataset.Shuffled(d.Test, 1)))
	thresholds := func(ctx context.Context, d *dataset.Dataset) []float32 {
		return must(must(tagging(d, tagger.Auto, nil).Model(ctx)).Thresholds(ctx))
	}
	other := withStore(t.Context())
	if commandOf(ctx, d) != commandOf(other, &shuffled) ||
		!slices.Equal(thresholds(ctx, d), thresholds(other, &shuffled)) {
		t.Error("the test tags changed a choice")
	}
	// A fold chooses as if it were all the data, so its own held-out tags have no say either.
	fold := must(d.Fold(0, 1))
	alone := fold.WithRoles(fold.Roles()).WithoutTestTags()
	if in, own := commandOf(ctx, fold), commandOf(other, alone); in != own {
		t.Errorf("a fold chose %s, and its images alone %s", in, own)
	}
}

func TestTablesKeepTheirMagnitude(t *testing.T) {
	d := generated(200, 3, []int{3}, func(r *rand.Rand, _ int, rows [][]float32) []int32 {
		size := r.IntN(3)
		for j, noise := range rows[0] {
			rows[0][j] = (float32(10+10*size) + noise) * float32(math.Pow(100, float64(j)))
		}
		return []int32{int32(size)}
	})
	ctx := withStore(t.Context())
	for _, p := range []pipeline.Pipeline{
		must(pipeline.New(d, "kcca")), must(pipeline.New(d, "cca")), must(pipeline.New(d, "none")),
		tagging(d, "ridge", nil), tagging(d, tagger.Auto, nil),
	} {
		if got := measured(ctx, p, "iP", metric.Choice{N: 1}); got < 99 {
			t.Errorf("%v tells %.0f%% of sizes", p.Steps, got)
		}
	}
}

func TestUnknownTagsAreNotLearnedAsAbsent(t *testing.T) {
	whole, ctx := embedded(400, 40), withStore(t.Context())
	partial := *whole
	partial.Tags, partial.Coverage = slices.Clone(whole.Tags), make([]dataset.Coverage, len(whole.Tags))
	for _, row := range whole.Train {
		for word := range int32(8) {
			if (row+int(word))%8 < int(word)-1 { // From never to five times in eight.
				partial.Coverage[row].Unknown = append(partial.Coverage[row].Unknown, word)
				partial.Tags[row] = slices.DeleteFunc(slices.Clone(partial.Tags[row]), func(w int32) bool {
					return w == word
				})
			}
		}
	}
	mean := func(m *linalg.Matrix) float64 { return sum(linalg.Transpose(m).Row(7)) / float64(m.Rows) }
	for _, s := range []setting.Values{{"": "linear"}, {"": "ridge"}, {"": "ridge", "votes": "1", "sharpness": "8"}} {
		name := s[""]
		delete(s, "")
		predict := func(d *dataset.Dataset) metric.Prediction {
			return must(must(tagging(d, name, s).Model(ctx)).Predict(ctx, tagger.Query{Batch: dataset.Rows(d.Test)},
				metric.Choice{}, true))
		}
		got, want := predict(&partial), predict(whole)
		if math.Abs(mean(got.Scores)-mean(want.Scores)) > 0.15 ||
			math.Abs(mean(got.Probabilities)-mean(want.Probabilities)) > 0.1 {
			t.Errorf("%s %v: the mean score and p of a word that is mostly unknown are %.2f and %.2f, "+
				"and with all known %.2f and %.2f",
				name, s, mean(got.Scores), mean(got.Probabilities), mean(want.Scores), mean(want.Probabilities))
		}
	}
}

func sum(values []float32) (total float64) {
	for _, value := range values {
		total += float64(value)
	}
	return total
}

func TestProbabilitiesStayHonestAmongCopies(t *testing.T) {
	d := generated(500, 4, []int{40}, func(r *rand.Rand, _ int, _ [][]float32) []int32 {
		return []int32{int32(r.IntN(4))}
	})
	values := d.Features[0].Values
	for row := 0; row < len(d.Train); row += 2 {
		copy(values.Row(row+1), values.Row(row))
		d.Tags[row+1], d.Copies = d.Tags[row], append(d.Copies, []int{row, row + 1})
	}
	d.Features[0].Key = cache.MatrixKey(values)
	ctx := withStore(t.Context())
	for _, name := range []string{tagger.Auto, "linear", "2pknn"} {
		model := must(tagging(d, name, nil).Model(ctx))
		for _, q := range []tagger.Query{{Batch: dataset.Rows(d.Test)}, model.Input.LeftOut(400)} {
			chances, confident := must(model.Predict(ctx, q, metric.Choice{}, true)).Probabilities, 0
			for _, chance := range chances.Data {
				if chance > 0.5 {
					confident++
				}
			}
			if confident > chances.Rows/10 {
				t.Errorf("%s is more sure than not of %d tags of %d images of noise", name, confident, chances.Rows)
			}
		}
	}
}

func TestProbabilitiesAreCalibratedAndFallForAStranger(t *testing.T) {
	d, ctx := embedded(1000, 40), withStore(t.Context())
	// The stranger has every mark of the first word, and much that no training image has.
	stranger := d.Features[0].Values.Row(d.Test[0])
	clear(stranger)
	copy(stranger, []float32{9, 9, 9, 9, 35: 30})
	d.Features[0].Key, d.Features[0].Standardise = cache.MatrixKey(d.Features[0].Values), "true"
	for _, name := range []string{tagger.Auto, "linear", "2pknn"} {
		model := must(tagging(d, name, nil).Model(ctx))
		chances := must(model.Predict(ctx, tagger.Query{Batch: dataset.Rows(d.Test)}, metric.Choice{},
			true)).Probabilities
		var reliability calibrate.Reliability
		for at, chance := range chances.Data {
			reliability.Add(chance, slices.Contains(d.Tags[d.Test[at/8]], int32(at%8)))
		}
		if gap, most := reliability.Gap(), slices.Max(chances.Row(0)); gap > 4 || most > 0.1 {
			t.Errorf("%s: the calibration error is %.1f points, and the stranger's best p is %.2f", name, gap, most)
		}
	}
}

func TestProbabilitiesIgnoreTheOrderOfWords(t *testing.T) {
	const words = 300
	d := generated(250, words, []int{40}, func(_ *rand.Rand, _ int, rows [][]float32) (tags []int32) {
		for word := range int32(words) {
			if rows[0][word%40]+rows[0][word/40] > 3 {
				tags = append(tags, word)
			}
		}
		return tags
	})
	reversed := *d
	reversed.Tags = nil
	for _, tags := range d.Tags {
		var others []int32
		for _, word := range slices.Backward(tags) {
			others = append(others, words-1-word)
		}
		reversed.Tags = append(reversed.Tags, others)
	}
	ctx := withStore(t.Context())
	for name, s := range map[string]setting.Values{"vote": nil, "ridge": {"votes": "0.5"}} {
		predict := func(d *dataset.Dataset) metric.Prediction {
			p := tagging(d, name, s).With(pipeline.Projection, "none", nil)
			return must(must(p.Model(ctx)).Predict(ctx, tagger.Query{Batch: dataset.Rows(d.Test[:1])},
				metric.Choice{LearnedMin: true}, true))
		}
		a, b := predict(d), predict(&reversed)
		for word, chance := range a.Probabilities.Data {
			other := words - 1 - word
			gap := math.Abs(float64(chance - b.Probabilities.Data[other]))
			if gap+math.Abs(float64(a.Thresholds[word]-b.Thresholds[other])) > 2e-4 {
				t.Fatalf("%s: word %d has p %v and threshold %v, or else %v and %v",
					name, word, chance, a.Thresholds[word], b.Probabilities.Data[other], b.Thresholds[other])
			}
		}
	}
}

func TestBlendIsTheGeometricMeanWithTheProjectionsRegression(t *testing.T) {
	d, ctx := embedded(100, 40), withStore(t.Context())
	votes := testScores(ctx, tagging(d, "2pknn", setting.Values{"norm": "none"}))
	predictions := testScores(ctx, tagging(d, "ridge", nil))
	for at, got := range testScores(ctx, tagging(d, "2pknn", setting.Values{"norm": "none", "blend": "0.4"})) {
		want := math.Pow(float64(votes[at]), 0.6) * math.Pow(max(float64(predictions[at]), 1e-3), 0.4)
		if math.Abs(float64(got)-want) > 1e-3*want {
			t.Fatalf("score %d is %v, want %v", at, got, want)
		}
	}
}

func TestWeightsOfColumnsFindThoseThatMatter(t *testing.T) {
	d, ctx := embedded(1000, 200), withStore(t.Context()) // Only 32 of the columns say anything.
	with := func(learn string) float64 {
		p := tagging(d, "2pknn", setting.Values{"learn": learn, "m": "20"}).With(pipeline.Projection, "none", nil)
		return measured(ctx, p, "mAP", metric.Choice{N: 5})
	}
	if byColumn, byFeature := with("columns"), with("true"); byColumn < byFeature+0.5 {
		t.Errorf("mAP is %.1f with a weight for each column, and %.1f with one for each feature", byColumn, byFeature)
	}
}
