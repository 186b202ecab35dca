package loader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"egsh/engine/format/tagfile"
	"egsh/engine/work"
)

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
	how := tagfile.Options{Encoding: o.text("encoding")}
	if !o.read["tag_column"] { // Otherwise the settings describe the file of tags to learn from.
		how = o.tagOptions()
	}
	set, err := d.readTagFiles(ctx, files, o, how)
	if err != nil {
		return err
	}
	for row := range d.items {
		d.items[row].truth, d.items[row].unjudged = nil, true
	}
	listings, missing := d.match(ctx, set.Files, o.folder)
	for _, l := range listings {
		it := &d.items[l.row]
		it.truth, it.unjudged = append(it.truth, l.Tags...), it.unjudged && !l.SaysAnything()
	}
	d.unjudgeDoubtful(ctx, listings)
	for _, bad := range missing {
		if !o.flag("skip_bad") {
			return fmt.Errorf("%w (skip_bad=true goes on without it)", bad.problem)
		}
		work.Note(ctx, "left out: %v", bad.problem)
	}
	return nil
}

// unjudgeDoubtful takes the truth from images that it leaves a word open for, which would count as absent.
func (d *draft) unjudgeDoubtful(ctx context.Context, listings []listing) {
	words, settled := map[string]bool{}, map[int][]string{}
	for _, l := range listings {
		for _, word := range l.Tags {
			words[word] = true
		}
		settled[l.row] = slices.Concat(settled[l.row], l.Tags, l.Absent)
	}
	var names []string
	for _, l := range listings {
		open := l.Unknown
		if it := &d.items[l.row]; !it.unjudged {
			if l.Partial {
				open = slices.Collect(maps.Keys(words))
			}
			if slices.ContainsFunc(open, func(word string) bool { return !slices.Contains(settled[l.row], word) }) {
				it.truth, it.unjudged, names = nil, true, append(names, it.label())
			}
		}
	}
	if names != nil {
		work.Note(ctx, "%s not judged, as the truth leaves a word unknown: %s",
			count(len(names), "image"), examples(names))
	}
}

// dropUnjudged leaves out the test images that the truth does not list, where every tag would count as wrong.
func (d *draft) dropUnjudged(ctx context.Context) {
	if names := d.drop(func(it *item) bool { return it.unjudged && it.side == testSide }); len(names) > 0 {
		work.Note(ctx, "%s not in the truth, left out: %s", count(len(names), "test image"), examples(names))
	}
}
