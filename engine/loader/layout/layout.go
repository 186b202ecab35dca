// Package layout recognises the ways in which labelled photo sets are published, and reads their tags.
//
// Each layout has a small reader that knows it by its own marks, and otherwise declines.
package layout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

// A Source is photos, and the files that may say something about them.
type Source struct {
	Root       string
	Photos     []string // paths within Root, with forward slashes
	Files      []string // paths that can be opened
	HasClasses bool     // the photos' folders could be their tags, so a few stray files are no layout
	Options    tagfile.Options

	byStem map[string][]string
}

// A Set is what a layout says.
type Set struct {
	Kind      string // the layout's name
	Files     []*tagfile.File
	Published bool                    // its split is a benchmark's, and stays whole
	IsMask    func(photo string) bool // which pictures are annotations, and no photos; may be nil
}

// A reader returns nil for a source that is not in its layout.
type reader func(ctx context.Context, s *Source) (*Set, error)

// readers are tried in order, those with the surest marks first.
var readers = []reader{
	readLabels, readNUSWIDE, readCelebA, readOpenImages, readCOCO, readVOC, readYOLO,
	readRoboflow, readHuggingFace, readCVAT, readLabelMe, readTextSidecars,
}

// Recognise reads a source that is in a known layout, and returns nil for any other.
func Recognise(ctx context.Context, s Source) (*Set, error) {
	if len(s.Files) == 0 {
		return nil, nil
	}
	for _, read := range readers {
		if set, err := read(ctx, &s); set != nil || err != nil {
			return set, err
		}
	}
	return nil, ctx.Err()
}

// Gather reads the files that a folder or a glob stands for: as a layout, or else each as a tag file.
func Gather(ctx context.Context, s Source) (*Set, error) {
	if set, err := Recognise(ctx, s); set != nil || err != nil {
		return set, err
	}
	if set, err := readKeywordSidecars(ctx, &s); set != nil || err != nil {
		return set, err
	}
	files, err := s.readEach(ctx, slices.DeleteFunc(slices.Clone(s.Files), func(path string) bool {
		return !tagfile.HasExtension(path)
	}))
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("none of the photos is named in %s", format.Listed(s.Files))
	}
	return Of(files), err
}

// Of makes a set of tag files. If they are all bare lists of images, and are named for words and not
// for sides, each lists the images of its word.
func Of(files []*tagfile.File) *Set {
	set := &Set{Files: files}
	for _, file := range files {
		if set.Kind == "" || set.Kind == tagfile.ListOfImages {
			set.Kind = file.Kind
		}
	}
	isOther := func(file *tagfile.File) bool {
		return file.HasTags() || tagfile.SideNamed(tagfile.WordOfFile(file.Path)) != tagfile.NoSide ||
			slices.ContainsFunc(file.Entries, func(e tagfile.Entry) bool { return e.Side != tagfile.NoSide })
	}
	words := map[string]bool{}
	for _, file := range files {
		words[tagfile.WordOfFile(file.Path)] = true
	}
	isSplit := len(words) == len(files) && !slices.ContainsFunc(files, func(f *tagfile.File) bool {
		return tagfile.SideWithin(tagfile.Stem(f.Path)) == tagfile.NoSide
	})
	if len(words) < 2 || isSplit || slices.ContainsFunc(files, isOther) {
		return set
	}
	set.Kind = "a list of images for each word"
	for _, file := range files {
		word := tagfile.WordOfFile(file.Path)
		for i := range file.Entries {
			file.Entries[i].Tags = []string{word}
		}
	}
	return set
}

// readEach reads tag files, but for those that name none of the photos, such as a split's that was not downloaded.
func (s *Source) readEach(ctx context.Context, paths []string) (files []*tagfile.File, err error) {
	for _, path := range paths {
		file, err := tagfile.Read(ctx, path, s.Options)
		if errors.Is(err, tagfile.ErrNoImages) {
			continue
		} else if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(file.Entries, func(e tagfile.Entry) bool { return s.Options.IsImage(e.Image) }) {
			files = append(files, file)
		}
	}
	return files, nil
}

// readSet is readEach for a layout, which is not there unless some file has tags.
func (s *Source) readSet(ctx context.Context, kind string, paths []string) (*Set, error) {
	files, err := s.readEach(ctx, paths)
	if err != nil || !slices.ContainsFunc(files, (*tagfile.File).HasTags) {
		return nil, err
	}
	return &Set{Kind: kind, Files: files, Published: true}, nil
}
