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
		for _, r := range firstRows(text, candidate, sampleRows) {
			if candidate == ' ' {
				r = nameAndRest(r, o)
			}
			if len(r.cells) > 1 && slices.ContainsFunc(r.cells, o.IsImage) {
				named++
			}
		}
		if named > best {
			delimiter, best = candidate, named
		}
	}
	t := &tagTable{unit: "line"}
	for r, err := range delimited(text, delimiter) {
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
		t.unit, last.line, strings.Join(last.cells, " "))
}

// nameAndRest makes two cells of "file tag tag…", where the file's name may have spaces.
func nameAndRest(r row, o TagOptions) row {
	if len(r.cells) == 0 {
		return r
	}
	length := 1
	for n := min(len(r.cells), 12); n > 1 && !photo.HasExtension(r.cells[0]); n-- {
		if photo.HasExtension(r.cells[n-1]) || o.IsImage(strings.Join(r.cells[:n], " ")) {
			length = n
		}
	}
	cells, rest := []string{strings.TrimSuffix(strings.Join(r.cells[:length], " "), ":")}, r.cells[length:]
	for i, tag := range rest {
		if strings.Contains(tag, " ") {
			rest[i] = `"` + tag + `"`
		}
	}
	if len(rest) > 0 {
		cells = append(cells, strings.Join(rest, " "))
	}
	return row{r.line, cells}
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
		for col, cell := range r.cells {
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
	start := slices.IndexFunc(t.rows, func(r row) bool { return o.IsImage(r.cell(image)) })
	above := t.rows[:start]
	header := -1
	for i, r := range above {
		if heading := r.cell(image); len(r.cells) > 1 && (isImageHeading(heading) || o.ImageColumn != "" && plain(heading) == plain(o.ImageColumn)) {
			header = i
		}
	}
	if header < 0 {
		for start > 0 && looksLikeImage(above[start-1].cell(image)) {
			start--
		}
		if start > 0 && !t.spaced && len(above[start-1].cells) > 1 {
			header = start - 1
		}
	}
	if header >= 0 {
		t.header, start = above[header].cells, header+1
	}
	t.rows = slices.DeleteFunc(t.rows[start:], func(r row) bool {
		isComment := strings.HasPrefix(r.cell(0), "#") && !o.IsImage(r.cell(image)) && !photo.HasExtension(r.cell(image))
		return isComment || slices.Equal(r.cells, t.header) // Files joined end to end repeat their header.
	})
}

func looksLikeImage(cell string) bool {
	return photo.HasExtension(cell) || strings.ContainsFunc(cell, unicode.IsDigit) && !strings.Contains(cell, " ")
}

func (t *tagTable) imageColumn(o TagOptions) (int, error) {
	if o.ImageColumn != "" && len(t.rows) > 0 {
		return findColumn(t.header, o.ImageColumn, t.width())
	}
	counts := t.imageCounts(o)
	if len(counts) == 0 || slices.Max(counts) == 0 {
		return 0, t.namesNoImage()
	}
	// Row numbers can pass for the names of numbered photos, so a heading outranks a slightly better count.
	most := slices.Max(counts)
	for _, heading := range imageHeadings {
		if col, err := findColumn(t.header, heading, 0); err == nil && 2*counts[col] >= most {
			return col, nil
		}
	}
	first := slices.Index(counts, most)
	if second := first + 1 + slices.Index(counts[first+1:], most); second > first {
		header := row{cells: t.header}
		return 0, fmt.Errorf("columns %s and %s could each name the images; choose one with image_column=",
			cmp.Or(header.cell(first), fmt.Sprint(first+1)), cmp.Or(header.cell(second), fmt.Sprint(second+1)))
	}
	return first, nil
}
