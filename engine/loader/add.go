package loader

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// AddSettings are those of Add.
var AddSettings = setting.Specs{
	setting.Text("words", "", "the tags of the photo, or of every photo in the folder").List(),
	tagsSpec, imageColumnSpec, tagColumnSpec, separatorSpec, confidenceSpec, wordNamesSpec, encodingSpec, skipBadSpec,
}

// Add returns the dataset with more tagged photos among the neighbours: one
// photo, or a folder tagged by words, a tag file or its class folders. New
// words join the vocabulary. Copies of photos that it already has are left out.
func Add(ctx context.Context, base *dataset.Dataset, path string, s setting.Values) (*dataset.Dataset, error) {
	if !base.HasPhotos() {
		return nil, fmt.Errorf("%s has features but no photos, so new photos cannot be compared with it; "+
			"load a dataset of photos", base.Name)
	}
	o := newOptions(AddSettings, s)
	if o.folder = path; !isFolder(path) {
		o.folder = filepath.Dir(path)
	}
	d, err := readAdditions(ctx, path, o)
	if err != nil {
		return nil, err
	}
	skipBad := o.flag("skip_bad")
	if err := o.refuseUnread(path); err != nil {
		return nil, err
	}
	if names := d.drop(func(it *item) bool { return it.untagged }); len(names) > 0 {
		work.Note(ctx, "%s with no tags, left out: %s", count(len(names), "photo"), examples(names))
	}
	families := d.findCopiesIn(ctx, base)
	if err := d.dropBad(ctx, skipBad); err != nil {
		return nil, err
	}
	if err := d.dropHeld(ctx, base, families); err != nil {
		return nil, err
	}
	d.nameItems()
	grown := d.appendTo(base)
	grown.Copies = d.copiesAfter(families)
	return grown, ctx.Err()
}

func readAdditions(ctx context.Context, path string, o *options) (*draft, error) {
	d, others, err := listPhotos(ctx, path)
	if err != nil {
		return nil, err
	}
	if words := o.texts("words"); words != nil {
		for row := range d.items {
			d.items[row].tags = format.Words(words)
		}
		return d, nil
	}
	if !isFolder(path) && o.texts("tags") == nil {
		return nil, fmt.Errorf("%s needs its tags; give them as words=[sky,sea]", path)
	}
	if err := d.tagFolder(ctx, o.folder, others, o.texts("tags"), o); err != nil {
		return nil, err
	}
	if !d.hasTags() {
		return nil, fmt.Errorf("the photos in %s have no tags; put them in a folder for each class, name a file with "+
			"tags=, or give them all the same with words=[sky,sea]", path)
	}
	filter, err := readNamesFilter(d, o)
	filter.rename(d)
	return d, err
}

// dropHeld leaves out copies of test photos, and photos that the dataset already has with those tags.
func (d *draft) dropHeld(ctx context.Context, base *dataset.Dataset, families []int) error {
	type tagged struct {
		family int
		word   string
	}
	inTest, held := map[int]bool{}, map[tagged]bool{}
	for row, family := range families {
		if family == 0 {
			continue
		}
		inTest[family] = inTest[family] || base.RoleOf(row) == dataset.Test
		for _, word := range base.Tags[row] {
			held[tagged{family, base.Words[word]}] = true
		}
	}
	leaks := d.drop(func(it *item) bool { return inTest[it.family] })
	repeats := d.drop(func(it *item) bool {
		return !slices.ContainsFunc(it.tags, func(word string) bool { return !held[tagged{it.family, word}] })
	})
	switch {
	case len(d.items) == 0 && len(leaks) > 0:
		return fmt.Errorf("nothing was added: a test photo (%s) would be its own neighbour; add other photos",
			examples(leaks))
	case len(d.items) == 0:
		return errors.New("nothing was added: the photos have no tags that the dataset lacks for them")
	}
	if len(leaks) > 0 {
		work.Note(ctx, "%s also in the test split, left out: %s", count(len(leaks), "photo"), examples(leaks))
	}
	if len(repeats) > 0 {
		work.Note(ctx, "%s with no tags that the dataset lacks, left out: %s",
			count(len(repeats), "photo"), examples(repeats))
	}
	return nil
}

func (d *draft) appendTo(base *dataset.Dataset) *dataset.Dataset {
	grown := *base
	grown.Words, grown.Images, grown.Tags = slices.Clone(base.Words), slices.Clone(base.Images), slices.Clone(base.Tags)
	grown.Train, grown.Additions = slices.Clone(base.Train), append(slices.Clone(base.Additions), len(base.Images))
	numbers, taken := map[string]int32{}, map[string]bool{}
	for number, word := range base.Words {
		numbers[word] = int32(number)
	}
	for _, image := range base.Images {
		taken[image.ID] = true
	}
	for _, it := range d.items {
		for _, word := range it.tags {
			if _, known := numbers[word]; !known {
				numbers[word], grown.Words = int32(len(grown.Words)), append(grown.Words, word)
			}
		}
		image := it.Image
		for n := 2; taken[image.ID]; n++ {
			image.ID = fmt.Sprintf("%s-%d", it.ID, n)
		}
		taken[image.ID] = true
		grown.Train = append(grown.Train, len(grown.Images))
		grown.Images, grown.Tags = append(grown.Images, image), append(grown.Tags, numbered(it.tags, numbers))
	}
	grown.Coverage = slices.Clone(base.Coverage)
	for i, it := range d.items {
		row := len(base.Images) + i
		cover(&grown, row, it.numberedCoverage(grown.Tags[row], numbers))
	}
	if base.Truth != nil {
		grown.Truth = slices.Concat(base.Truth, make([][]int32, len(d.items)))
		grown.Unjudged = slices.Concat(base.Unjudged, grown.Train[len(base.Train):])
	}
	return &grown
}
