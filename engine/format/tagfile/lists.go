package tagfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
)

// Separators name what may part the tags within one cell.
var Separators = []string{"comma", "semicolon", "bar", "space", "none"}

var separatorMarks = map[string]string{"comma": ",", "semicolon": ";", "bar": "|", "space": " ", "none": ""}

func (t *table) readLists(file *File, chosen choice, o Options) error {
	ancestors := t.ancestors(chosen.columns)
	if err := t.unwrapCells(chosen.columns, o); err != nil {
		return err
	}
	mark, given := separatorMarks[o.Separator]
	if !given && !t.isLabelStudio() { // Label Studio writes a list where there are several.
		var err error
		if mark, err = t.findSeparator(file, chosen.columns); err != nil {
			return err
		}
	}
	for i, r := range t.rows {
		entry := &file.Entries[i]
		for _, col := range chosen.columns {
			tags, err := splitCell(r.Cell(col), mark)
			if err != nil {
				return fmt.Errorf("%s: %w", entry.Where, err)
			}
			entry.Tags = append(entry.Tags, format.CleanTags(tags)...)
		}
		entry.Tags = slices.DeleteFunc(entry.Tags, func(tag string) bool { return slices.Contains(ancestors[i], tag) })
		if chosen.confidence >= 0 {
			if err := entry.grade(r.Cell(chosen.confidence), o); err != nil {
				return fmt.Errorf("%s, column %s: %w", entry.Where, t.label(chosen.confidence), err)
			}
		}
	}
	return nil
}

// unwrapCells rewrites as plain lists the cells that hold more than their tags.
func (t *table) unwrapCells(columns []int, o Options) error {
	for _, col := range columns {
		rewrite := labelStudioCell
		if t.holdsPaths(col) {
			rewrite = t.leavesOfPaths(col)
		} else if o.Separator == "" && t.all(col, isBoxes) {
			var err error
			if rewrite, err = t.classesOfBoxes(col); err != nil {
				return err
			}
		}
		for _, r := range t.rows {
			if tags, ok := rewrite(r.Cell(col)); ok && !format.IsBlank(r.Cell(col)) {
				r.Cells[col] = format.JSONList(tags)
			}
		}
	}
	return nil
}

// pythonCollection matches a set or tuple of strings, as Python prints it.
var pythonCollection = regexp.MustCompile(`(?s)^(\{['"].*['"]\}|\(['"].*['"],?\))$`)

func isBracketed(cell string) bool {
	isList := strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]")
	return isList || strings.HasPrefix(cell, `{"`) || pythonCollection.MatchString(cell)
}

var listItem = regexp.MustCompile(`"[^"]*"|'[^']*'|[^,\s][^,]*`)

func splitCell(cell, mark string) ([]string, error) {
	switch {
	case format.IsBlank(cell), cell == "()", cell == "set()":
		return nil, nil
	case isBracketed(cell) && json.Valid([]byte(cell)):
		var items []json.RawMessage
		err := json.Unmarshal([]byte(cell), &items)
		tags := make([]string, len(items))
		for i, item := range items {
			if tags[i] = (format.Member{Value: item}).Text(); item[0] == '{' || item[0] == '[' {
				err = errors.ErrUnsupported
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%.60s is not a list of tags; write them as [\"sky\", \"sea\"]", cell)
		}
		return tags, nil
	case strings.HasPrefix(cell, `{"`) && strings.Contains(cell, `":`):
		return nil, fmt.Errorf("%.60s is not valid JSON", cell)
	case isBracketed(cell) && listsOnly(format.IsInteger)(cell): // as NumPy prints numbers
		return format.ListItems(cell), nil
	case isBracketed(cell): // as Python prints a list
		return listItem.FindAllString(cell[1:len(cell)-1], -1), nil
	case mark == "":
		return []string{cell}, nil
	case mark == " ":
		return format.Fields(cell), nil
	}
	return strings.Split(cell, mark), nil
}
