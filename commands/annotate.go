package commands

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
)

var annotateSpecs = append(slices.Clone(metric.ChoiceSpecs),
	setting.Bool("skip_bad", false,
		"succeed even if some photos of a folder cannot be read; they are listed either way"))

func init() {
	Builtins.Add(Command{
		Info: about("annotate", "tag images", annotateSpecs...), Group: Questions,
		Usage: "IMAGE… [OBJECT]", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: imageForms + "A training image is tagged as if it had been left out. " +
			"p is the probability that the tag is true, calibrated on left-out training images, " +
			"and given marks the tags " +
			"that min=auto would give. The papers' taggers rank by score, " +
			"which may favour rare words, and the others by p. " +
			"A word that nothing speaks for is never offered.",
		Examples: []string{
			"annotate 42", "annotate 42 min=auto", "annotate 0:3 min=0.5", "annotate train:7 n=3", "annotate ./holiday",
		},
		Takes: objectNames, Run: annotate,
	})
}

// namedUntagged is how many images with no tag are named. export tags lists them all.
const namedUntagged = 5

func annotate(ctx context.Context, c *Call) (*result.Output, error) {
	chain, args, err := c.pipelineAndArgs(ctx, pipeline.Tagger, false)
	if err != nil {
		return nil, err
	}
	tagged, err := tagImages(ctx, chain, args, metric.NewChoice(c.Settings, c.Given("n")), false)
	if err != nil {
		return nil, err
	}
	var strip result.Strip
	for _, image := range tagged.images {
		strip.Tiles = append(strip.Tiles, judgedTile(chain.Data, image.subject, image.words(), result.Missed))
	}
	t := tagged.table(false)
	t.Caption = tagged.caption()
	return illustrated(t, strip), tagged.reportBad(ctx, c.Settings.Bool("skip_bad"))
}

// table has a row for each guess. With everyImage, an image that has none gets an empty row.
func (t *tagging) table(everyImage bool) *result.Table {
	d, table := t.chain.Data, result.NewTable("image", "rank", "word", "score:%.3g", "p:%.2f", "given", "-true")
	table.Columns[table.Index("p")].Hidden = !t.calibrated
	table.Columns[table.Index("given")].Hidden = !t.calibrated || t.choice.Thresholded()
	if table.Title = batchMark(t.chain); t.choice.FirstTies {
		table.Title = strings.TrimSpace(table.Title + " ties=first")
	}
	for _, image := range t.images {
		for rank, g := range image.guesses {
			var given, hit any
			if !math.IsNaN(float64(g.p)) {
				given = g.given
			}
			if state := image.state(d, g.word); state != dataset.Unknown {
				hit, table.Columns[table.Index("true")].Hidden = state == dataset.Present, false
			}
			table.Add(image.ID, rank+1, d.Words[g.word], g.score, g.p, given, hit)
		}
		if image.guesses == nil && everyImage {
			table.Add(image.ID)
		}
	}
	return table
}

// caption names the true tags that were missed, and the images that got none.
func (t *tagging) caption() string {
	var lines, untagged []string
	d := t.chain.Data
	for _, image := range t.images {
		truth, _ := image.truth(d)
		offered := image.words()
		missed := slices.DeleteFunc(slices.Clone(truth), func(word int32) bool {
			return slices.Contains(offered, word)
		})
		if len(missed) > 0 {
			lines = append(lines, "Missed in "+image.ID+": "+strings.Join(wordsOf(d, missed), ", ")+".")
		}
		if len(offered) == 0 {
			untagged = append(untagged, image.ID)
		}
	}
	if n := len(untagged); n > namedUntagged {
		untagged = append(untagged[:namedUntagged], fmt.Sprintf("and %d more", n-namedUntagged))
	}
	if untagged != nil {
		lines = append(lines, "No tag is that likely for "+strings.Join(untagged, ", ")+".")
	}
	return strings.Join(lines, "\n")
}

// batchMark is the title of a table whose scores depend on the rest of the test split.
func batchMark(chain session.Chain) string {
	if tagger.ScalesByTest(chain.Steps[pipeline.Tagger].Settings) {
		return "norm=batch"
	}
	return ""
}
