package commands

import (
	"context"
	"slices"
	"strings"

	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/result"
	"egsh/engine/session"
	"egsh/engine/setting"
)

func init() {
	Builtins.Add(Command{
		Info: about("annotate", "tag images", setting.Int("n", 5, 1, 1e6, "tags for each image")), Group: Questions,
		Usage: "IMAGE… [OBJECT]", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: "An image is a row of the test split, train:7, id:NAME, or the path of a photo or folder. " +
			"A training image is tagged as if it had been left out.",
		Examples: []string{"annotate 42", "annotate train:7 n=3", "annotate ./holiday"},
		Takes:    names, Run: annotate,
	})
}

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
	t := result.NewTable("image", "rank", "word", "score:%.3g", "-true")
	var captions []string
	var strip result.Strip
	for _, subjects := range groups {
		scores, err := model.Score(ctx, queryOf(subjects))
		if err != nil {
			return nil, err
		}
		for i, s := range subjects {
			truth, known := s.truth(d)
			top := metric.Top(scores.Row(i), c.Settings.Int("n"))
			strip.Tiles = append(strip.Tiles, judgedTile(d, s, top, result.Missed))
			for rank, word := range top {
				var hit any
				if known && (d.Judged == nil || slices.Contains(d.Judged, word)) {
					hit, t.Columns[t.Index("true")].Hidden = slices.Contains(truth, word), false
				}
				t.Add(s.ID, rank+1, d.Words[word], scores.At(i, int(word)), hit)
			}
			if missed := slices.DeleteFunc(slices.Clone(truth), func(word int32) bool { return slices.Contains(top, word) }); len(missed) > 0 {
				captions = append(captions, "Missed in "+s.ID+": "+strings.Join(wordsOf(d, missed), ", ")+".")
			}
		}
	}
	t.Title, t.Caption = batchMark(chain), strings.Join(captions, "\n")
	return illustrated(t, strip), nil
}

// batchMark is the title of a table whose scores depend on the rest of the test split.
func batchMark(chain session.Chain) string {
	if chain.Steps[pipeline.Tagger].Settings["norm"] == "batch" {
		return "norm=batch"
	}
	return ""
}
