package format

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// counts reports whether cells are 0, 1, 2…, as pandas names rows and columns.
func counts(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 1
}

// numbersColumns reports whether cells are a header of pandas' column numbers, with any names among them.
func numbersColumns(cells []string, isImage func(string) bool) bool {
	var numbers []string
	for _, cell := range cells {
		if countNumbers([]string{cell}) == 1 {
			numbers = append(numbers, cell)
		} else if isImage(cell) {
			return false
		}
	}
	return counts(numbers)
}

// indexHeading matches what pandas writes above its row numbers, at first and after a round trip.
var indexHeading = regexp.MustCompile(`^(|index|level_0|Unnamed: [\d.]+)$`)

func findSheet(text, idColumn string, isImage func(string) bool) (*sheet, error) {
	s, best := &sheet{ids: -1}, 0
	var sample []Row
	for _, candidate := range "\t;, " {
		rows, numbers := FirstRows(text, candidate, 50), 0
		for _, r := range rows {
			numbers += countNumbers(r.Cells)
		}
		// Decimal commas also pass for delimiters, so an earlier delimiter that works is kept.
		if numbers > best {
			s.delimiter, sample, best = candidate, rows, numbers
			if numbers >= len(rows) && len(rows[len(rows)-1].Cells) > 1 {
				break
			}
		}
	}
	first := slices.IndexFunc(sample, func(r Row) bool {
		isHeader := IsImageHeading(r.Cells[0]) || numbersColumns(r.Cells, isImage)
		return !isHeader && 2*countNumbers(r.Cells) >= len(r.Cells) && 2*len(r.Cells) > len(sample[len(sample)-1].Cells)
	})
	if first < 0 {
		return nil, errors.New("it holds no rows of numbers; " +
			"give a row for each image, with its id and then its values")
	}
	data := sample[first:]
	s.firstLine, s.width = data[0].Line, len(data[0].Cells)
	var above []string
	if first > 0 {
		above = sample[first-1].Cells
		// NumPy writes a header as a comment.
		if above[0] = strings.TrimLeft(above[0], "# "); above[0] == "" && s.delimiter == ' ' {
			above = above[1:]
		}
	}
	if len(above) >= max(s.width-1, min(s.width, 2)) {
		s.header = above
		if len(s.header) < s.width { // R gives the column of ids no heading.
			s.header = append([]string{""}, s.header...)
		}
		s.width = len(s.header)
	}
	return s, s.assignColumns(data, idColumn, isImage)
}

func (s *sheet) assignColumns(data []Row, idColumn string, isImage func(string) bool) (err error) {
	column := func(col int) (cells []string) {
		for _, r := range data {
			cells = append(cells, r.Cell(col))
		}
		return cells
	}
	leading := column(0)
	indexes := 0
	// A column headed index may also be a word, with scores.
	for indexes < len(s.header) && indexHeading.MatchString(s.header[indexes]) &&
		(s.header[indexes] != "index" || !strings.ContainsAny(strings.Join(column(indexes), ""), ".,")) {
		indexes++
	}
	unnamed := indexes > 0
	headed := slices.IndexFunc(s.header, IsImageHeading)
	if headed >= 0 && 2*len(slices.DeleteFunc(column(headed), isImage)) > len(data) && Plain(s.header[headed]) != "id" {
		headed = -1 // Words such as "path" head columns of scores too.
	}
	for col := range s.width {
		words := slices.DeleteFunc(column(col), func(cell string) bool { _, ok := ParseNumber(cell); return ok })
		if 2*len(words) > len(data) {
			s.texts = append(s.texts, col)
		}
	}
	switch {
	case idColumn != "":
		s.ids, err = FindColumn(s.header, idColumn, s.width)
	case headed >= 0:
		s.ids = headed
	case len(s.texts) > 0:
		namesImages := func(col int) bool { return slices.ContainsFunc(column(col), isImage) }
		s.ids = s.texts[max(0, slices.IndexFunc(s.texts, namesImages))]
	case unnamed && !counts(leading):
		s.ids = 0
	case !unnamed && len(slices.Compact(slices.Sorted(slices.Values(leading)))) == len(leading):
		if others := slices.DeleteFunc(slices.Clone(leading), isImage); 2*len(others) < len(leading) {
			s.ids = 0
		}
	}
	for col := range s.width {
		if col != s.ids && col >= indexes && !slices.Contains(s.texts, col) {
			s.values = append(s.values, col)
		}
	}
	s.texts = slices.DeleteFunc(s.texts, func(col int) bool { return col == s.ids })
	for _, col := range s.texts {
		if cell := data[0].Cell(col); err == nil && strings.Trim(cell, "0123456789.,-+()% \u00a0") == "" && cell != "" {
			_, err = s.parse(cell) // Badly written numbers must not pass for a column of text.
		}
	}
	if err == nil && len(s.values) == 0 {
		err = errors.New("it holds ids but no values")
	}
	return err
}
