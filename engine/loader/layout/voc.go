package layout

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

var (
	vocList       = regexp.MustCompile(`(?i)(^|/)ImageSets/(Main/)?[^/]+\.txt$`)
	vocAnnotation = regexp.MustCompile(`(?i)(^|/)Annotations/.*\.xml$`)
	vocStart      = regexp.MustCompile(`<annotation[\s>]`)
	vocPhotos     = regexp.MustCompile(`(?i)(^|/)JPEGImages/`)
	vocMasks      = regexp.MustCompile(`(?i)(^|/)Segmentation(Class|Object)[^/]*/`)
	vocLine       = regexp.MustCompile(`^(.*?)(?:\s+(-?1|0))?$`)
)

// vocLists is what ImageSets/Main says.
type vocLists struct {
	tagfile.File                // an entry for each image, in the order first met
	rows         map[string]int // of each image's entry
}

// readVOC reads Pascal VOC. ImageSets/Main has SET.txt, which lists the images of a side, and CLASS_SET.txt,
// which marks each 1, −1, or 0 where it is difficult. An image that no class marks has its XML file read.
func readVOC(ctx context.Context, whole *Source) (*Set, error) {
	paths := whole.matching(vocList)
	if paths == nil && whole.matching(xmlFile) == nil {
		return nil, nil
	}
	s := *whole
	isMask := vocMasks.MatchString
	if slices.ContainsFunc(s.Photos, vocPhotos.MatchString) {
		isMask = func(photo string) bool { return !vocPhotos.MatchString(photo) }
	}
	s.byStem, s.Photos = nil, keep(s.Photos, func(photo string) bool { return !isMask(photo) })
	annotations := s.sidecars(ctx, ".xml")
	if !s.HasClasses || paths != nil {
		annotations = append(annotations, s.matching(vocAnnotation)...)
	}
	annotations = slices.Compact(slices.Sorted(slices.Values(annotations)))
	if len(annotations) > 0 && !opensWith(vocStart)(annotations[0]) {
		annotations = nil
	}
	lists := vocLists{rows: map[string]int{}}
	for _, path := range paths {
		if err := lists.read(&s, path); err != nil {
			return nil, err
		}
	}
	if err := lists.complete(ctx, &s, annotations); err != nil || !lists.HasTags() {
		return nil, err
	}
	return &Set{Kind: tagfile.VOC, Files: []*tagfile.File{&lists.File}, Published: true, IsMask: isMask}, nil
}

func (l *vocLists) entry(image, where string) *tagfile.Entry {
	if _, seen := l.rows[image]; !seen {
		l.rows[image], l.Entries = len(l.Entries), append(l.Entries, tagfile.Entry{Where: where, Image: image})
	}
	return &l.Entries[l.rows[image]]
}

func (l *vocLists) read(s *Source, file string) error {
	text, err := s.readText(file)
	if err != nil {
		return err
	}
	name := tagfile.Stem(file)
	cut := strings.LastIndex(name, "_")
	class, side := format.Word(name[:max(cut, 0)]), tagfile.SideNamed(name[cut+1:])
	photos := path.Join(path.Dir(s.within(file)), "JPEGImages")
	for number, line := range format.Lines(text) {
		match := vocLine.FindStringSubmatch(line)
		if class == "" || s.photosFor(line) != nil { // The number is a part of the name.
			match = []string{line, line, ""}
		}
		for _, image := range s.imagesFor(path.Join(photos, match[1])) {
			entry := l.entry(image, fmt.Sprintf("%s: line %d", file, number))
			entry.Side = max(entry.Side, side) // val is within trainval.
			switch match[2] {
			case "":
				continue
			case "1":
				entry.Tags, entry.Checked = append(entry.Tags, class), true
			case "0":
				entry.Unknown = append(entry.Unknown, class)
			default:
				entry.Checked = true
			}
			if !slices.Contains(l.Words, class) {
				l.Words = append(l.Words, class)
			}
		}
	}
	return nil
}

// complete reads the XML files that the lists have not made needless. Where the lists hold a split, an
// image on neither side is no part of the benchmark.
func (l *vocLists) complete(ctx context.Context, s *Source, annotations []string) error {
	sides := map[tagfile.Side]bool{}
	for _, entry := range l.Entries {
		sides[entry.Side] = true
	}
	delete(sides, tagfile.NoSide)
	outside := 0
	annotations = keep(annotations, func(file string) bool {
		row, isListed := l.rows[s.imagesFor(s.nameOf(file))[0]]
		if !isListed && len(sides) > 1 && s.photosFor(s.nameOf(file)) != nil {
			outside++
			return false
		}
		return !isListed || !l.Entries[row].Checked
	})
	objects, err := s.readEachPhotos(ctx, annotations)
	if err != nil {
		return err
	}
	for _, read := range objects.Entries {
		if _, isListed := l.rows[read.Image]; isListed || len(sides) < 2 {
			entry := l.entry(read.Image, read.Where)
			entry.Tags, entry.Unknown, entry.Checked = read.Tags, read.Unknown, true
		}
	}
	if outside > 0 {
		l.Notes = append(l.Notes, fmt.Sprintf("XML files not read, as ImageSets/Main has them in no split: %d",
			outside))
	}
	return nil
}
