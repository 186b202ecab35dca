package tagfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
)

// A choice is the columns that hold the tags.
type choice struct {
	columns    []int
	areFlags   bool // each column is a word, and not lists of words
	confidence int  // the column that grades the tags, or -1
}

// everyFlag is the value of tag_column that stands for all the columns of flags.
const everyFlag = "flags"

var (
	tagHeading = regexp.MustCompile(`^(tag|label|keyword|word|class|categor|concept|annotation|choice)` +
		`(?:s|es|y|ies)?(?:names?|list)?\d*$`)
	// weakTagHeading counts only where no column has a tagHeading.
	weakTagHeading = regexp.MustCompile(`(tags|labels?|keywords|classes|subject|targets?|` +
		`(label|class|category|attribute|tag)ids?)$`)
	// bookkeeping matches the headings that tools add, whose 0 and 1 are no word's flags.
	bookkeeping = regexp.MustCompile(`^(id|idx|index|unnamed:\d+|level0|indexlevel0|k?fold|rank|width|height|depth|` +
		`[xy](min|max|[12])|bbox.*|area|iscrowd|difficult|(is)?(truncated|occluded)|is(groupof|depiction|inside)|` +
		`annotat(or|ionid)|leadtime|(created|updated)at|agreement|(image|photo|user|task)id)$`)
	captionHeading = regexp.MustCompile(`^(text|captions?|description|sentences?|prompt|title)$`)
)

func isFlag(cell string) bool {
	_, ok := format.ParseFlag(cell)
	return ok || cell == "?"
}

func isNumber(cell string) bool {
	_, ok := format.ParseNumber(cell)
	return ok
}

func isGrade(cell string) bool { return isFlag(cell) || isNumber(cell) }

func isShare(cell string) bool {
	x, ok := format.ParseNumber(cell)
	return ok && x >= 0 && x <= 1
}

// listsOnly returns a test that every item of a cell passes another.
func listsOnly(passes func(string) bool) func(string) bool {
	return func(cell string) bool {
		return passes(cell) || !slices.ContainsFunc(format.ListItems(cell), func(item string) bool {
			return !passes(item)
		})
	}
}

func filter(columns []int, keep func(col int) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(col int) bool { return !keep(col) })
}

// holdsFlags allows for some slips, so that they are reported.
func (t *table) holdsFlags(col int) bool {
	filled, flagged := t.count(col, isFlag)
	return 2*flagged > filled || filled == 0
}

func (t *table) isBookkeeping(col int) bool {
	heading := t.heading(col)
	return bookkeeping.MatchString(heading) || flagSplitHeading.MatchString(heading) ||
		sureSplitHeading.MatchString(heading)
}

func (t *table) chooseColumns(o Options, image int, others []int, repeats bool) (chosen choice, err error) {
	switch {
	case o.TagColumns != nil:
		chosen, err = t.namedColumns(o, others)
	case t.header == nil:
		return t.unheadedColumns(image, others, repeats)
	default:
		chosen, err = t.headedColumns(o, others, repeats)
	}
	if chosen.confidence = -1; !chosen.areFlags {
		chosen.confidence = t.confidenceColumn(filter(others, func(col int) bool {
			return !slices.Contains(chosen.columns, col)
		}), repeats)
	}
	return chosen, err
}

// namedColumns finds those of tag_column: by heading, by number, or by a key that they are or are within.
func (t *table) namedColumns(o Options, others []int) (chosen choice, err error) {
	for _, name := range o.TagColumns {
		col, err := format.FindColumn(t.header, name, t.width)
		found := []int{col}
		if err != nil {
			found = filter(others, func(col int) bool {
				if t.nested && strings.HasPrefix(format.Plain(t.label(col)), format.Plain(name)+".") {
					return t.holdsFlags(col) || t.holdsTags(col)
				}
				return t.heading(col) == format.Plain(name) || name == everyFlag && t.isWord(col, o)
			})
		}
		if len(found) == 0 {
			return chosen, err
		}
		chosen.columns = append(chosen.columns, found...)
	}
	if lists := filter(chosen.columns, t.holdsTags); t.nested && len(lists) > 0 {
		chosen.columns = lists
	}
	flags := filter(chosen.columns, func(col int) bool { return t.holdsFlags(col) || t.isWord(col, o) })
	isClass := len(flags) == 1 && (t.header == nil || tagHeading.MatchString(t.heading(flags[0])))
	chosen.areFlags = len(flags) == len(chosen.columns) && !isClass
	return chosen, nil
}

