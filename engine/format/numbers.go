package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/linalg"
)

// A Labelled matrix has whichever names its file gave it.
type Labelled struct {
	Values  *linalg.Matrix
	IDs     []string // of rows
	Columns []string
	Unused  []string // columns of text, other than the ids
}

// ParseMatrix reads delimited numbers, with or without a header and a column
// of ids. A cell that is empty or NA becomes NaN. idColumn may be empty;
// isImage tells ids that are numbers from values.
func ParseMatrix(ctx context.Context, text, idColumn string, isImage func(string) bool) (*Labelled, error) {
	sheet, err := findSheet(text, idColumn, isImage)
	if err != nil {
		return nil, err
	}
	var values []float32
	table, rows := &Labelled{}, 0
	for r, err := range delimited(text, sheet.delimiter) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if r.line < sheet.firstLine || slices.Equal(r.cells, sheet.header) {
			continue
		}
		if len(r.cells) > sheet.width || len(r.cells) < sheet.width/2 {
			return nil, fmt.Errorf("line %d has %d cells, where %d are expected", r.line, len(r.cells), sheet.width)
		}
		if rows++; sheet.ids >= 0 {
			table.IDs = append(table.IDs, strings.Clone(r.cell(sheet.ids)))
		}
		for _, col := range sheet.values {
			x, err := sheet.parse(r.cell(col))
			if err != nil {
				return nil, fmt.Errorf("line %d, column %d: %w", r.line, col+1, err)
			}
			values = append(values, x)
		}
	}
	if sheet.header != nil {
		for _, col := range sheet.values {
			table.Columns = append(table.Columns, sheet.header[col])
		}
	}
	for _, col := range sheet.texts {
		table.Unused = append(table.Unused, cmp.Or(row{cells: sheet.header}.cell(col), strconv.Itoa(col+1)))
	}
	table.Values = linalg.Wrap(rows, len(sheet.values), values)
	return table, nil
}

// A sheet is the shape of a file of delimited numbers.
type sheet struct {
	delimiter        rune
	header           []string
	firstLine, width int
	ids              int // a column, or -1
	values, texts    []int
	points, commas   bool // the decimal marks seen so far
}

func (s *sheet) parse(cell string) (float32, error) {
	comma := strings.Contains(cell, ",")
	s.commas, s.points = s.commas || comma, s.points || strings.Contains(cell, ".")
	x, ok := parseNumber(cell)
	switch {
	case !ok:
		return 0, fmt.Errorf("%q is not a number; write it plainly, as in -1200.5", cell)
	case s.commas && s.points, comma && s.delimiter == ',' && len(cell)-strings.Index(cell, ",") == 4:
		return 0, fmt.Errorf("it is not clear what the marks in %q mean; write decimals with a point, and no thousands separator", cell)
	}
	return x, nil
}

var numberMarks = strings.NewReplacer(",", ".", "−", "-")

func parseNumber(cell string) (float32, bool) {
	x, err := strconv.ParseFloat(cell, 32)
	if err != nil {
		if slices.Contains(noValue, cell) {
			return float32(math.NaN()), true
		}
		x, err = strconv.ParseFloat(numberMarks.Replace(cell), 32)
	}
	return float32(x), (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(cell, "_")
}

func countNumbers(cells []string) (n int) {
	for _, cell := range cells {
		if x, ok := parseNumber(cell); ok && !math.IsNaN(float64(x)) {
			n++
		}
	}
	return n
}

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
	var sample []row
	for _, candidate := range "\t;, " {
		rows, numbers := firstRows(text, candidate, 50), 0
		for _, r := range rows {
			numbers += countNumbers(r.cells)
		}
		// Decimal commas also pass for delimiters, so an earlier delimiter that works is kept.
		if numbers > best {
			s.delimiter, sample, best = candidate, rows, numbers
			if numbers >= len(rows) && len(rows[len(rows)-1].cells) > 1 {
				break
			}
		}
	}
	first := slices.IndexFunc(sample, func(r row) bool {
		isHeader := isImageHeading(r.cells[0]) || numbersColumns(r.cells, isImage)
		return !isHeader && 2*countNumbers(r.cells) >= len(r.cells) && 2*len(r.cells) > len(sample[len(sample)-1].cells)
	})
	if first < 0 {
		return nil, errors.New("it holds no rows of numbers; give a row for each image, with its id and then its values")
	}
	data := sample[first:]
	s.firstLine, s.width = data[0].line, len(data[0].cells)
	var above []string
	if first > 0 {
		above = sample[first-1].cells
		if above[0] = strings.TrimLeft(above[0], "# "); above[0] == "" && s.delimiter == ' ' { // NumPy writes a header as a comment.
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

func (s *sheet) assignColumns(data []row, idColumn string, isImage func(string) bool) (err error) {
	column := func(col int) (cells []string) {
		for _, r := range data {
			cells = append(cells, r.cell(col))
		}
		return cells
	}
	leading := column(0)
	indexes := 0
	for indexes < len(s.header) && indexHeading.MatchString(s.header[indexes]) &&
		(s.header[indexes] != "index" || !strings.ContainsAny(strings.Join(column(indexes), ""), ".,")) { // It may be a word, with scores.
		indexes++
	}
	unnamed := indexes > 0
	headed := slices.IndexFunc(s.header, isImageHeading)
	if headed >= 0 && 2*len(slices.DeleteFunc(column(headed), isImage)) > len(data) && plain(s.header[headed]) != "id" {
		headed = -1 // Words such as "path" head columns of scores too.
	}
	for col := range s.width {
		if words := slices.DeleteFunc(column(col), func(cell string) bool { _, ok := parseNumber(cell); return ok }); 2*len(words) > len(data) {
			s.texts = append(s.texts, col)
		}
	}
	switch {
	case idColumn != "":
		s.ids, err = findColumn(s.header, idColumn, s.width)
	case headed >= 0:
		s.ids = headed
	case len(s.texts) > 0:
		s.ids = s.texts[max(0, slices.IndexFunc(s.texts, func(col int) bool { return slices.ContainsFunc(column(col), isImage) }))]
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
		if cell := data[0].cell(col); err == nil && strings.Trim(cell, "0123456789.,-+()% \u00a0") == "" && cell != "" {
			_, err = s.parse(cell) // Badly written numbers must not pass for a column of text.
		}
	}
	if err == nil && len(s.values) == 0 {
		err = errors.New("it holds ids but no values")
	}
	return err
}
