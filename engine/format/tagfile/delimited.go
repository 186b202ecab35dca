package tagfile

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
)

// findTable takes the delimiter that sets apart the most names of images, and
// the header from just above the first of them.
func findTable(text string, o Options) (*table, error) {
	delimiter, best := ',', 0
	for _, candidate := range "\t;,| " {
		named := 0
		for _, r := range format.FirstRows(text, candidate, sampleRows) {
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
	t := &table{unit: "line"}
	for r, err := range format.Delimited(text, delimiter) {
		if err != nil {
			return nil, err
		}
		if t.spaced = delimiter == ' '; t.spaced {
			r = nameAndRest(r, o)
		}
		t.rows = append(t.rows, r)
	}
	if t.spaced {
		t.findGrid(o)
	}
	return t, t.findHeader(o)
}

// findHeader sets the header apart from the rows, unless that is done.
func (t *table) findHeader(o Options) error {
	t.measure()
	counts := t.imageCounts(o)
	if len(counts) == 0 || slices.Max(counts) == 0 {
		return t.namesNoImage()
	}
	if t.header == nil && t.turn(slices.Max(counts), o) {
		return t.findHeader(o)
	}
	if t.header == nil {
		t.separateHeader(slices.Index(counts, slices.Max(counts)), o)
	}
	return nil
}

// turn swaps rows and columns if the first row names the images, and no column names more than one.
func (t *table) turn(mostInColumn int, o Options) bool {
	named := slices.DeleteFunc(slices.Clone(t.rows[0].Cells), func(cell string) bool { return !o.IsImage(cell) })
	if t.unit == "column" || mostInColumn > 1 || len(named) < 3 || len(t.rows) < 2 || o.IsImage(t.rows[1].Cell(0)) {
		return false
	}
	turned := make([]format.Row, t.width)
	for col := range turned {
		turned[col].Line = col + 1
		for _, r := range t.rows {
			turned[col].Cells = append(turned[col].Cells, r.Cell(col))
		}
	}
	t.rows, t.unit = turned, "column"
	return true
}

func (t *table) namesNoImage() error {
	if len(t.rows) == 0 {
		return fmt.Errorf("%w: it has no rows", ErrNoImages)
	}
	last := t.rows[len(t.rows)-1]
	advice := "give each photo's file name, and check the folder"
	if listsOnly(isFlag)(strings.Join(last.Cells, " ")) {
		advice = "say which photo each row is with ids=FILE"
	}
	return fmt.Errorf("%w (%s %d is %.80q); %s", ErrNoImages, t.unit, last.Line, strings.Join(last.Cells, " "), advice)
}

// underHeader finds a known header among the first lines, and returns it with the rows after it.
func underHeader(text string, isKnown func(header []string) bool) (iter.Seq2[format.Row, error], []string) {
	const titleRows = 10
	for _, delimiter := range ",;\t|" {
		for _, header := range format.FirstRows(text[:min(len(text), 1<<16)], delimiter, titleRows) {
			if !isKnown(header.Cells) {
				continue
			}
			return func(yield func(format.Row, error) bool) {
				for r, err := range format.Delimited(text, delimiter) {
					if (err != nil || r.Line > header.Line && !slices.Equal(r.Cells, header.Cells)) && !yield(r, err) {
						return
					}
				}
			}, header.Cells
		}
	}
	return nil, nil
}

// columnOf returns the column with a heading, or -1.
func columnOf(header []string, heading string) int {
	return slices.IndexFunc(header, func(cell string) bool { return format.Plain(cell) == heading })
}

// imageCounts counts the different images that each column names, in the first rows that name any.
func (t *table) imageCounts(o Options) []int {
	type place struct {
		col  int
		text string
	}
	counts, seen, sampled := make([]int, t.width), map[place]bool{}, 0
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
func (t *table) separateHeader(image int, o Options) {
	start := slices.IndexFunc(t.rows, func(r format.Row) bool { return o.IsImage(r.Cell(image)) })
	above := t.rows[:start]
	header := -1
	for i, r := range above {
		heading := r.Cell(image)
		isChosen := o.ImageColumn != "" && format.Plain(heading) == format.Plain(o.ImageColumn)
		if (len(r.Cells) > 1 || t.width == 1) && (format.IsImageHeading(heading) || isChosen) {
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
	t.rows = slices.DeleteFunc(t.rows[start:], func(r format.Row) bool {
		isComment := strings.HasPrefix(r.Cell(0), "#") && !o.IsImage(r.Cell(image)) &&
			!photo.HasExtension(r.Cell(image))
		return isComment || slices.Equal(r.Cells, t.header) // Files joined end to end repeat their header.
	})
	// R gives the column of row names no heading.
	if image == 0 && len(t.header) == t.width-1 && t.width > 2 && !format.IsImageHeading(t.header[0]) &&
		t.all(t.width-1, isFlag) {
		t.header = append([]string{"image"}, t.header...)
	}
}

func looksLikeImage(cell string) bool {
	return photo.HasExtension(cell) || strings.ContainsFunc(cell, unicode.IsDigit) && !strings.Contains(cell, " ")
}

func (t *table) imageColumn(o Options) (int, error) {
	if o.ImageColumn != "" && len(t.rows) > 0 {
		return format.FindColumn(t.header, o.ImageColumn, t.width)
	}
	counts := t.imageCounts(o)
	if len(counts) == 0 || slices.Max(counts) == 0 {
		return 0, t.namesNoImage()
	}
	// Row numbers can pass for the names of numbered photos, so a heading outranks a slightly better count.
	most := slices.Max(counts)
	for _, heading := range format.ImageHeadings {
		for col := range t.header {
			if t.heading(col) == heading && 2*counts[col] >= most {
				return col, nil
			}
		}
	}
	first := slices.Index(counts, most)
	if second := first + 1 + slices.Index(counts[first+1:], most); second > first {
		return 0, fmt.Errorf("columns %s and %s could each name the images; choose one with image_column=",
			t.label(first), t.label(second))
	}
	return first, nil
}
