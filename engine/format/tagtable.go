package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"egsh/engine/dataset/photo"
)

// sampleRows are enough to tell a file's delimiter and its column of images.
const sampleRows = 1000

// findTable takes the delimiter that sets apart the most names of images, and
// the header from just above the first of them.
func findTable(text string, o TagOptions) (*tagTable, error) {
	delimiter, best := ',', 0
	for _, candidate := range "\t;,| " {
		named := 0
		for _, r := range FirstRows(text, candidate, sampleRows) {
			if candidate == ' ' {
				r = nameAndRest(r, o)
			}
			if len(r.Cells) > 1 && slices.ContainsFunc(r.Cells, o.IsImage) {
				named++
			}
		}
		if named > best {
			delimiter, best = candidate, named
		}
	}
	t := &tagTable{unit: "line"}
	for r, err := range Delimited(text, delimiter) {
		if err != nil {
			return nil, err
		}
		if t.spaced = delimiter == ' '; t.spaced {
			r = nameAndRest(r, o)
		}
		t.rows = append(t.rows, r)
	}
	counts := t.imageCounts(o)
	if len(counts) == 0 || slices.Max(counts) == 0 {
		return nil, t.namesNoImage()
	}
	t.separateHeader(slices.Index(counts, slices.Max(counts)), o)
	return t, nil
}

func (t *tagTable) namesNoImage() error {
	if len(t.rows) == 0 {
		return errors.New("it lists no images")
	}
	last := t.rows[len(t.rows)-1]
	return fmt.Errorf("it names none of the dataset's images (%s %d is %.80q); give each photo's file name, and check the folder",
		t.unit, last.Line, strings.Join(last.Cells, " "))
}

// nameAndRest makes two cells of "file tag tag…", where the file's name may have spaces.
func nameAndRest(r Row, o TagOptions) Row {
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
	return Row{r.Line, cells}
}

// imageCounts counts the different images that each column names, in the first rows that name any.
func (t *tagTable) imageCounts(o TagOptions) []int {
	type place struct {
		col  int
		text string
	}
	counts, seen, sampled := make([]int, t.width()), map[place]bool{}, 0
	for _, r := range t.rows {
		before := len(seen)
		for col, cell := range r.Cells {
			if !seen[place{col, cell}] && o.IsImage(cell) {
				seen[place{col, cell}] = true
				counts[col]++
			}
		}
		if sampled += min(len(seen)-before, 1); sampled == sampleRows {
			break
		}
	}
	return counts
}

// separateHeader drops any title, keeping the rows of missing images so that they are reported.
func (t *tagTable) separateHeader(image int, o TagOptions) {
	start := slices.IndexFunc(t.rows, func(r Row) bool { return o.IsImage(r.Cell(image)) })
	above := t.rows[:start]
	header := -1
	for i, r := range above {
		if heading := r.Cell(image); len(r.Cells) > 1 && (IsImageHeading(heading) || o.ImageColumn != "" && Plain(heading) == Plain(o.ImageColumn)) {
			header = i
		}
	}
	if header < 0 {
		for start > 0 && looksLikeImage(above[start-1].Cell(image)) {
			start--
		}
		if start > 0 && !t.spaced && len(above[start-1].Cells) > 1 {
			header = start - 1
		}
	}
	if header >= 0 {
		t.header, start = above[header].Cells, header+1
	}
	t.rows = slices.DeleteFunc(t.rows[start:], func(r Row) bool {
		isComment := strings.HasPrefix(r.Cell(0), "#") && !o.IsImage(r.Cell(image)) && !photo.HasExtension(r.Cell(image))
		return isComment || slices.Equal(r.Cells, t.header) // Files joined end to end repeat their header.
	})
}

func looksLikeImage(cell string) bool {
	return photo.HasExtension(cell) || strings.ContainsFunc(cell, unicode.IsDigit) && !strings.Contains(cell, " ")
}

func (t *tagTable) imageColumn(o TagOptions) (int, error) {
	if o.ImageColumn != "" && len(t.rows) > 0 {
		return FindColumn(t.header, o.ImageColumn, t.width())
	}
	counts := t.imageCounts(o)
	if len(counts) == 0 || slices.Max(counts) == 0 {
		return 0, t.namesNoImage()
	}
	// Row numbers can pass for the names of numbered photos, so a heading outranks a slightly better count.
	most := slices.Max(counts)
	for _, heading := range ImageHeadings {
		if col, err := FindColumn(t.header, heading, 0); err == nil && 2*counts[col] >= most {
			return col, nil
		}
	}
	first := slices.Index(counts, most)
	if second := first + 1 + slices.Index(counts[first+1:], most); second > first {
		header := Row{Cells: t.header}
		return 0, fmt.Errorf("columns %s and %s could each name the images; choose one with image_column=",
			cmp.Or(header.Cell(first), fmt.Sprint(first+1)), cmp.Or(header.Cell(second), fmt.Sprint(second+1)))
	}
	return first, nil
}
