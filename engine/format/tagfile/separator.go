package tagfile

import (
	"fmt"
	"slices"
	"strings"

	"egsh/engine/format"
)

// findSeparator returns the mark that parts a cell's tags, or none if each cell is one tag.
func (t *table) findSeparator(file *File, columns []int) (string, error) {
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
	case marked == 0 && listsOnly(format.IsInteger)(strings.Join(cells, " ")):
		return " ", nil
	case marked == 0 && shared:
		example := cells[slices.IndexFunc(cells, func(cell string) bool { return len(strings.Fields(cell)) > 1 })]
		return "", fmt.Errorf("%w whether %.80q is one tag or several; "+
			"say which with tag_separator=none or tag_separator=space", ErrUnclear, example)
	}
	return mark, nil
}

// wordReuse reports whether cells are combinations of fewer words than there
// are different cells, as lists are, and whether any two share a word at all.
func wordReuse(cells []string) (recombined, shared bool) {
	different, words := map[string]bool{}, map[string]string{}
	for _, cell := range cells {
		cell = format.Word(cell)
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
