package commands

import (
	"context"
	"errors"

	"egsh/commands/result"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
)

// exportedTagging guesses tags for a file. Unless the call gives n or min, those are the tags that min=auto gives.
func (c *Call) exportedTagging(ctx context.Context, of []string) (*tagging, error) {
	settings, err := annotateSpecs.Parse(c.rest())
	if err != nil {
		return nil, err
	}
	unasked := !c.Given("n") && !c.Given("min")
	if unasked {
		settings = settings.With("min", "auto")
	}
	ask := &Call{Session: c.Session, Args: of}
	chain, args, err := ask.pipelineAndArgs(ctx, pipeline.Tagger, false)
	if err != nil {
		return nil, err
	}
	tagged, err := tagImages(ctx, chain, args, metric.NewChoice(settings, c.Given("n")), unasked)
	if err != nil {
		return nil, err
	}
	return tagged, tagged.reportBad(ctx, settings.Bool("skip_bad"))
}

// tagsTable is annotate's table, or with byImage a row for each image that holds lists.
// An error that wraps errBadPhotos comes with the table of the other photos.
func (c *Call) tagsTable(ctx context.Context, of []string, byImage bool) (*result.Table, error) {
	if len(of) == 0 {
		return nil, errors.New("say what to tag, as in export tags ./photos tags.csv")
	}
	tagged, err := c.exportedTagging(ctx, of)
	switch {
	case tagged == nil:
		return nil, err
	case byImage:
		return tagged.lists(), err
	}
	t := tagged.table(true)
	t.Columns[t.Index("given")].Hidden = true
	return t.Visible(), err
}

// lists has a row for each image.
func (t *tagging) lists() *result.Table {
	table := result.NewTable("image", "tags", "scores", "p")
	for _, image := range t.images {
		var scores, chances []float32
		for _, g := range image.guesses {
			if scores = append(scores, g.score); t.calibrated {
				chances = append(chances, g.p)
			}
		}
		table.Add(image.ID, wordsOf(t.chain.Data, image.words()), scores, chances)
	}
	return table
}
