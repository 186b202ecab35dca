package commands

import (
	"context"
	"fmt"
	"slices"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
)

func init() {
	Builtins.Add(Command{
		Info: about("show", "look at images with their true tags",
			setting.Int("n", mostTiles, 1, 500, "the most images for a word or a folder")), Group: Questions,
		Usage: "IMAGE|WORD…", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: "A word stands for a sample of the training images that have it. " +
			"EGSH_PICTURES chooses how a terminal shows photos: kitty, iterm2, sixel, blocks or off.",
		Examples: []string{"show 42 train:7", "show boats n=4"},
		Takes:    wordsAndNames, Run: show,
	})
}

func show(ctx context.Context, c *Call) (*result.Output, error) {
	d, err := c.Session.Data()
	if err != nil {
		return nil, err
	}
	t, strip, all := result.NewTable("image", "row", "tags", "-path"), result.Strip{}, 0
	for _, arg := range c.Args {
		subjects, count, err := toShow(ctx, d, arg, c.Settings.Int("n"))
		if err != nil {
			return nil, err
		}
		all += count
		for _, s := range subjects {
			truth, _ := s.truth(d)
			if s.reference >= 0 && !namesRow(arg) {
				truth = d.TrainTags()[s.reference] // The word was sought among these.
			}
			if t.Add(s.ID, rowName(d, s), wordsOf(d, truth), s.Path); s.Hash != "" {
				strip.Tiles = append(strip.Tiles, tileOf(d, s.Image, s.ID, truth, nil))
			}
		}
	}
	if all == 0 {
		t.Caption = "No training image has that word."
	} else if len(t.Rows) < all {
		t.Caption = fmt.Sprintf("%d of %d images; n= shows more.", len(t.Rows), all)
	}
	r := result.Of(t)
	if strip.Tiles != nil {
		r.Galleries = []result.Gallery{{Strips: []result.Strip{strip}}}
	}
	return r, nil
}

// toShow returns up to n of the images that an argument stands for, and counts them all.
func toShow(ctx context.Context, d *dataset.Dataset, arg string, n int) (subjects []subject, count int, err error) {
	word, notWord := findWord(d, arg)
	if namesRow(arg) || notWord != nil && looksLikeImages(arg) {
		subjects, err = findImages(ctx, d, arg)
		return subjects[:min(n, len(subjects))], len(subjects), err
	}
	if notWord != nil {
		return nil, 0, notWord
	}
	for i, tags := range d.TrainTags() {
		if !slices.Contains(tags, int32(word)) {
			continue
		}
		subjects = append(subjects, subject{d.TrainImage(i), d.Train[i], i})
	}
	return dataset.Pick(subjects, dataset.Subset(len(subjects), n)), len(subjects), nil
}

// rowName is how to ask for an image of the dataset by its place.
func rowName(d *dataset.Dataset, s subject) any {
	if at, found := slices.BinarySearch(d.Test, s.row); found {
		return fmt.Sprint("test:", at)
	}
	if at, found := slices.BinarySearch(d.Train, s.row); found {
		return fmt.Sprint("train:", at)
	}
	return nil
}
