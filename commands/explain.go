package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
)

func init() {
	Builtins.Add(Command{
		Info: about("explain", "show which neighbours, links and parts of a photo gave a word its score",
			setting.Int("n", 8, 1, 1e6, "the most rows to list")),
		Group: Questions, Usage: "IMAGE [WORD] [OBJECT]", MinArgs: 1, MaxArgs: 3, TakesPaths: true,
		Help: "With no word, it explains the image's first tag. " +
			"Shares are percentages of the votes, or of the walk's visits. " +
			"For the walk, each neighbour has a row for the link that carried most, " +
			"and one for the rest of its links. " +
			"With dino among the features, the photo is also lit where the evidence for the word is.",
		Examples: []string{"explain 42 sky"},
		Takes:    wordsAndNames, Run: explain,
	})
}

func explain(ctx context.Context, c *Call) (*result.Output, error) {
	chain, args, err := c.pipelineAndArgs(ctx, pipeline.Tagger, true)
	if err != nil {
		return nil, err
	}
	if len(args) > 2 {
		return nil, errors.New("explain takes one image and one word; quote a word that has spaces")
	}
	d := chain.Data
	image, err := findImage(ctx, d, args[0])
	if err != nil {
		return nil, err
	}
	word := -1
	if len(args) > 1 {
		if word, err = findWord(d, args[1]); err != nil {
			return nil, err
		}
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return nil, err
	}
	prediction, err := model.Predict(ctx, image.query(), metric.Choice{}, false)
	if err != nil {
		return nil, err
	}
	ranking := prediction.Choose(metric.Choice{}, 0)
	if word < 0 {
		word = int(ranking[0])
	}
	score, rank := prediction.Scores.At(0, word), slices.Index(ranking, int32(word))+1
	reasons, err := model.Explain(ctx, image.query(), word)
	unexplained := errors.Is(err, tagger.ErrNoExplanation)
	if err != nil && !unexplained {
		return nil, err
	}
	evidence := evidenceFor(ctx, chain, image, word)
	if unexplained && evidence == nil {
		return nil, err
	}

	var strips []result.Strip
	t := result.NewTable("image", "word", "score:%.3g", "rank").Add(image.ID, d.Words[word], score, rank)
	if !unexplained {
		t, strips = listReasons(d, image, word, reasons, c.Settings.Int("n"))
		t.Title = fmt.Sprintf("%s in %s: score %.3g, rank %d %s",
			d.Words[word], image.ID, score, rank, batchMark(chain))
	}
	if evidence != nil {
		t.Caption = strings.TrimSpace(t.Caption + " " + whereInWords(d.Words[word], evidence))
		strips = slices.Insert(strips, 0, whereStrip(image, d.Words[word], evidence))
	}
	return illustrated(t, strips...), nil
}

// listReasons lists and shows the strongest reasons for a word, up to a limit.
func listReasons(
	d *dataset.Dataset, image subject, word int, reasons []tagger.Reason, limit int,
) (*result.Table, []result.Strip) {
	t := result.NewTable("-image", "-word", "neighbour", "distance:%.3f", "through", "share:%.1f", "tags")
	slices.SortStableFunc(reasons, func(a, b tagger.Reason) int { return cmp.Compare(b.Amount, a.Amount) })
	var total, rest float64
	shown := min(len(reasons), limit)
	for i, r := range reasons {
		if total += r.Amount; i >= shown {
			rest += r.Amount
		}
	}
	total = max(total, 1e-300)
	for _, r := range reasons[:shown] {
		through := "other links"
		if r.Word >= 0 {
			through = "tag " + d.Words[r.Word]
		} else if r.Image >= 0 {
			through = "image " + d.TrainImage(r.Image).ID
		}
		t.Add(image.ID, d.Words[word], d.TrainImage(int(r.Index)).ID, r.Distance, through, 100*r.Amount/total,
			wordsOf(d, d.Tags[d.Train[r.Index]]))
	}
	if len(reasons) == 0 {
		t.Caption = "No neighbour gave this word anything."
	} else if shown < len(reasons) {
		t.Add(image.ID, d.Words[word], nil, nil, fmt.Sprintf("%d more", len(reasons)-shown), 100*rest/total)
	}
	return t, []result.Strip{reasonStrip(d, image, word, reasons, shown, total)}
}
