package commands

import (
	"context"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/pipeline/audit"
)

func init() {
	Builtins.Add(Command{
		Info: about("audit", "list the training tags most likely to be wrong or missing",
			setting.Int("n", 10, 1, 1e9, "suspects of each kind"),
			setting.Float("corrupt", 0, 0, 0.9,
				"measure the audit: remove or swap this share of the tags, refit, and count how many are found"),
			setting.Seed("picks the tags to corrupt")), Group: Labelling,
		Usage: "[OBJECT]", MaxArgs: 1,
		Help: "p is the probability of the tag, judged with its image left out. " +
			"The order also weighs the image's other " +
			"tags and its neighbours'. accept audit mends what is listed, and review audit shows it. " +
			"corrupt works on a copy, and changes nothing.",
		Examples: []string{"audit", "audit corrupt=0.1 n=20"},
		Takes:    objectNames, Run: auditTags,
	})
}

func auditTags(ctx context.Context, c *Call) (*result.Output, error) {
	chain, err := c.Session.Through(ctx, strings.Join(c.Args, ""), pipeline.Tagger)
	if err != nil {
		return nil, err
	}
	d, n, share := chain.Data, c.Settings.Int("n"), c.Settings.Float("corrupt")
	spoilt := audit.Corrupt(d, share, c.Settings.Int("seed"))
	wrong, missing, err := audit.Run(ctx, chain.On(spoilt))
	if err != nil {
		return nil, err
	}
	if share > 0 {
		return result.Of(auditScore(d, spoilt.TrainTags(), wrong, missing, n)), nil
	}
	t := result.NewTable("kind", "image", "word", "p:%.2g", "tags")
	var strips []result.Strip
	for i, list := range [][]audit.Suspect{wrong, missing} {
		strip := result.Strip{Label: []string{"wrong", "missing"}[i]}
		for _, s := range list[:min(n, len(list))] {
			image := d.TrainImage(s.Reference)
			t.Add(strip.Label, image.ID, d.Words[s.Word], s.Chance, wordsOf(d, d.Tags[d.Train[s.Reference]]))
			doubted := result.Tag{Word: d.Words[s.Word], Mark: []result.Mark{result.Wrong, result.Missed}[i]}
			strip.Tiles = append(strip.Tiles, result.Tile{Image: image, Caption: image.ID, Tags: []result.Tag{doubted}})
		}
		strips = append(strips, strip)
	}
	return illustrated(t, strips...), nil
}

// auditScore says how many of the leading suspects are tags that were spoilt.
func auditScore(clean *dataset.Dataset, spoilt [][]int32, wrong, missing []audit.Suspect, n int) *result.Table {
	t := result.NewTable("kind", "spoilt", "by chance:%.2f", "first", "precision:%.1f", "recall:%.1f")
	truth := clean.TrainTags()
	t.Caption = "Percentages among the first suspects: n of them, and as many as were spoilt. " +
		"The data's own faults count as misses."
	for _, kind := range []struct {
		name     string
		suspects []audit.Suspect
		in, out  [][]int32 // a fault is a word in one and not the other
		places   int
	}{
		{"wrong", wrong, spoilt, truth, len(wrong)},
		{"missing", missing, truth, spoilt, len(truth)*len(clean.Words) - len(wrong)},
	} {
		isFault := func(image int, word int32) bool {
			return slices.Contains(kind.in[image], word) && !slices.Contains(kind.out[image], word)
		}
		faults := 0
		for image, tags := range kind.in {
			faults += len(slices.DeleteFunc(slices.Clone(tags), func(word int32) bool { return !isFault(image, word) }))
		}
		for _, first := range []int{n, faults} {
			leading := slices.Clone(kind.suspects[:min(first, len(kind.suspects))])
			first = len(leading)
			hits := slices.DeleteFunc(leading, func(s audit.Suspect) bool { return !isFault(s.Reference, s.Word) })
			found := 100 * float64(len(hits))
			t.Add(kind.name, faults, 100*float64(faults)/float64(kind.places),
				first, found/float64(first), found/float64(faults))
		}
	}
	return t
}
