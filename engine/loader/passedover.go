package loader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/format/tagfile"
	"egsh/engine/loader/layout"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// largestProbed keeps a file of embeddings among the photos from slowing every load.
const largestProbed = 64 << 20

// candidates are the files near the top of a folder that could be tag files, less any that a setting names.
func candidates(s layout.Source, o *options) (paths []string) {
	const mostFiles, mostFolders = 24, 2
	named := map[string]bool{}
	for _, name := range fileSettings {
		for _, path := range o.given(name) {
			named[absolute(o.locate(path))] = true
		}
	}
	for depth := range mostFolders + 1 {
		for _, path := range s.Files {
			within, _ := filepath.Rel(s.Root, path) // The files were listed from the root.
			if strings.Count(filepath.ToSlash(within), "/") == depth && tagfile.HasExtension(path) &&
				!named[absolute(path)] {
				paths = append(paths, path)
			}
		}
	}
	return paths[:min(len(paths), mostFiles)]
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func noteUnread(ctx context.Context, paths []string) {
	if len(paths) > 0 {
		work.Note(ctx, "not read, unless tags= names them: %s", examples(paths))
	}
}

// tagByFoldersOrAsk takes class folders for tags, or leaves the photos untagged, unless that would pass over
// files that tag them. Files that only repeat the classes may still give the split.
func (d *draft) tagByFoldersOrAsk(ctx context.Context, s layout.Source, o *options) error {
	var telling, agreeing []*tagfile.File
	var unread, unclear []string
	for _, path := range candidates(s, o) {
		if info, err := os.Stat(path); err == nil && info.Size() > largestProbed {
			unread = append(unread, path)
			continue
		}
		switch file, err := tagfile.Read(ctx, path, s.Options); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, tagfile.ErrNoImages), errors.Is(err, tagfile.ErrNotWords),
			errors.Is(err, tagfile.ErrGraded):
		case errors.Is(err, tagfile.ErrUnclear):
			unclear = append(unclear, path)
		case err != nil:
			unread = append(unread, path)
		case file.IsGuesses:
		case file.HasTags() && (!s.HasClasses || !d.agreesWithFolders(file, s.Root)):
			telling = append(telling, file)
		default:
			agreeing = append(agreeing, file)
		}
	}
	var paths []string
	for _, file := range telling {
		paths = append(paths, file.Path)
	}
	listings := d.listingsOf(telling, s.Root)
	if paths = append(paths, unclear...); !s.HasClasses && paths != nil || 4*countRows(listings) >= 3*len(d.items) {
		return errPassedOver(s, paths)
	}
	noteUnread(ctx, append(paths, unread...))
	if !s.HasClasses {
		if slices.ContainsFunc(d.items, func(it item) bool { return len(it.folders) > 0 }) {
			work.Note(ctx, "the folders do not look like classes; tags=%s takes their names for tags", classFolders)
		}
		d.leaveUntagged()
		return nil
	}
	d.takeListedSplit(ctx, agreeing, s.Root)
	d.tagFromFolders(ctx)
	return nil
}

func errPassedOver(s layout.Source, paths []string) error {
	for i, path := range paths {
		if within, _ := filepath.Rel(s.Root, path); !exists(within) { // Settings also look in the root.
			paths[i] = within
		}
	}
	named := paths[0]
	isSideless := func(path string) bool { return tagfile.SideOfFile(path) == noSide }
	if sides := slices.DeleteFunc(slices.Clone(paths), isSideless); len(sides) > 1 {
		named = "[" + strings.Join(sides, ",") + "]"
	}
	instead := "tags=" + noTags + " leaves them untagged"
	if s.HasClasses {
		instead = "tags=" + classFolders + " takes their folders' names instead"
	}
	return fmt.Errorf("the photos in %s seem to be tagged by %s; tags=%s reads that, and %s",
		s.Root, examples(paths), setting.Quote(named), instead)
}

// listingsOf matches files to the items, with no note and no mark on them.
func (d *draft) listingsOf(files []*tagfile.File, root string) []listing {
	if files == nil {
		return nil
	}
	trial := draft{items: slices.Clone(d.items)}
	listings, _ := trial.match(context.Background(), files, root)
	return listings
}

func countRows(listings []listing) int {
	rows := map[int]bool{}
	for _, l := range listings {
		rows[l.row] = true
	}
	return len(rows)
}

// agreesWithFolders reports whether a file gives all the photos of each class one and the same tag.
func (d *draft) agreesWithFolders(file *tagfile.File, root string) bool {
	tagOf, classOf := map[string]string{}, map[string]string{}
	listings, sameNames := d.listingsOf([]*tagfile.File{file}, root), true
	for _, l := range listings {
		class := strings.Join(d.items[l.row].class(), "")
		if len(l.Tags) == 0 {
			continue
		}
		tag, seen := tagOf[class]
		other, taken := classOf[l.Tags[0]]
		if len(l.Tags) > 1 || seen && tag != l.Tags[0] || taken && other != class {
			return false
		}
		tagOf[class], classOf[l.Tags[0]] = l.Tags[0], class
		sameNames = sameNames && l.Tags[0] == class
	}
	return sameNames || 2*len(tagOf) <= len(listings) // With a photo in each folder, any tags would agree.
}

// takeListedSplit takes the split from lists such as train.txt and test.txt, if the folders give
// none, and the lists put every photo on one side.
func (d *draft) takeListedSplit(ctx context.Context, files []*tagfile.File, root string) {
	if files == nil || slices.ContainsFunc(d.items, func(it item) bool { return it.side != noSide }) {
		return
	}
	sides, found := make([]side, len(d.items)), map[side]bool{}
	var paths []string
	for _, file := range files {
		for _, l := range d.listingsOf([]*tagfile.File{file}, root) {
			if l.Side == noSide {
				l.Side = l.fileSide
			}
			if l.Side == noSide {
				continue
			}
			if sides[l.row] != noSide && (sides[l.row] == testSide) != (l.Side == testSide) {
				work.Note(ctx, "the lists in %s give several splits; choose one with tags=[TRAIN,TEST]",
					filepath.Dir(file.Path))
				return
			}
			sides[l.row], found[l.Side], paths = max(sides[l.row], l.Side), true, append(paths, file.Path)
		}
	}
	if paths = slices.Compact(paths); len(found) < 2 || slices.Contains(sides, noSide) {
		noteUnread(ctx, paths)
		return
	}
	for row, side := range sides {
		d.items[row].side = side
	}
	work.Note(ctx, "the split is that of %s", examples(paths))
}
