package tagfile

import (
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
)

// nameAndRest makes two cells of "file tag tag…", where the file's name may have spaces.
func nameAndRest(r format.Row, o Options) format.Row {
	if len(r.Cells) == 0 {
		return r
	}
	length := 1
	for n := min(len(r.Cells), 12); n > 1 && !photo.HasExtension(r.Cells[0]); n-- {
		if photo.HasExtension(r.Cells[n-1]) || o.IsImage(strings.Join(r.Cells[:n], " ")) {
			length = n
		}
	}
	cells, rest := []string{strings.TrimSuffix(strings.Join(r.Cells[:length], " "), ":")}, r.Cells[length:]
	for i, tag := range rest {
		if strings.Contains(tag, " ") {
			rest[i] = `"` + tag + `"`
		}
	}
	if len(rest) > 0 {
		cells = append(cells, strings.Join(rest, " "))
	}
	return format.Row{Line: r.Line, Cells: cells}
}

// findGrid turns lines of "file tag tag…" into columns, if that is what they are: as many on nearly
// every line, and mostly numbers, or with a split, or under headings.
func (t *table) findGrid(o Options) {
	split := func(r format.Row) []string { return append([]string{r.Cells[0]}, format.Fields(r.Cell(1))...) }
	var model []string
	named, alike := 0, 0
	for _, r := range slices.Backward(t.sample()) {
		if !o.IsImage(r.Cell(0)) {
			continue
		}
		if named++; model == nil {
			model = split(r)
		}
		if len(split(r)) == len(model) {
			alike++
		}
	}
	if len(model) < 3 || 10*alike < 9*named {
		return
	}
	isNumbers := func(cells []string) bool {
		words := slices.DeleteFunc(slices.Clone(cells), isGrade)
		return 2*len(words) < len(cells)
	}
	top := split(t.rows[0])
	isHeaded := format.IsImageHeading(top[0]) && len(top) == len(model)
	hasSides := !slices.ContainsFunc(t.sample(), func(r format.Row) bool {
		return o.IsImage(r.Cell(0)) && !slices.ContainsFunc(split(r), isSideName)
	})
	if !isNumbers(model[1:]) && !isHeaded && !hasSides {
		return
	}
	t.spaced = false
	for i, r := range t.rows {
		t.rows[i].Cells = split(r)
	}
	if isHeaded || !isNumbers(model[1:]) {
		return
	}
	// Above the numbers, CelebA has their count and then the words, with no heading for the images.
	first := slices.IndexFunc(t.rows, func(r format.Row) bool {
		return len(r.Cells) == len(model) && isNumbers(r.Cells[1:])
	})
	if first > 0 && !photo.HasExtension(t.rows[first-1].Cells[0]) && !o.IsImage(t.rows[first-1].Cells[0]) {
		above := slices.DeleteFunc(t.rows[first-1].Cells, func(cell string) bool { return cell == "#" })
		if len(above) == len(model)-1 {
			above = append([]string{"image"}, above...)
		}
		if t.rows = t.rows[first:]; len(above) == len(model) {
			t.header = above
		}
	}
}
