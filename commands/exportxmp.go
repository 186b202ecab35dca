package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/commands/export"
	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/dataset/photo/keywords"
	"egsh/engine/method/setting"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// The settings that only export xmp takes.
var (
	guessesSpec = setting.Bool("guesses", true,
		"xmp: write the tagger's guesses too, under the keyword "+keywords.GuessRoot)
	sidecarSpec = setting.Choice("sidecar", export.SidecarNamings,
		"xmp: the name of a new sidecar; long is IMG.jpg.xmp (darktable, digiKam), and short IMG.xmp (Lightroom)")
)

// exportSidecars gives each photo's sidecar its own tags, and apart from them the guesses.
func (c *Call) exportSidecars(ctx context.Context, of []string) (*result.Output, error) {
	if c.Settings.Bool("p") || c.Settings.Bool(replaceSpec.Name) {
		return nil, errors.New("export xmp takes neither p nor replace: it adds to sidecars, and replaces none")
	}
	settings, err := annotateSpecs.Parse(c.rest())
	if err != nil {
		return nil, err
	}
	d, images, unread := c.sidecarImages(ctx, of, settings.Bool("skip_bad"))
	if images == nil {
		return nil, unread
	}
	rows, updates := newRowFinder(d), map[string]keywords.Update{}
	for _, image := range images {
		if image.Path == "" {
			return nil, fmt.Errorf("%s has no photo's file to put a sidecar by; export tags writes a table", image.ID)
		}
		updates[image.Path] = keywordsOf(d, rows.of(image.subject), image.words())
	}
	written, problems := export.Sidecars(ctx, updates, c.Settings.Text("sidecar"))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, problem := range problems {
		work.Note(ctx, "left as it was: %v", problem)
	}
	if len(problems) > 0 && !settings.Bool("skip_bad") {
		unread = errors.Join(unread, fmt.Errorf("the sidecars of %d of %d photos could not be written; %w",
			len(problems), len(updates), errBadPhotos))
	}
	tags, guesses := 0, 0
	for _, update := range updates {
		tags, guesses = tags+len(update.Words), guesses+len(update.Guesses)
	}
	t := result.NewTable("photos", "tags", "guesses", "created", "updated", "unchanged")
	return result.Of(t.Add(len(updates), tags, guesses, written.Created, written.Updated, written.Unchanged)), unread
}

// sidecarImages returns the images that some arguments select, with any guesses. An error
// that comes with images is about photos that could not be read.
func (c *Call) sidecarImages(ctx context.Context, of []string, skipBad bool) (*dataset.Dataset, []guessed, error) {
	if c.Settings.Bool("guesses") {
		tagged, err := c.exportedTagging(ctx, of)
		if tagged != nil {
			return tagged.chain.Data, tagged.images, err
		}
		if d, _ := c.Session.Data(); d != nil && len(d.Train) < dataset.MaxFolds && ctx.Err() == nil {
			err = fmt.Errorf("%w; guesses=false writes only the tags that there are", err)
		}
		return nil, nil, err
	}
	d, err := c.Session.Data()
	if err != nil {
		return nil, nil, err
	}
	var plain tagging
	for _, arg := range of {
		subjects, bad, err := selectImages(ctx, d, arg)
		if err != nil {
			return nil, nil, err
		}
		for _, s := range subjects {
			plain.images = append(plain.images, guessed{subject: s})
		}
		plain.bad = append(plain.bad, bad...)
	}
	if plain.images == nil {
		return nil, nil, plain.bad[0]
	}
	return d, plain.images, plain.reportBad(ctx, skipBad)
}

// A rowFinder knows a dataset's photos by their files, and by their contents where a file was moved or merged.
type rowFinder struct {
	d      *dataset.Dataset
	byPath map[string]int
	byHash map[cache.Key]int
}

func newRowFinder(d *dataset.Dataset) rowFinder {
	f := rowFinder{d, map[string]int{}, map[cache.Key]int{}}
	for row, image := range slices.Backward(d.Images) {
		f.byPath[image.Path], f.byHash[image.Hash] = row, row
	}
	return f
}

// of returns the row of an image, or -1.
func (f rowFinder) of(s subject) int {
	if s.row >= 0 {
		return s.row
	}
	if row, listed := f.byPath[s.Path]; listed && f.d.Images[row].Hash == s.Hash {
		return row
	}
	if row, listed := f.byHash[s.Hash]; listed {
		return row
	}
	return -1
}

// keywordsOf sorts a row's tags into people's and a model's, and adds the guesses that nobody has ruled on.
func keywordsOf(d *dataset.Dataset, row int, guesses []int32) keywords.Update {
	if row < 0 {
		return keywords.Update{Guesses: wordsOf(d, guesses)}
	}
	var own, accepted []int32
	for _, word := range d.Tags[row] {
		if d.Origin(row, word) == dataset.FromModel {
			accepted = append(accepted, word)
		} else {
			own = append(own, word)
		}
	}
	guesses = slices.DeleteFunc(guesses, func(word int32) bool {
		state := d.State(row, word)
		checked := slices.Contains(d.CoverageOf(row).Absent, word) || d.Origin(row, word) == dataset.FromUser
		return state == dataset.Present || state == dataset.Absent && checked
	})
	return keywords.Update{Words: wordsOf(d, own), Guesses: wordsOf(d, append(accepted, guesses...))}
}
