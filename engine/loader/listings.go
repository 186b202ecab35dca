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
	"egsh/engine/format/tagfile"
	"egsh/engine/loader/layout"
	"egsh/engine/work"
)

// A listing is an entry of a tag file, matched to an item.
type listing struct {
	row int
	*tagfile.Entry
	fileSide side
}

// match finds the items that the entries name. It returns the entries that name none as items with a problem.
func (d *draft) match(ctx context.Context, files []*tagfile.File, root string) (listings []listing, bad []item) {
	names, reported := d.index(), map[string]bool{}
	for _, file := range files {
		for _, note := range file.Notes {
			work.Note(ctx, "%s", prefixed(file.Path, note))
		}
		found := names.findAll(ctx, folderWithin(root, file.Path), file.Entries)
		for i := 0; i < len(file.Entries) && ctx.Err() == nil; i++ {
			entry := &file.Entries[i]
			rows, err := d.resolve(found[i], entry, cmp.Or(entry.Side, file.Side))
			if err != nil {
				err = fmt.Errorf("%s: %w", prefixed(file.Path, entry.Where), err)
				if rows == nil && !reported[entry.Image] {
					reported[entry.Image] = entry.Image != ""
					bad = append(bad,
						item{files: []string{entry.Image}, side: cmp.Or(entry.Side, file.Side), problem: err})
				}
			}
			for _, row := range rows {
				d.items[row].problem = cmp.Or(d.items[row].problem, err)
				listings = append(listings, listing{row, entry, file.Side})
			}
		}
	}
	return listings, bad
}

func prefixed(file, text string) string {
	if file == "" {
		return text
	}
	return file + ": " + text
}

// folderWithin returns the folder of a file as seen from the photos' root, or nothing if it is outside.
func folderWithin(root, file string) string {
	root, _ = filepath.Abs(root) // With no working folder, no file would have been read.
	folder, _ := filepath.Abs(filepath.Dir(file))
	within, err := filepath.Rel(root, folder)
	if err == nil && file != "" && filepath.IsLocal(within) && within != "." {
		return filepath.ToSlash(within)
	}
	return ""
}

// resolve narrows the rows that fit an entry's image: there may be several only if they are the same photo.
func (d *draft) resolve(rows []int, entry *tagfile.Entry, side side) ([]int, error) {
	onSide := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return d.items[row].side != side })
	if len(onSide) > 0 && side != noSide {
		rows = onSide
	}
	switch {
	case entry.Problem != nil:
		return rows, entry.Problem
	case rows == nil:
		return nil, fmt.Errorf("there is no image named %q", entry.Image)
	}
	first := &d.items[rows[0]]
	for _, row := range rows[1:] {
		if other := &d.items[row]; other.Hash != first.Hash || other.Hash == "" {
			return nil, fmt.Errorf("%q could be %s or %s; give its folder and extension too",
				entry.Image, first.label(), other.label())
		}
	}
	return rows, nil
}

// tagPhotos tags a folder's photos, and puts them in the order of the files so that features made in that order
// line up. If the files only list photos, or give their split, the class folders are the tags.
func (d *draft) tagPhotos(ctx context.Context, set *layout.Set, root string) {
	if set.IsMask != nil {
		d.drop(func(it *item) bool { return set.IsMask(it.files[0]) })
		d.readSplitFolders()
	}
	for row := range d.items {
		d.items[row].truth = d.items[row].class()
	}
	d.mergeCopies(func(it *item) string { return path.Base(it.files[0]) })
	listings, bad := d.tag(ctx, set, root)
	byFolders := d.hasClasses() && set.Kind == tagfile.ListOfImages &&
		!slices.ContainsFunc(set.Files, (*tagfile.File).HasTags)
	var order []int
	isListed, listed := make([]bool, len(d.items)), map[string]bool{}
	for _, l := range listings {
		if it := &d.items[l.row]; !isListed[l.row] {
			order, isListed[l.row], listed[string(it.Hash)] = append(order, l.row), true, true
			if byFolders {
				it.tags, it.untagged = it.truth, len(it.truth) == 0
			}
		}
	}
	for row, it := range d.items {
		// Exported labels list one of the identical photos that had been made one image.
		if !isListed[row] && (!d.fixedSplit || !listed[string(it.Hash)]) {
			order = append(order, row)
		}
	}
	d.items = append(dataset.Pick(d.items, order), bad...)
}

// tag replaces the items' tags by those of a set of files. It returns the entries that fit no item.
func (d *draft) tag(ctx context.Context, set *layout.Set, root string) (listings []listing, bad []item) {
	listings, bad = d.match(ctx, set.Files, root)
	for row := range d.items {
		d.items[row].tags, d.items[row].coverage = nil, coverage{untagged: true}
	}
	for _, l := range listings {
		it := &d.items[l.row]
		it.tags, it.absent = append(it.tags, l.Tags...), append(it.absent, l.Absent...)
		it.unknown, it.partial = append(it.unknown, l.Unknown...), it.partial || l.Partial
		it.untagged = it.untagged && !l.SaysAnything()
		if origin, _ := dataset.ParseOrigin(l.Origin); origin != dataset.FromFile {
			if it.stated == nil {
				it.stated = map[dataset.Origin][]string{}
			}
			it.stated[origin] = append(it.stated[origin], strings.Join(slices.Concat(l.Tags, l.Absent), ""))
		}
	}
	d.takeSides(ctx, listings)
	d.words, d.minCount, d.publishedSplit = nil, 1, d.publishedSplit || set.Published
	for _, file := range set.Files {
		d.words, d.fixedSplit = append(d.words, file.Words...), d.fixedSplit || file.IsExact
	}
	if d.publishedSplit = d.publishedSplit || d.fixedSplit; d.words != nil {
		d.declareWords()
	}
	return listings, bad
}

// takeSides puts each item on the side that its entries give, or else its folder, or else its files' names.
func (d *draft) takeSides(ctx context.Context, listings []listing) {
	stated, implied := make([]side, len(d.items)), make([]side, len(d.items))
	for _, l := range listings {
		stated[l.row], implied[l.row] = max(stated[l.row], l.Side), max(implied[l.row], l.fileSide)
	}
	inTwo := map[string]bool{}
	for _, l := range listings {
		it := &d.items[l.row]
		if l.Side != noSide && l.Side != stated[l.row] ||
			cmp.Or(stated[l.row], it.side) == noSide && l.fileSide != noSide && l.fileSide != implied[l.row] {
			inTwo[it.label()] = true
		}
	}
	for row := range d.items {
		d.items[row].side = cmp.Or(stated[row], d.items[row].side, implied[row])
	}
	if len(inTwo) > 0 {
		work.Note(ctx, "%s listed in two splits, kept only in the later: %s",
			count(len(inTwo), "photo"), examples(slices.Sorted(maps.Keys(inTwo))))
	}
}

// declareWords keeps a declared vocabulary whole, and extends it to any other tags.
func (d *draft) declareWords() {
	d.minCount = 0
	for _, it := range d.items {
		d.words = append(d.words, it.tags...)
	}
	seen := map[string]bool{"": true} // A list of names may have gaps.
	d.words = slices.DeleteFunc(d.words, func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
}
