package tagfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
)

// A Side is the part of a published split that an image is in.
type Side int

// The sides. Where an image is listed on two, the later counts.
const (
	NoSide Side = iota
	Train
	Validation
	Test
)

var sideName = regexp.MustCompile(`^(?:(train|training|train[ _+-]?val|restval)|(val|valid|validation|dev)|` +
	`(test|testing|eval|evaluation|holdout))(?:[ _-]?(?:\d+|set|images|imgs|data))?$`)

// SideNamed reads names such as train, Validation and test2017.
func SideNamed(name string) Side {
	if match := sideName.FindStringSubmatch(format.Word(name)); match != nil {
		return Train + Side(slices.IndexFunc(match[1:], func(group string) bool { return group != "" }))
	}
	return NoSide
}

var wordsOfName = regexp.MustCompile(`\p{Lu}+\p{Ll}*\d*|\p{Ll}+\d*`)

// SideWithin reads the side from a longer name, such as instances_val2017 or TrainImagelist.
func SideWithin(name string) Side {
	if side := SideNamed(name); side != NoSide {
		return side
	}
	if match := sideSuffix.FindStringSubmatch(name); match != nil && !strings.EqualFold(match[1], "val") {
		return SideNamed(match[1]) // Pascal VOC's train_test has the test images of trains.
	}
	found := NoSide
	for _, word := range wordsOfName.FindAllString(name, -1) {
		switch side := SideNamed(word); {
		case side == NoSide, found == Train && side == Validation: // as in train_val_list
		case found != NoSide && side != found: // as in train_test_split
			return NoSide
		default:
			found = side
		}
	}
	return found
}

// SideOfFile reads the side from a file's name, or else from that of the folder that it is in.
func SideOfFile(path string) Side {
	if side := SideWithin(Stem(path)); side != NoSide {
		return side
	}
	return SideNamed(filepath.Base(filepath.Dir(path)))
}

// isSideless reports whether a cell of a split column says that the image is on no side.
func isSideless(cell string) bool {
	words := []string{"untagged", "unassigned", "unlabeled", "unlabelled"}
	return format.IsBlank(cell) || slices.Contains(words, strings.ToLower(cell))
}
