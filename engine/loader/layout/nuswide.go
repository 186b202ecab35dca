package layout

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

var (
	nusLabels   = regexp.MustCompile(`(?:^|/)(?:Lite_)?Labels_([^/]+?)(?:_(Train|Test))?\.txt$`)
	nusImages   = regexp.MustCompile(`(?i)^(train|test)?_?(imagelist|imageOutPutFileList)\.txt$`)
	nusConcepts = regexp.MustCompile(`(?i)(^|/)Concepts\d*\.txt$`)
)

// readNUSWIDE reads the release. Labels_CONCEPT_Train.txt has a flag for each line of TrainImagelist.txt, and
// likewise for Test. Failing those, Labels_CONCEPT.txt goes with Imagelist.txt.
func readNUSWIDE(ctx context.Context, s *Source) (*Set, error) {
	parse := func(path string) []string { return nusLabels.FindStringSubmatch(filepath.ToSlash(path)) }
	labels := prefer(s.matching(nusLabels), func(path string) bool { return parse(path)[2] != "" })
	if labels == nil {
		return nil, nil
	}
	lists := keep(s.Files, func(path string) bool { return nusImages.MatchString(filepath.Base(path)) })
	if lists == nil {
		lists = near(labels[0], "ImageList", nusImages)
	}
	if lists == nil {
		return nil, fmt.Errorf("%s has a flag for each line of NUS-WIDE's ImageList, which is missing; "+
			"unpack it beside Groundtruth", labels[0])
	}
	set := &Set{Kind: "NUS-WIDE", Published: true}
	for _, part := range []string{"Train", "Test", ""} {
		own := keep(labels, func(path string) bool { return parse(path)[2] == part })
		if own == nil {
			continue
		}
		list := keep(lists, func(path string) bool {
			return strings.EqualFold(nusImages.FindStringSubmatch(filepath.Base(path))[1], part)
		})
		if list == nil {
			return nil, fmt.Errorf("%s needs %sImagelist.txt, which is missing", own[0], part)
		}
		file, err := s.readImageList(list[0], tagfile.SideNamed(part))
		for i := 0; err == nil && ctx.Err() == nil && i < len(own); i++ {
			err = s.readConcept(file, own[i], format.Word(parse(own[i])[1]))
		}
		if err != nil {
			return nil, err
		}
		set.Files = append(set.Files, file)
	}
	if concepts := s.matching(nusConcepts); concepts != nil {
		order, err := format.ReadList(concepts[0], s.Options.Encoding)
		if err != nil {
			return nil, err
		}
		first := set.Files[0]
		labelled := keep(format.Words(order), func(word string) bool { return slices.Contains(first.Words, word) })
		first.Words = append(labelled, first.Words...)
	}
	return set, ctx.Err()
}

func (s *Source) readImageList(path string, side tagfile.Side) (*tagfile.File, error) {
	text, err := s.readText(path)
	file := &tagfile.File{Path: path}
	for number, line := range format.Lines(text) {
		entry := tagfile.Entry{Where: fmt.Sprintf("line %d", number), Image: line, Side: side, Checked: true}
		file.Entries = append(file.Entries, entry)
	}
	return file, err
}

func (s *Source) readConcept(images *tagfile.File, path, concept string) error {
	text, err := s.readText(path)
	if err != nil {
		return err
	}
	row := 0
	for number, line := range format.Lines(text) {
		flag, ok := format.ParseFlag(strings.Fields(line)[0])
		if !ok {
			return fmt.Errorf("%s: line %d has %.40q where it needs 0 or 1", path, number, line)
		}
		if flag == 1 && row < len(images.Entries) {
			images.Entries[row].Tags = append(images.Entries[row].Tags, concept)
		}
		row++
	}
	if row != len(images.Entries) {
		return fmt.Errorf("%s has %d flags for the %d images of %s", path, row, len(images.Entries), images.Path)
	}
	images.Words = append(images.Words, concept)
	return nil
}
