package commands

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger/calibrate"
)

func init() {
	Builtins.Add(Command{
		Info: about("annotate", "tag images", setting.Int("n", 5, 1, 1e6, "tags for each image; with min, the most"),
			setting.Float("min", 0, 0, 1, "give every tag whose probability is at least this, likeliest first; 0 is off")), Group: Questions,
		Usage: "IMAGE… [OBJECT]", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: "An image is a row of the test split, train:7, id:NAME, or the path of a photo or folder. " +
			"A training image is tagged as if it had been left out. The score ranks the tags, and may favour rare words. " +
			"p is the probability that the tag is true, calibrated on left-out training images.",
		Examples: []string{"annotate 42", "annotate 42 min=0.5", "annotate train:7 n=3", "annotate ./holiday"},
		Takes:    objectNames, Run: annotate,
	})
}

// namedUntagged is how many images with no tag are named. export tags lists them all.
const namedUntagged = 5

func annotate(ctx context.Context, c *Call) (*result.Result, error) {
	chain, args, err := c.pipelineAndArgs(ctx, pipeline.Tagger, false)
	if err != nil {
		return nil, err
	}
	d := chain.Data
	var groups [][]subject
	for _, arg := range args {
		subjects, err := findImages(ctx, d, arg)
		if err != nil {
			return nil, err
		}
		groups = append(groups, subjects)
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return nil, err
	}
	calibration, err := model.Calibration(ctx)
	if err != nil && (c.Settings.Float("min") > 0 || !errors.Is(err, pipeline.ErrOnlyTest)) {
		return nil, err
	}
	t := result.NewTable("image", "rank", "word", "score:%.3g", "p:%.2f", "-true")
	t.Columns[t.Index("p")].Hidden = calibration == nil
	var captions, untagged []string
	var strip result.Strip
	for _, subjects := range groups {
		scores, err := model.Score(ctx, queryOf(subjects))
		if err != nil {
			return nil, err
		}
		for i, s := range subjects {
			truth, known := s.truth(d)
			top, chances := c.chooseTags(scores.Row(i), calibration)
			if len(top) == 0 {
				untagged = append(untagged, s.ID)
			}
			strip.Tiles = append(strip.Tiles, judgedTile(d, s, top, result.Missed))
			for rank, word := range top {
				var hit any
				if known && (d.Judged == nil || slices.Contains(d.Judged, word)) {
					hit, t.Columns[t.Index("true")].Hidden = slices.Contains(truth, word), false
				}
				t.Add(s.ID, rank+1, d.Words[word], scores.At(i, int(word)), chances[word], hit)
			}
			if missed := slices.DeleteFunc(slices.Clone(truth), func(word int32) bool { return slices.Contains(top, word) }); len(missed) > 0 {
				captions = append(captions, "Missed in "+s.ID+": "+strings.Join(wordsOf(d, missed), ", ")+".")
			}
		}
	}
	if n := len(untagged); n > namedUntagged {
		untagged = append(untagged[:namedUntagged], fmt.Sprintf("and %d more", n-namedUntagged))
	}
	if untagged != nil {
		captions = append(captions, "No tag is that likely for "+strings.Join(untagged, ", ")+".")
	}
	t.Title, t.Caption = batchMark(chain), strings.Join(captions, "\n")
	return illustrated(t, strip), nil
}

// chooseTags returns an image's tags, and the probability of every word: NaN if there is no calibration.
func (c *Call) chooseTags(scores []float32, calibration *calibrate.Model) (top []int32, chances []float32) {
	n, least := c.Settings.Int("n"), float32(c.Settings.Float("min"))
	if calibration == nil {
		return metric.Top(scores, n), slices.Repeat([]float32{float32(math.NaN())}, len(scores))
	}
	if chances = calibration.Probabilities(scores); least == 0 {
		return metric.Top(scores, n), chances
	}
	if !c.Given("n") {
		n = len(scores)
	}
	return slices.DeleteFunc(metric.Top(chances, n), func(word int32) bool { return chances[word] < least }), chances
}

// batchMark is the title of a table whose scores depend on the rest of the test split.
func batchMark(chain session.Chain) string {
	if chain.Steps[pipeline.Tagger].Settings["norm"] == "batch" {
		return "norm=batch"
	}
	return ""
}
