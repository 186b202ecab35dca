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
	yoloObject = regexp.MustCompile(`^(\d+)(?:\.0*)?(?:[\s,]+[-+.\deE]+){4,}$`)
	yoloStart  = regexp.MustCompile(`^\W*\d+(\.0*)?[ ,\t]+[-+.\deE ,\t]*\d[.]\d[-+.\deE ,\t]*(\r|\n|$)`)
	yoloConfig = regexp.MustCompile(`(?i)\.ya?ml$`)
	yoloNames  = regexp.MustCompile(`(?i)^(classes\.txt|.*\.names|_darknet\.labels)$`)
	yoloList   = regexp.MustCompile(`(?i)(^|/)(train|val|valid|validation|test)\.txt$`)
	anyWord    = regexp.MustCompile(`\w`)
	namesKey   = regexp.MustCompile(`(?m)^["']?names["']?\s*:`)
)

// readYOLO reads a file for each photo, whose lines are a class number and then a box, polygon or pose.
// The classes are named, and the split is given, by Ultralytics' YAML file or by Darknet's lists.
func readYOLO(ctx context.Context, s *Source) (*Set, error) {
	labels := s.namedAfterPhotos(".txt")
	first := slices.IndexFunc(labels, opensWith(anyWord))
	if first < 0 || !opensWith(yoloStart)(labels[first]) {
		return nil, nil
	}
	config := s.yoloConfig(labels[first])
	sides, err := s.yoloSides(config)
	if err != nil {
		return nil, err
	}
	entries, err := readAll(ctx, labels, s.readObjects)
	if err != nil {
		return nil, err
	}
	file := &tagfile.File{}
	for i, entry := range entries {
		s.add(file, s.nameOf(labels[i]), entry)
	}
	if config != "" {
		s.addBackgrounds(file)
	}
	takeSides(file, sides)
	if config != "" {
		err = s.nameFrom(file, config)
	} else if names := near(labels[first], "", yoloNames); names != nil {
		err = s.nameFrom(file, names[0])
	} else if !s.Options.Numbered {
		file.Notes = append(file.Notes, "no data.yaml or classes.txt names the classes; word_names=FILE does")
	}
	return &Set{Kind: "YOLO", Files: []*tagfile.File{file}, Published: true}, err
}

func (s *Source) readObjects(path string) (tagfile.Entry, error) {
	text, err := s.readText(path)
	entry := tagfile.Entry{Where: path, Checked: true}
	for number, line := range format.Lines(text) {
		if match := yoloObject.FindStringSubmatch(line); match == nil {
			entry.Problem = fmt.Errorf("line %d is not a class number and then coordinates", number)
		} else if !slices.Contains(entry.Tags, match[1]) {
			entry.Tags = append(entry.Tags, match[1])
		}
	}
	return entry, err
}

// yoloConfig returns the YAML file that names the classes, if there is one.
func (s *Source) yoloConfig(label string) string {
	paths := s.matching(yoloConfig)
	if paths == nil {
		paths = near(label, "", yoloConfig)
	}
	paths = keep(paths, func(path string) bool {
		text, _ := s.readText(path) // What is not text names nothing.
		return namesKey.MatchString(text)
	})
	paths = prefer(paths, func(path string) bool { return strings.HasPrefix(tagfile.Stem(path), "data") })
	if paths == nil {
		return ""
	}
	return paths[0]
}

// addBackgrounds adds the photos with no file, which to Ultralytics have no objects, unless
// none in their folder has one, as in a test split whose labels are withheld.
func (s *Source) addBackgrounds(file *tagfile.File) {
	labelled := map[string]bool{}
	for _, entry := range file.Entries {
		labelled[entry.Image], labelled[path.Dir(entry.Image)] = true, true
	}
	backgrounds := keep(s.Photos, func(photo string) bool { return !labelled[photo] && labelled[path.Dir(photo)] })
	for _, photo := range backgrounds {
		file.Entries = append(file.Entries, tagfile.Entry{Where: photo, Image: photo, Checked: true})
	}
	if backgrounds != nil {
		file.Notes = append(file.Notes, "photos with no label file have no objects: "+format.Listed(backgrounds))
	}
}
