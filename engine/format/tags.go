package format

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// TagOptions say how to read a tag file. Columns and the separator are worked
// out from the content where they are empty.
type TagOptions struct {
	ImageColumn string
	TagColumns  []string
	SplitColumn string // "none" ignores any
	Separator   string // one of Separators

	IsImage func(name string) bool // whether the dataset has an image of that name
	IsSplit func(text string) bool // whether text names a split, as "train" does
}

// A TagFile is what a tag file says. An image may have several entries.
type TagFile struct {
	Entries []Tagged
	Words   []string // in order, where the file declares them
	Unused  []string // columns that were not read
}

// Tagged is one entry of a tag file.
type Tagged struct {
	Where   string // such as "line 7"
	Image   string
	Tags    []string
	Checked bool // even with no tags, it says that the image has none
	Split   string
	Problem error
}

// ParseTags reads delimited text, lines of "file tag tag…", JSON, JSON Lines or COCO instances.
//
// Decoding JSON cannot be interrupted, so a cancelled call returns at once and leaves it to finish unheard.
func ParseTags(ctx context.Context, text string, o TagOptions) (*TagFile, error) {
	var (
		file     *TagFile
		err      error
		panicked = make(chan any, 1)
	)
	go func() {
		defer func() { panicked <- recover() }()
		file, err = parseTags(text, o)
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case cause := <-panicked:
		if cause != nil {
			panic(cause)
		}
		return file, err
	}
}

func parseTags(text string, o TagOptions) (*TagFile, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the file is empty")
	}
	if IsJSON(text) {
		return parseJSONTags(text, o)
	}
	t, err := findTable(text, o)
	if err != nil {
		return nil, err
	}
	return t.read(o)
}

// A tagTable is the data of a tag file, whatever its syntax.
type tagTable struct {
	header []string // nil if there is none
	rows   []Row
	unit   string // what a row's number counts
	spaced bool   // lines of "file tag tag…"
}

func (t *tagTable) width() int {
	width := len(t.header)
	for _, r := range t.rows {
		width = max(width, len(r.Cells))
	}
	return width
}

// countCells counts a column's cells that are not empty, and those of them that pass a test.
func (t *tagTable) countCells(col int, passes func(string) bool) (filled, passed int) {
	for _, r := range t.rows {
		if cell := r.Cell(col); cell != "" {
			if filled++; passes(cell) {
				passed++
			}
		}
	}
	return filled, passed
}

func (t *tagTable) read(o TagOptions) (*TagFile, error) {
	image, err := t.imageColumn(o)
	if err != nil {
		return nil, err
	}
	split, err := t.splitColumn(o, image)
	if err != nil {
		return nil, err
	}
	var others []int
	for col := range t.width() {
		if col != image && col != split && (t.header == nil || col < len(t.header) && t.header[col] != "") {
			others = append(others, col)
		}
	}
	columns, areFlags, err := t.tagColumns(o, others)
	if err != nil {
		return nil, err
	}
	file := &TagFile{}
	for _, r := range t.rows {
		entry := Tagged{Where: fmt.Sprintf("%s %d", t.unit, r.Line), Image: r.Cell(image), Split: r.Cell(split)}
		if entry.Image == "" {
			entry.Problem = errors.New("it names no image")
		}
		file.Entries = append(file.Entries, entry)
	}
	if t.header != nil {
		for _, col := range others {
			if !slices.Contains(columns, col) {
				file.Unused = append(file.Unused, t.header[col])
			}
		}
		spills := !areFlags && slices.Contains(columns, len(t.header)-1) // A last list that was not quoted runs on.
		for col := len(t.header); spills && col < t.width(); col++ {
			columns = append(columns, col)
		}
		for i, r := range t.rows {
			if !spills && len(r.Cells) > len(t.header) {
				file.Entries[i].Problem = fmt.Errorf("it has %d cells under %d headings; put quotes around a list of tags", len(r.Cells), len(t.header))
			}
		}
	}
	if areFlags {
		return file, t.readFlags(file, columns, o)
	}
	return file, t.readLists(file, columns, o)
}

func (t *tagTable) splitColumn(o TagOptions, image int) (int, error) {
	switch o.SplitColumn {
	case "none":
		return -1, nil
	case "":
	default:
		return FindColumn(t.header, o.SplitColumn, t.width())
	}
	for col := range t.width() {
		heading, first, varies := Plain(Row{Cells: t.header}.Cell(col)), t.rows[0].Cell(col), false
		filled, splits := t.countCells(col, func(cell string) bool {
			varies = varies || !strings.EqualFold(cell, first)
			return o.IsSplit(cell)
		})
		named := slices.Contains([]string{"set", "subset", "partition"}, heading) && splits > 0 || heading == "split" && filled > 0
		if col != image && (named || varies && splits == len(t.rows)) {
			return col, nil
		}
	}
	return -1, nil
}

var tagHeading = regexp.MustCompile(`^(tag|label|keyword|word|class|categor|concept|annotation)(?:s|es|y|ies)?(?:names?|list)?(\d*)$`)

// tagColumns picks the columns that hold lists of tags, or else a flag for each word.
func (t *tagTable) tagColumns(o TagOptions, others []int) (columns []int, areFlags bool, err error) {
	for _, name := range o.TagColumns {
		col, err := FindColumn(t.header, name, t.width())
		if err != nil {
			return nil, false, err
		}
		columns = append(columns, col)
	}
	if columns != nil {
		others = columns
	}
	var flags, named []int
	families := map[string]bool{}
	for _, col := range others {
		filled, flagged := t.countCells(col, isFlag)
		isFlags := 2*flagged > filled || filled == 0
		if match := tagHeading.FindStringSubmatch(Plain(Row{Cells: t.header}.Cell(col))); match != nil && (!isFlags || len(others) == 1 || filled == 0) {
			named, families[match[1]] = append(named, col), true
		} else if isFlags {
			flags = append(flags, col)
		}
	}
	switch {
	case t.header == nil && len(flags) > 1 && len(flags) == len(others):
		return nil, false, errors.New("its columns of 0 and 1 have no header; add a first line that names each column's word")
	case t.header == nil:
		return others, false, nil
	case len(flags) > 0 && len(flags) == len(others), columns == nil && named == nil && len(flags) > 1:
		return flags, true, nil
	case columns != nil || len(others) == 1:
		return others, false, nil
	case len(families) == 1 && !slices.ContainsFunc(flags, t.isFilled):
		return named, false, nil
	}
	return nil, false, fmt.Errorf("it is not clear which column holds the tags; choose from %s with tag_column=", Listed(t.header))
}

func (t *tagTable) isFilled(col int) bool {
	return slices.ContainsFunc(t.rows, func(r Row) bool { return r.Cell(col) != "" })
}