// isWord reports whether a column says of one word whether each image has it.
func (t *table) isWord(col int, o Options) bool {
	return !t.isBookkeeping(col) && (t.holdsFlags(col) || o.MinConfidence != nil && t.all(col, isShare))
}

// holdsTags reports whether a column is headed as tags are, and is not just a word such as "label".
func (t *table) holdsTags(col int) bool {
	isName := t.heading(col) == "name" && t.title(col) != t.label(col) // such as objects.name
	return (tagHeading.MatchString(t.heading(col)) || isName) && (!t.holdsFlags(col) || !t.isFilled(col))
}

func (t *table) headedColumns(o Options, others []int, repeats bool) (choice, error) {
	others = filter(others, func(col int) bool { return !t.isBookkeeping(col) })
	named := t.tagColumns(others)
	rest := filter(others, func(col int) bool { return !slices.Contains(named, col) })
	if confidence := t.confidenceColumn(rest, repeats); len(named) > 0 || len(rest) == 2 && repeats {
		rest = filter(rest, func(col int) bool { return col != confidence })
	}
	flags := filter(rest, func(col int) bool { return t.isWord(col, o) })
	ticked := slices.ContainsFunc(flags, t.isFilled)
	graded := filter(rest, func(col int) bool { return !slices.Contains(flags, col) && t.all(col, isShare) })
	filled := filter(rest, t.isFilled)
	switch {
	case len(named) > 0 && (t.isExiftool() || !ticked && (t.areOneFamily(named) || t.isLabelStudio())):
		return choice{columns: named}, nil
	case len(named) > 0:
	case len(graded) > 1 && len(graded) >= len(flags):
		return choice{}, fmt.Errorf("%w, as in column %s; say from what value a word is present, "+
			"as with min_confidence=0.5", ErrGraded, t.label(graded[0]))
	case ticked && (len(flags) > 1 || len(rest) == 1):
		return choice{columns: flags, areFlags: true}, nil
	case len(filled) == 0:
		return choice{}, nil
	case len(filled) == 1 && captionHeading.MatchString(t.heading(filled[0])) && o.Separator == "":
		return choice{}, fmt.Errorf("%w: column %s holds captions; tag_separator=space takes each of their words, "+
			"and tag_separator=comma each phrase", ErrNotWords, t.label(filled[0]))
	case len(filled) == 1:
		return choice{columns: filled}, nil
	}
	advice := ""
	if len(flags) > 1 && ticked {
		advice = "; tag_column=" + everyFlag + " takes each column of flags as a word"
	} else if ticked {
		advice = ", and if it is the split, give split_column=" + t.label(flags[0])
	}
	return choice{}, fmt.Errorf("%w which column holds the tags; choose from %s with tag_column=%s",
		ErrUnclear, format.Listed(t.header), advice)
}

// tagColumns returns the columns that are headed as tags. Names are preferred to the numbers beside them.
func (t *table) tagColumns(others []int) []int {
	named := filter(others, func(col int) bool {
		return t.holdsTags(col) || len(others) == 1 && tagHeading.MatchString(t.heading(col)) ||
			t.isLabelStudio() && t.any(col, isLabelStudioCell) || t.isExiftool() && isKeywordHeading(t.heading(col))
	})
	if len(named) == 0 {
		named = filter(others, func(col int) bool {
			return weakTagHeading.MatchString(t.heading(col)) && (len(others) == 1 || !t.holdsFlags(col))
		})
	}
	if texts := filter(named, func(col int) bool { return !t.all(col, listsOnly(isNumber)) }); len(texts) > 0 {
		return texts
	}
	return named
}

// areOneFamily reports whether columns are such as tag 1 and tag 2, and not such as tags and category.
func (t *table) areOneFamily(columns []int) bool {
	family := func(col int) string { return tagHeading.ReplaceAllString(t.heading(col), "$1") }
	return !slices.ContainsFunc(columns, func(col int) bool { return family(col) != family(columns[0]) })
}
