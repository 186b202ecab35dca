package commands

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

func init() {
	Builtins.Add(Command{
		Info: about("search", "rank images for some words",
			setting.Int("n", 10, 1, 1e9, "images to list"),
			setting.Path("in", "a folder of photos to search, in place of the test split")), Group: Questions,
		Usage: "WORD… [OBJECT]", MinArgs: 1, MaxArgs: Any,
		Help:     "An image's score is the product of its scores for the words, a negative one counting as 0.",
		Examples: []string{"search boats sunset", "search snow in=./holiday"},
		Takes:    wordsAndNames, Run: search,
	})
}

func search(ctx context.Context, c *Call) (*result.Result, error) {
	chain, args, err := c.pipelineAndArgs(ctx, pipeline.Tagger, true)
	if err != nil {
		return nil, err
	}
	d := chain.Data
	words := make([]int, len(args))
	for i, arg := range args {
		if words[i], err = findWord(d, arg); err != nil {
			return nil, err
		}
	}
	var subjects []subject
	for _, row := range d.Test {
		subjects = append(subjects, rowSubject(d, row))
	}
	if folder := c.Settings.Text("in"); folder != "" {
		if subjects, err = findImages(ctx, d, folder); err != nil {
			return nil, err
		}
	}
	if len(subjects) == 0 {
		return nil, errors.New("there is no test split to search; give a folder with in=")
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return nil, err
	}
	scores, err := model.Score(ctx, queryOf(subjects))
	if err != nil {
		return nil, err
	}
	products, order := slices.Repeat([]float64{1}, len(subjects)), dataset.Sequence(len(subjects))
	for i := range products {
		for _, word := range words {
			products[i] *= float64(max(scores.At(i, word), 0))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(products[b], products[a]) })
	t := result.NewTable("rank", "image", "row", "score:%.3g", "true", "tags")
	t.Title = batchMark(chain)
	var strip result.Strip
	for rank, i := range order[:min(len(order), c.Settings.Int("n"))] {
		strip.Tiles = append(strip.Tiles, foundTile(d, subjects[i], words))
		truth, known := subjects[i].truth(d)
		if !known {
			t.Columns[2].Hidden, t.Columns[4].Hidden, t.Columns[5].Hidden = true, true, true
			t.Add(rank+1, subjects[i].ID, nil, products[i])
			continue
		}
		hit := !slices.ContainsFunc(words, func(word int) bool { return !slices.Contains(truth, int32(word)) })
		t.Add(rank+1, subjects[i].ID, i, products[i], hit, wordsOf(d, truth))
	}
	return illustrated(t, strip), nil
}
