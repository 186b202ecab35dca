package tagfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/format"
)

// sampleRows are enough to tell a file's delimiter, and what each column holds.
const sampleRows = 1000

// ListOfImages is the Kind of a file that has no place for tags.
const ListOfImages = "a list of images"

// A table is the data of a tag file, whatever its syntax.
type table struct {
	name   string   // of its file, without the extension
	header []string // nil if there is none
	rows   []format.Row
	width  int
	unit   string // what a row's number counts
	spaced bool   // lines of "file tag tag…"
	nested bool   // a heading may be a path of keys, such as objects.category

	where func(r format.Row) string // if a row is not named by its number
}

func (t *table) measure() {
	t.width = len(t.header)
	for _, r := range t.rows {
		t.width = max(t.width, len(r.Cells))
	}
}

// sample returns rows from all through the table, which is often sorted by split or by class.
func (t *table) sample() []format.Row {
	if len(t.rows) <= sampleRows {
		return t.rows
	}
	rows := make([]format.Row, sampleRows)
	for i := range rows {
		rows[i] = t.rows[i*(len(t.rows)-1)/(sampleRows-1)]
	}
	return rows
}

// label is what a message calls a column, and what a setting may.
func (t *table) label(col int) string {
	if col < len(t.header) && t.header[col] != "" {
		return t.header[col]
	}
	return strconv.Itoa(col + 1)
}

// title is a column's heading as written, less any keys that it is within.
func (t *table) title(col int) string {
	title := format.Row{Cells: t.header}.Cell(col)
	if t.nested && !strings.Contains(title, ". ") { // as in the word "st. bernard"
		return title[strings.LastIndex(title, ".")+1:]
	}
	return title
}

// heading is a column's title in the form that is compared with the usual ones.
func (t *table) heading(col int) string { return format.Plain(t.title(col)) }

// count counts a column's cells that are not blank, and those of them that pass a test.
func (t *table) count(col int, passes func(string) bool) (filled, passed int) {
	for _, r := range t.rows {
		if cell := r.Cell(col); !format.IsBlank(cell) {
			if filled++; passes(cell) {
				passed++
			}
		}
	}
	return filled, passed
}

func (t *table) any(col int, passes func(string) bool) bool {
	return slices.ContainsFunc(t.rows, func(r format.Row) bool {
		return !format.IsBlank(r.Cell(col)) && passes(r.Cell(col))
	})
}

func (t *table) isFilled(col int) bool { return t.any(col, func(string) bool { return true }) }

// all reports whether a column has cells that are not blank, and they all pass a test.
func (t *table) all(col int, passes func(string) bool) bool {
	return t.isFilled(col) && !t.any(col, func(cell string) bool { return !passes(cell) })
}

func (t *table) read(o Options) (*File, error) {
	t.measure()
	image, err := t.imageColumn(o)
	if err != nil {
		return nil, err
	}
	split, err := t.splitColumn(o, image)
	if err != nil {
		return nil, err
	}
	file := t.entries(image)
	if split >= 0 {
		if err := t.readSides(file, split, o); err != nil {
			return nil, err
		}
	}
	var others []int
	for col := range t.width {
		if col != image && col != split && (t.header == nil || col < len(t.header) && t.header[col] != "") {
			others = append(others, col)
		}
	}
	chosen, err := t.chooseColumns(o, image, others, repeatsImages(file))
	if err != nil {
		return nil, err
	}
	if file.IsGuesses = t.isGuesses(); file.IsGuesses && o.MinConfidence == nil {
		chosen.confidence = -1 // The tags have been chosen by their p already.
		file.note("it holds a model's guesses, which are all taken for true; min_confidence= keeps the surer ones")
	}
	t.noteUnused(file, others, chosen)
	chosen.columns = t.withSpill(file, chosen)
	if err := t.readTags(file, chosen, o); err != nil {
		return nil, err
	}
	return file, nil
}

func (t *table) readTags(file *File, chosen choice, o Options) error {
	switch {
	case len(chosen.columns) == 0:
		file.Kind = ListOfImages
		return nil
	case chosen.areFlags && o.Separator != "":
		return errors.New("tag_separator has no effect on a file with a column for each word; leave it out")
	case chosen.areFlags:
		file.Kind = "a column for each word"
		return readFlags(file, t.flagColumns(chosen.columns), o)
	}
	if vectors, ok := t.flagVectors(file, chosen.columns); ok {
		file.Kind = "a vector of flags for each image"
		return readFlags(file, vectors, o)
	}
	if file.Kind = "lists of tags"; t.isLabelStudio() {
		file.Kind = labelStudio
	}
	if err := t.readLists(file, chosen, o); err != nil || o.Separator != "" {
		return err
	}
	return t.checkPlausible(file, chosen.columns, o)
}

func (t *table) entries(image int) *File {
	file := &File{IsTable: true, Entries: make([]Entry, len(t.rows))}
	for i, r := range t.rows {
		entry := Entry{Where: t.unit + " " + strconv.Itoa(r.Line), Image: r.Cell(image)}
		if t.where != nil {
			entry.Where = t.where(r)
		}
		if entry.Image == "" {
			entry.Problem = errors.New("it names no image")
		}
		file.Entries[i] = entry
	}
	return file
}

// isGuesses reports whether a table is what export tags writes, by rows or as lists.
func (t *table) isGuesses() bool {
	has := func(heading string) bool { return columnOf(t.header, heading) >= 0 }
	return has("image") && (has("rank") && has("word") && has("score") || has("tags") && has("scores") && has("p"))
}

func repeatsImages(file *File) bool {
	seen := make(map[string]bool, len(file.Entries))
	for _, entry := range file.Entries {
		seen[entry.Image] = true
	}
	return len(seen) < len(file.Entries)
}

func (t *table) noteUnused(file *File, others []int, chosen choice) {
	var unused []string
	for _, col := range others {
		if !slices.Contains(chosen.columns, col) && col != chosen.confidence {
			unused = append(unused, t.label(col))
		}
	}
	if len(unused) > 0 && !t.isLabelStudio() {
		file.note("columns not used: %s", format.Listed(unused))
	}
}

// withSpill adds the cells past the header, into which a last list runs on if it was not quoted.
func (t *table) withSpill(file *File, chosen choice) []int {
	columns := chosen.columns
	if t.header == nil {
		return columns
	}
	spills := !chosen.areFlags && slices.Contains(columns, len(t.header)-1)
	for col := len(t.header); spills && col < t.width; col++ {
		columns = append(columns, col)
	}
	for i, r := range t.rows {
		if !spills && len(r.Cells) > len(t.header) {
			file.Entries[i].Problem = fmt.Errorf("it has %d cells under %d headings; put quotes around a list of tags",
				len(r.Cells), len(t.header))
		}
	}
	return columns
}
