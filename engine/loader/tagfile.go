package loader

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/work"
)

// A listing is what tag files say about one image.
type listing struct {
	row     int
	tags    []string
	side    side
	checked bool
}

// A tagSet is tag files matched to a draft's items.
type tagSet struct {
	listings []listing // in the order of the files
	words    []string
	bad      []item // entries that cannot be used
}

func (d *draft) index() index {
	names := index{}
	for row, it := range d.items {
		names.add(row, it.ID)
		for _, file := range it.files {
			names.add(row, file)
		}
	}
	return names
}

func readTagOptions(o *options) format.TagOptions {
	how := format.TagOptions{ImageColumn: o.text("image_column"), TagColumns: o.texts("tag_column")}
	if how.Separator = o.text("tag_separator"); how.Separator == auto {
		how.Separator = ""
	}
	return how
}

func (d *draft) matchTagFiles(ctx context.Context, files []string, o *options, how format.TagOptions) (*tagSet, error) {
	names, set := d.index(), &tagSet{}
	how.IsImage, how.IsSplit = names.has, func(text string) bool { return sideNamed(text) != noSide }
	for _, file := range files {
		text, err := o.readText(file)
		if err != nil {
			return nil, err
		}
		parsed, err := format.ParseTags(ctx, text, how)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		noteUnused(ctx, file, parsed.Unused)
		set.words = append(set.words, parsed.Words...)
		for _, entry := range parsed.Entries {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			side := sideNamed(entry.Split)
			if entry.Split == "" && len(files) > 1 && how.SplitColumn == "" {
				side = sideInName(file)
			}
			rows, err := d.resolve(names, entry, side)
			if err != nil {
				err = fmt.Errorf("%s: %s: %w", file, entry.Where, err)
				if rows == nil {
					set.bad = append(set.bad, item{files: []string{entry.Image}, problem: err})
				}
			}
			for _, row := range rows {
				d.items[row].problem = cmp.Or(d.items[row].problem, err)
				l := listing{row, entry.Tags, side, entry.Checked || len(entry.Tags) > 0}
				if entry.Split == "" { // A file's name counts for less than the photo's folder.
					l.side = cmp.Or(d.items[row].side, side)
				}
				set.listings = append(set.listings, l)
			}
		}
	}
	return set, nil
}

func noteUnused(ctx context.Context, file string, columns []string) {
	if len(columns) > 0 {
		work.Note(ctx, "%s: columns not used: %s", file, examples(columns))
	}
}

// sideInName reads the side from a file's name, such as instances_val2017.json.
func sideInName(file string) side {
	for part := range strings.FieldsFuncSeq(stem(filepath.Base(file)), func(r rune) bool { return strings.ContainsRune("_-. ", r) }) {
		if side := sideNamed(part); side != noSide {
			return side
		}
	}
	return noSide
}

// resolve returns the rows of an entry's image: several only if they are the same photo.
func (d *draft) resolve(names index, entry format.Tagged, side side) ([]int, error) {
	rows, _ := names.find(entry.Image)
	if onSide := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return d.items[row].side != side }); len(onSide) > 0 && side != noSide {
		rows = onSide
	}
	switch {
	case entry.Problem != nil:
		return rows, entry.Problem
	case rows == nil:
		return nil, fmt.Errorf("there is no image named %q", entry.Image)
	case entry.Split != "" && side == noSide:
		return rows, fmt.Errorf("the split is %q, where it must be train, val or test (split_column=none ignores the column)", entry.Split)
	}
	first := &d.items[rows[0]]
	for _, row := range rows[1:] {
		if other := &d.items[row]; other.Hash != first.Hash || other.Hash == "" {
			return nil, fmt.Errorf("%q could be %s or %s; give its folder and extension too", entry.Image, first.label(), other.label())
		}
	}
	return rows, nil
}

// tagFromFiles tags photos, and puts them in the order of the files so that
// features made in that order line up.
func (d *draft) tagFromFiles(ctx context.Context, files []string, o *options) error {
	for row := range d.items {
		d.items[row].truth, d.items[row].untagged = d.items[row].class(), true
	}
	d.mergeCopies(func(it *item) string { return path.Base(it.files[0]) })
	how := readTagOptions(o)
	if _, splits := o.specs.Find("split_column"); splits {
		how.SplitColumn = o.text("split_column")
	}
	set, err := d.matchTagFiles(ctx, files, o, how)
	if err != nil {
		return err
	}
	var order []int
	inTwo := map[string]bool{}
	sides, isListed := make([]side, len(d.items)), make([]bool, len(d.items))
	for _, l := range set.listings {
		it := &d.items[l.row]
		it.untagged = it.untagged && !l.checked
		if it.tags = append(it.tags, l.tags...); !isListed[l.row] {
			order, isListed[l.row] = append(order, l.row), true
		}
		if l.side != noSide && sides[l.row] != noSide && sides[l.row] != l.side {
			inTwo[it.label()] = true
		}
		if sides[l.row] = max(l.side, sides[l.row]); sides[l.row] != noSide {
			it.side = sides[l.row]
		}
	}
	if len(inTwo) > 0 {
		work.Note(ctx, "%s listed in two splits, kept only in the later: %s", count(len(inTwo), "photo"), examples(slices.Sorted(maps.Keys(inTwo))))
	}
	for row := range d.items {
		if !isListed[row] {
			order = append(order, row)
		}
	}
	d.items = append(dataset.Pick(d.items, order), set.bad...)
	if d.words = set.words; d.words != nil {
		d.declareWords()
	}
	return nil
}

// declareWords keeps a declared vocabulary whole, and extends it to any other tags.
func (d *draft) declareWords() {
	d.minCount = 0
	for _, it := range d.items {
		d.words = append(d.words, it.tags...)
	}
	seen := map[string]bool{}
	d.words = slices.DeleteFunc(d.words, func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
}
