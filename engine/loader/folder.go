package loader

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// readFolder reads a user's photos, tagged by files or by the folders that
// they are in. A tag file stands for the folder that holds it.
func readFolder(ctx context.Context, where string, o *options) (*draft, error) {
	name, tagFiles := baseName(where), []string{where}
	switch {
	case isFolder(where):
		tagFiles = o.texts("tags")
	case photo.HasExtension(where):
		return nil, fmt.Errorf("%s is one photo, and a dataset needs many; load its folder, or annotate it", where)
	case !isTagFile(where):
		return nil, fmt.Errorf("%s is not a dataset; load a folder of photos, a tag file among them (%s), or an ARFF, NPZ or MAT file", where, strings.Join(tagExtensions, ", "))
	default:
		where, name = filepath.Dir(where), baseName(filepath.Dir(where))
	}
	d, others, err := listPhotos(ctx, where)
	if err != nil {
		return nil, err
	}
	d.name, d.minCount = name, 1
	d.readSplitFolders()
	if tagFiles != nil {
		d.description = "photos tagged by " + strings.Join(tagFiles, " and ")
		return d, d.tagFromFiles(ctx, tagFiles, o)
	}
	d.description = "photos tagged by their folders"
	if classes := d.tagFromFolders(ctx); len(classes) == 0 {
		if d.description = "untagged photos"; slices.ContainsFunc(others, isTagFile) {
			return nil, errNoTags(where, others)
		}
	}
	return d, nil
}

var tagExtensions = []string{".csv", ".tsv", ".txt", ".json", ".jsonl"}

func isTagFile(name string) bool {
	return slices.Contains(tagExtensions, strings.ToLower(path.Ext(name)))
}

func errNoTags(folder string, others []string) error {
	hint := "tags=FILE"
	if at := slices.IndexFunc(others, isTagFile); at >= 0 {
		hint = "tags=" + others[at]
	}
	return fmt.Errorf("the photos in %s have no tags; put them in a folder for each class, or name a tag file, as in %s", folder, hint)
}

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
		d.items[row].folders = parts[:len(parts)-1]
	}
	d.peelSharedFolders()
	for depth := range 2 { // The split is above the classes, or else within each.
		found := map[side]bool{}
		sideOf := func(it item) side {
			if len(it.folders) <= depth {
				return noSide
			}
			return sideNamed(it.folders[depth])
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

// tagFromFolders returns the classes that it found.
func (d *draft) tagFromFolders(ctx context.Context) map[string]bool {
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
	return classes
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
		original.tags, original.truth = append(original.tags, it.tags...), append(original.truth, it.truth...)
		original.untagged = original.untagged && it.untagged
		return true
	})
}
