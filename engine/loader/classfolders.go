package loader

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// peelSharedFolders removes the leading folders that every photo is in, such as images/.
func (d *draft) peelSharedFolders() {
	shared := d.items[0].folders
	for _, it := range d.items {
		for !slices.Equal(shared, it.folders[:min(len(shared), len(it.folders))]) {
			shared = shared[:len(shared)-1]
		}
	}
	for row := range d.items {
		d.items[row].folders = d.items[row].folders[len(shared):]
	}
}

// readSplitFolders takes sides from folders such as train/ and test/. Alone,
// train/ may well hold trains. Training photos then come first.
func (d *draft) readSplitFolders() {
	for row := range d.items {
		parts := strings.Split(d.items[row].files[0], "/")
		d.items[row].folders, d.items[row].side = parts[:len(parts)-1], noSide
	}
	if len(d.items) == 0 {
		return
	}
	d.peelSharedFolders()
	for depth := range 2 { // The split is above the classes, or else within each.
		found := map[side]bool{}
		sideOf := func(it item) side {
			if len(it.folders) <= depth {
				return noSide
			}
			return tagfile.SideNamed(it.folders[depth])
		}
		for _, it := range d.items {
			found[sideOf(it)] = true
		}
		if delete(found, noSide); len(found) < 2 {
			continue
		}
		for row := range d.items {
			it := &d.items[row]
			if it.side = sideOf(*it); it.side != noSide {
				it.folders = slices.Delete(it.folders, depth, depth+1)
			}
		}
		d.peelSharedFolders()
		slices.SortStableFunc(d.items, func(a, b item) int { return int(a.side - b.side) })
		return
	}
}

// class is the word of the folder that a photo is in.
func (it *item) class() []string {
	return format.Words(it.folders[:min(1, len(it.folders))])
}

// datedFolder matches the names that cameras and photo managers give: 2019, 2019-07-04 Rome, 100CANON, DCIM.
var datedFolder = regexp.MustCompile(`^((19|20)\d\d([-_. ].*|[01]\d[0-3]\d.*)?|\d{3}[A-Z_][A-Z\d_]{4}|DCIM)$`)

func (d *draft) areFoldersDates() bool {
	dated, all := map[string]bool{}, map[string]bool{}
	for _, it := range d.items {
		if len(it.folders) > 0 {
			if all[it.folders[0]] = true; datedFolder.MatchString(it.folders[0]) {
				dated[it.folders[0]] = true
			}
		}
	}
	return 2*len(dated) > len(all)
}

// hasClasses reports whether the photos are in folders that could be their classes. One folder
// alone, beside loose photos or a test folder, may as well be images/ or unsorted/.
func (d *draft) hasClasses() bool {
	classes := map[string]bool{}
	for _, it := range d.items {
		for _, class := range it.class() {
			classes[class] = true
		}
	}
	return len(classes) > 1 && !d.areFoldersDates()
}

func (d *draft) tagFromFolders(ctx context.Context) {
	d.description = "photos tagged by their folders"
	classes, nested := map[string]bool{}, ""
	for row := range d.items {
		it := &d.items[row]
		if it.tags = it.class(); len(it.tags) > 0 {
			classes[it.tags[0]] = true
		}
		it.untagged = len(it.tags) == 0
		if len(it.folders) > 1 {
			nested = it.files[0]
		}
	}
	if nested != "" && len(classes) > 1 {
		work.Note(ctx, "only the outer folder is a class, for photos such as %s", nested)
	}
	d.mergeCopies(func(*item) string { return "" })
}

// mergeCopies makes one image, with all their tags, of identical photos on one side that have the same key.
func (d *draft) mergeCopies(keyOf func(*item) string) {
	type identity struct {
		hash cache.Key
		side side
		key  string
	}
	first := map[identity]*item{}
	d.drop(func(it *item) bool {
		id := identity{it.Hash, it.side, keyOf(it)}
		original, seen := first[id]
		if it.problem != nil {
			return false
		}
		if !seen {
			first[id] = it
			return false
		}
		original.files = append(original.files, it.files...)
		original.tags = append(original.tags, it.tags...)
		original.truth = append(original.truth, it.truth...)
		original.untagged = original.untagged && it.untagged
		return true
	})
}
