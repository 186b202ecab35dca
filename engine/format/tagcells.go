package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Separators name what may part the tags within one cell.
var Separators = []string{"comma", "semicolon", "bar", "space", "none"}

var separatorMarks = map[string]string{"comma": ",", "semicolon": ";", "bar": "|", "space": " ", "none": ""}

func isFlag(cell string) bool {
	_, ok := ParseFlag(cell)
	return ok
}

// readFlags reads a column for each word. An empty cell means no, except in a
// column that spells no out, where it is a gap.
func (t *tagTable) readFlags(file *TagFile, columns []int, o TagOptions) error {
	if o.Separator != "" {
		return errors.New("tag_separator has no effect on a file with a column for each word; leave it out")
	}
	for _, col := range columns {
		word := Word(t.header[col])
		file.Words = append(file.Words, word)
		_, noes := t.countCells(col, func(cell string) bool { set, ok := ParseFlag(cell); return ok && set != 1 })
		for i, r := range t.rows {
			entry, cell := &file.Entries[i], r.Cell(col)
			entry.Checked = entry.Checked || cell != ""
			if set, ok := ParseFlag(cell); ok && set == 1 {
				entry.Tags = append(entry.Tags, word)
			} else if !ok && (cell != "" || noes > 0) && entry.Problem == nil {
				entry.Problem = fmt.Errorf("column %s has %q where it needs 0 or 1", t.header[col], cell)
			}
		}
	}
	return nil
}

func (t *tagTable) readLists(file *TagFile, columns []int, o TagOptions) error {
	mark, given := separatorMarks[o.Separator]
	if !given {
		var err error
		if mark, err = t.findSeparator(file, columns); err != nil {
			return err
		}
	}
	for i, r := range t.rows {
		entry := &file.Entries[i]
		for _, col := range columns {
			tags, err := splitCell(r.Cell(col), mark)
			if err != nil {
				return fmt.Errorf("%s: %w", entry.Where, err)
			}
			entry.Tags = append(entry.Tags, CleanTags(tags)...)
		}
	}
	return nil
}

// pythonCollection matches a set or tuple of strings, as Python prints it.
var pythonCollection = regexp.MustCompile(`(?s)^(\{['"].*['"]\}|\(['"].*['"],?\))$`)

func isBracketed(cell string) bool {
	return strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") || strings.HasPrefix(cell, `{"`) || pythonCollection.MatchString(cell)
}

var listItem = regexp.MustCompile(`"[^"]*"|'[^']*'|[^,\s][^,]*`)

func splitCell(cell, mark string) ([]string, error) {
	switch {
	case IsBlank(cell), cell == "()", cell == "set()":
		return nil, nil
	case isBracketed(cell) && json.Valid([]byte(cell)):
		var items []json.RawMessage
		err := json.Unmarshal([]byte(cell), &items)
		tags := make([]string, len(items))
		for i, item := range items {
			if tags[i] = (Member{Value: item}).Text(); item[0] == '{' || item[0] == '[' {
				err = errors.ErrUnsupported
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%.60s is not a list of tags; write them as [\"sky\", \"sea\"]", cell)
		}
		return tags, nil
	case isBracketed(cell): // as Python prints a list
		return listItem.FindAllString(cell[1:len(cell)-1], -1), nil
	case mark == "":
		return []string{cell}, nil
	case mark == " ":
		return Fields(cell), nil
	}
	return strings.Split(cell, mark), nil
}

// findSeparator returns the mark that parts a cell's tags, or none if each cell is one tag.
func (t *tagTable) findSeparator(file *TagFile, columns []int) (string, error) {
	var cells []string
	images, continued := map[string]bool{}, 0 // Tags that continue in another row or column need no mark.
	for i, r := range t.rows {
		for _, col := range columns {
			if cell := r.Cell(col); cell != "" && !isBracketed(cell) {
				if cells = append(cells, cell); images[file.Entries[i].Image] {
					continued++
				}
				images[file.Entries[i].Image] = true
			}
		}
	}
	holding := func(mark, without string) (n int) {
		for _, cell := range cells {
			if strings.Contains(cell, mark) && (without == "" || !strings.Contains(cell, without)) {
				n++
			}
		}
		return n
	}
	mark, marked := "", 0
	for _, candidate := range []string{"\n", "\t", "|", ";", ",", "，", "、"} {
		if n := holding(candidate, ""); n > marked {
			mark, marked = candidate, n
		}
	}
	spaced := holding(" ", mark)
	recombined, shared := wordReuse(cells)
	switch {
	case t.spaced && spaced >= marked:
		return " ", nil
	case !t.spaced && continued > marked && 4*continued > spaced:
		return "", nil
	case recombined && spaced > 4*marked:
		return " ", nil
	case marked == 0 && shared:
		example := cells[slices.IndexFunc(cells, func(cell string) bool { return len(strings.Fields(cell)) > 1 })]
		return "", fmt.Errorf("%q could be one tag or several; say which with tag_separator=none or tag_separator=space", example)
	}
	return mark, nil
}

// wordReuse reports whether cells are combinations of fewer words than there
// are different cells, as lists are, and whether any two share a word at all.
func wordReuse(cells []string) (recombined, shared bool) {
	different, words := map[string]bool{}, map[string]string{}
	for _, cell := range cells {
		cell = Word(cell)
		different[cell] = true
		for word := range strings.FieldsSeq(cell) {
			if other, seen := words[word]; seen && other != cell {
				shared = true
			}
			words[word] = cell
		}
	}
	return len(words) < len(different), shared
}
