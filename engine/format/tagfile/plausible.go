package tagfile

import (
	"fmt"
	"strings"
	"unicode"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
)

// sentenceWords are more than a tag has.
const sentenceWords = 6

// debris are what tags come out as when the wrong column is read, or is split in the wrong places.
var debris = []struct {
	what string
	is   func(tag string) bool
}{
	{"coordinates or scores", func(tag string) bool {
		return listsOnly(isNumber)(tag) && !format.IsInteger(tag) && strings.ContainsAny(tag, ".,; ")
	}},
	{"punctuation", func(tag string) bool {
		isPlain := !strings.ContainsFunc(tag, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsLetter(r) })
		return isPlain && !strings.ContainsAny(tag, "0123456789") || strings.ContainsAny(tag, "{}") ||
			strings.Count(tag, "[") != strings.Count(tag, "]")
	}},
	{"the names of files", func(tag string) bool { return photo.HasExtension(tag) || strings.Contains(tag, "://") }},
	{"sentences", func(tag string) bool { return strings.Count(tag, " ") >= sentenceWords-1 }},
}

// checkPlausible refuses a reading in which a third of the tags are not words, or all are flags.
func (t *table) checkPlausible(file *File, columns []int, o Options) error {
	uses, all := map[string]int{}, 0
	var first []*Entry // to have each tag
	var tags []string
	for i := range file.Entries {
		for _, tag := range file.Entries[i].Tags {
			if all, uses[tag] = all+1, uses[tag]+1; uses[tag] == 1 {
				tags, first = append(tags, tag), append(first, &file.Entries[i])
			}
		}
	}
	for _, kind := range debris {
		found, example := 0, -1
		for i, tag := range tags {
			if kind.is(tag) {
				if found += uses[tag]; example < 0 {
					example = i
				}
			}
		}
		if 3*found > all {
			return fmt.Errorf("%w: %s gives %.60q, and many are %s; choose the column with tag_column=, "+
				"or if this is right, say what parts the tags with tag_separator=",
				ErrNotWords, first[example].Where, tags[example], kind.what)
		}
	}
	isClass := o.Numbered || o.TagColumns != nil || t.header != nil && len(columns) == 1
	for _, tag := range tags {
		if !bitString.MatchString(tag) && (!isFlag(tag) || isClass) {
			return nil
		}
	}
	if len(tags) < 2 || isClass && len(tags) < 4 {
		return nil
	}
	return fmt.Errorf("%w: they are all flags (%s); if they number classes, name them with word_names=[first,second], "+
		"and otherwise give every image as many flags", ErrNotWords, format.Listed(tags))
}
