package meaning_test

import (
	"cmp"
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/meaning"
	"egsh/engine/linalg"
	"egsh/engine/loader"
	"egsh/engine/loader/realdata"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

var choose = flag.Bool("choose", false, "choose Near again, which runs DINOv2 on Corel5k and NUS-WIDE")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A learner is a dataset with a ridge regression on DINOv2, in which no word's scores depend on another's tags.
type learner struct {
	*dataset.Dataset
	model   *pipeline.Model
	leftOut *linalg.Matrix
	words   *linalg.Matrix
}

func learn(ctx context.Context, path string, s setting.Values) learner {
	d := must(loader.Load(ctx, path, must(loader.Settings.Parse(s))))
	p := pipeline.Pipeline{Methods: pipeline.Builtins(), Data: d}.With(pipeline.Tagger, "ridge", nil)
	dino := pipeline.Step{Method: "extract", Args: []string{"dino"}}
	p.Steps[pipeline.Features] = must(p.Methods.Settle(ctx, pipeline.Features, dino, d))
	model := must(p.Model(ctx))
	leftOut := must(model.Score(ctx, tagger.Query{LeftOut: dataset.Sequence(len(d.Train))}))
	return learner{d, model, leftOut, must(meaning.Embed(ctx, must(meaning.Open(ctx, hub.MiniLM)), d.Words))}
}

func averagePrecision(scores *linalg.Matrix, through []meaning.Match, tags [][]int32, word int) float64 {
	order := dataset.Sequence(scores.Rows)
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(meaning.Score(scores.Row(b), through), meaning.Score(scores.Row(a), through))
	})
	var hits, sum float64
	for rank, i := range order {
		if slices.Contains(tags[i], int32(word)) {
			hits++
			sum += hits / float64(rank+1)
		}
	}
	return sum / hits
}

// A trial is one word sought through others. Its share is its AP over that of the word's own tagger.
type trial struct {
	cosine float32
	share  float64
}

// trials seeks each learnable word of asker in asker's training images, through every other word of answerer.
func trials(ctx context.Context, asker, answerer learner) (all []trial) {
	scores, tags := answerer.leftOut, asker.TrainTags()
	if asker.Dataset != answerer.Dataset {
		photos := dataset.Photos(dataset.Pick(asker.Images, asker.Train))
		scores = must(answerer.model.Score(ctx, tagger.Query{Batch: photos}))
	}
	for word, count := range dataset.WordCounts(tags, len(asker.Words)) {
		own := averagePrecision(asker.leftOut, []meaning.Match{{Word: word}}, tags, word)
		if count < 10 || own < 0.2 {
			continue
		}
		others := answerer.words.Clone()
		if same := slices.Index(answerer.Words, asker.Words[word]); same >= 0 {
			clear(others.Row(same))
		}
		matches := meaning.Nearest(ctx, others, asker.words.Row(word), 0)
		all = append(all, trial{matches[0].Cosine, averagePrecision(scores, matches, tags, word) / own})
	}
	return all
}

// TestNearIsChosenFromData hides words from a tagger, and seeks them through the others. A search is served if it
// gets half the AP of the word itself. Near must be the cut-off that most often answers those and declines the rest.
func TestNearIsChosenFromData(t *testing.T) {
	if !*choose {
		t.Skip("takes minutes; give -choose")
	}
	ctx := cache.With(t.Context(), cache.NewStore(os.Getenv("EGSH_CACHE"), 4<<30, 10<<30))
	nus := realdata.Path(t, "nuswide-1800")
	corel := learn(ctx, realdata.Path(t, "corel5k"), nil)
	concepts := learn(ctx, nus, setting.Values{"tags": "folders"})
	flickr := learn(ctx, nus, setting.Values{
		"tags": filepath.Join(nus, "train_text_tags.txt"), "encoding": "latin1", "skip_bad": "true", "min_count": "5",
	})
	sets := [][]trial{trials(ctx, corel, corel), trials(ctx, flickr, flickr), trials(ctx, concepts, corel)}
	t.Logf("%d words of Corel5k, %d Flickr tags, %d concepts through Corel5k", len(sets[0]), len(sets[1]), len(sets[2]))
	var best, mostRight float32
	for percent := 40; percent <= 90; percent += 5 {
		cutOff := float32(percent) / 100
		var right, answered, served float32
		for _, trial := range slices.Concat(sets...) {
			answers, serves := trial.cosine >= cutOff, trial.share >= 0.5
			if answers == serves {
				right++
			}
			if answers {
				answered++
			}
			if answers && serves {
				served++
			}
		}
		t.Logf("at %.2f, %.0f decisions are right; %.0f words are answered, and %.0f of those served",
			cutOff, right, answered, served)
		if right > mostRight {
			best, mostRight = cutOff, right
		}
	}
	if best != meaning.Near {
		t.Errorf("the best cut-off is %g, and Near is %g", best, meaning.Near)
	}
}
