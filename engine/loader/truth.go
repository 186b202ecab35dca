package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/engine/format"
	"egsh/engine/work"
)

// classFolders is the value of truth= that stands for the photos' folders.
const classFolders = "folders"

// readTruth reads the tags to be judged by, where they are not those learned.
func (d *draft) readTruth(ctx context.Context, o *options) error {
	files := o.texts("truth")
	if files == nil {
		return nil
	}
	d.judged = true
	if slices.Equal(files, []string{classFolders}) {
		for row := range d.items {
			d.items[row].unjudged = len(d.items[row].truth) == 0
		}
		if !d.unchecked || !slices.ContainsFunc(d.items, func(it item) bool { return !it.unjudged }) {
			return errors.New("truth=folders needs photos in class folders, and tags=FILE to learn from")
		}
		return nil
	}
	var how format.TagOptions
	if !o.read["tag_column"] { // Otherwise the settings describe the file of tags to learn from.
		how = readTagOptions(o)
	}
	set, err := d.matchTagFiles(ctx, files, o, how)
	if err != nil {
		return err
	}
	for row := range d.items {
		d.items[row].truth, d.items[row].unjudged = nil, true
	}
	for _, l := range set.listings {
		it := &d.items[l.row]
		it.truth, it.unjudged = append(it.truth, l.tags...), it.unjudged && !l.checked
	}
	for _, bad := range set.bad {
		if !o.flag("skip_bad") {
			return fmt.Errorf("%w (skip_bad=true goes on without it)", bad.problem)
		}
		work.Note(ctx, "left out: %v", bad.problem)
	}
	return nil
}

// dropUnjudged leaves out the test images that the truth does not list, where every tag would count as wrong.
func (d *draft) dropUnjudged(ctx context.Context) {
	if names := d.drop(func(it *item) bool { return it.unjudged && it.side == testSide }); len(names) > 0 {
		work.Note(ctx, "%s not in the truth, left out: %s", count(len(names), "test image"), examples(names))
	}
}
