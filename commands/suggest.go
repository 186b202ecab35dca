package commands

import (
	"context"
	"errors"
	"math"
	"slices"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/pipeline/suggest"
)

const strategyHelp = "auto covers the collection, and the more so where the tagger is in doubt; " +
	"cover, doubt and random do one thing each"

func init() {
	Builtins.Add(Command{
		Info: about("suggest", "list the images most worth tagging next",
			setting.Int("n", 10, 1, 1e6, "images to list"),
			setting.Choice("strategy", suggest.Strategies, strategyHelp),
			setting.Seed("seeds strategy=random")),
		Group: Labelling, Usage: "[WORD] [OBJECT]", MaxArgs: 2,
		Help: "It needs no tags to start from. near is about how many untagged images " +
			"would have this one for their nearest " +
			"tagged one. With a word, it lists the images likeliest to have it, of those in which it is unknown.",
		Examples: []string{"tag train:0:40 maybe:boats; suggest boats n=3", "suggest n=30"},
		Takes:    wordsAndNames, Run: suggestImages,
	})
}

// wordAndPipeline reads [WORD] [OBJECT]. With no word, that is −1.
func (c *Call) wordAndPipeline(ctx context.Context, args []string) (int32, session.Chain, error) {
	d, err := c.Session.Data()
	if err != nil {
		return 0, session.Chain{}, err
	}
	var name string
	if last := len(args) - 1; last >= 0 && c.Session.Object(args[last]) != nil {
		if _, notWord := findWord(d, args[last]); notWord != nil || last > 0 {
			name, args = args[last], args[:last]
		}
	}
	chain, err := c.Session.Through(ctx, name, pipeline.Tagger)
	switch {
	case err != nil || len(args) == 0:
		return -1, chain, err
	case len(args) > 1:
		return 0, chain, errors.New("give one word, and quote it if it has spaces")
	case c.Given("strategy"):
		return 0, chain, errors.New("a word is always sought by its probability; leave out strategy")
	}
	word, err := findWord(chain.Data, args[0])
	return int32(word), chain, err
}

func suggestImages(ctx context.Context, c *Call) (*result.Output, error) {
	word, chain, err := c.wordAndPipeline(ctx, c.Args)
	if err != nil {
		return nil, err
	}
	request := suggest.Request{
		Strategy: suggest.Strategy(c.Settings.Text("strategy")), N: c.Settings.Int("n"), Seed: c.Settings.Int("seed"),
	}
	if word >= 0 {
		request.Strategy, request.Word = suggest.Seek, word
	}
	picks, err := suggest.Next(ctx, chain.Pipeline, request)
	if err != nil {
		return nil, err
	}
	d, t := chain.Data, result.NewTable("rank", "image", "near", "doubt:%.2f", "p:%.2f")
	var strip result.Strip
	for i, pick := range picks {
		image, near := d.Images[pick.Row], any(pick.Near)
		if pick.Near == 0 {
			near = math.NaN()
		}
		t.Add(i+1, image.ID, near, pick.Doubt, pick.Chance)
		strip.Tiles = append(strip.Tiles, tileOf(d, image, image.ID, d.Tags[pick.Row], nil))
	}
	for j := t.Index("near"); j < len(t.Columns); j++ {
		t.Columns[j].Hidden = !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[j] != nil })
	}
	if len(picks) == 0 {
		t.Caption = "No image is left to tag. audit looks for slips, and replay tries suggest on tagged images."
	}
	return illustrated(t, strip), nil
}
