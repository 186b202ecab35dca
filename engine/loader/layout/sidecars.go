package layout

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"egsh/engine/dataset/photo/keywords"
	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

// readEachPhotos reads a file for each photo. The file's name says which, since the name inside is often stale.
func (s *Source) readEachPhotos(ctx context.Context, paths []string) (*tagfile.File, error) {
	files, err := readAll(ctx, paths, func(path string) (*tagfile.File, error) {
		return tagfile.Read(ctx, path, s.Options)
	})
	if err != nil {
		return nil, err
	}
	all := &tagfile.File{}
	for _, file := range files {
		for _, entry := range file.Entries {
			name := s.nameOf(file.Path)
			if entry.Where = file.Path; s.photosFor(name) == nil && s.Options.IsImage(entry.Image) {
				name = entry.Image
			}
			s.add(all, name, entry)
		}
	}
	return all, nil
}

// add gives an entry to the photos that a name stands for.
func (s *Source) add(file *tagfile.File, name string, entry tagfile.Entry) {
	for _, entry.Image = range s.imagesFor(name) {
		file.Entries = append(file.Entries, entry)
	}
}

var labelMeStart = regexp.MustCompile(`"shapes"\s*:\s*\[`)

func readLabelMe(ctx context.Context, s *Source) (*Set, error) {
	paths := s.sidecars(ctx, ".json")
	if paths == nil || !opensWith(labelMeStart)(paths[0]) {
		return nil, nil
	}
	file, err := s.readEachPhotos(ctx, paths)
	return &Set{Kind: tagfile.LabelMe, Files: []*tagfile.File{file}}, err
}

// readTextSidecars reads a.txt or a.jpg.txt for each photo.
func readTextSidecars(ctx context.Context, s *Source) (*Set, error) {
	paths := s.sidecars(ctx, ".txt")
	contents, err := readAll(ctx, paths, s.readText)
	if paths == nil || err != nil {
		return nil, err
	}
	var texts []tagfile.Text
	for i, path := range paths {
		for _, image := range s.imagesFor(s.nameOf(path)) {
			texts = append(texts, tagfile.Text{Path: path, Image: image, Content: contents[i]})
		}
	}
	file, err := tagfile.FromTexts(texts, s.Options)
	if err != nil || !file.HasTags() {
		return nil, err
	}
	return &Set{Kind: "a text file for each photo", Files: []*tagfile.File{file}}, nil
}

// readKeywordSidecars reads XMP sidecars that are kept apart from their photos.
func readKeywordSidecars(ctx context.Context, s *Source) (*Set, error) {
	paths := s.sidecars(ctx, ".xmp")
	found, err := readAll(ctx, paths, keywords.InFile)
	if paths == nil || err != nil {
		return nil, err
	}
	file := &tagfile.File{}
	for i, path := range paths {
		s.add(file, s.nameOf(path), tagfile.Entry{Where: path, Tags: format.CleanTags(found[i].Words())})
	}
	return &Set{Kind: "XMP sidecars", Files: []*tagfile.File{file}}, nil
}

// Keywords reads the XMP and IPTC keywords inside the photos, and in their sidecars.
func Keywords(ctx context.Context, s Source) (*Set, error) {
	entries, err := readAll(ctx, s.Photos, func(photo string) (tagfile.Entry, error) {
		found, err := keywords.Read(filepath.Join(s.Root, photo))
		return tagfile.Entry{Where: "keywords", Image: photo, Tags: format.CleanTags(found.Words()), Problem: err}, nil
	})
	return &Set{Kind: "XMP and IPTC keywords", Files: []*tagfile.File{{Entries: entries}}}, err
}

// KeywordShare estimates the share of the photos that have keywords.
func KeywordShare(ctx context.Context, s Source) float64 {
	const sampled = 200
	photos := s.Photos
	s.Photos = nil
	for i := range min(sampled, len(photos)) {
		s.Photos = append(s.Photos, photos[i*len(photos)/min(sampled, len(photos))])
	}
	set, _ := Keywords(ctx, s) // Only cancelling makes it fail.
	tagged := slices.DeleteFunc(set.Files[0].Entries, func(e tagfile.Entry) bool { return !e.SaysAnything() })
	return float64(len(tagged)) / float64(max(len(s.Photos), 1))
}
