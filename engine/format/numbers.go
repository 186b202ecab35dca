package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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
	Lines   []int    // of rows, if they were lines of text
}

// Where says where a row is, as an editor would count.
func (l *Labelled) Where(row int) string {
	if l.Lines != nil {
		return fmt.Sprintf("line %d", l.Lines[row])
	}
	return fmt.Sprintf("row %d", row+1)
}

// ParseMatrix reads delimited numbers, with or without a header and a column
// of ids. A cell that is empty or NA becomes NaN. idColumn may be empty;
// isImage tells ids that are numbers from values. A row's values may also be a list in one cell.
func ParseMatrix(ctx context.Context, text, idColumn string, isImage func(string) bool) (*Labelled, error) {
	if lists, ok := findListColumn(text, isImage); ok {
		return lists.read(ctx, text, idColumn, isImage)
	}
	sheet, err := findSheet(text, idColumn, isImage)
	if err != nil {
		return nil, err
	}
	var values []float32
	table, rows := &Labelled{}, 0
	for r, err := range Delimited(text, sheet.delimiter) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if r.Line < sheet.firstLine || slices.Equal(r.Cells, sheet.header) {
			continue
		}
		if len(r.Cells) > sheet.width || len(r.Cells) < sheet.width/2 {
			return nil, fmt.Errorf("line %d has %d cells, where %d are expected", r.Line, len(r.Cells), sheet.width)
		}
		table.Lines = append(table.Lines, r.Line)
		if rows++; sheet.ids >= 0 {
			table.IDs = append(table.IDs, strings.Clone(r.Cell(sheet.ids)))
		}
		for _, col := range sheet.values {
			x, err := sheet.parse(r.Cell(col))
			if err != nil {
				return nil, fmt.Errorf("line %d, column %d: %w", r.Line, col+1, err)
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
		table.Unused = append(table.Unused, cmp.Or(Row{Cells: sheet.header}.Cell(col), strconv.Itoa(col+1)))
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
	x, ok := ParseNumber(cell)
	switch {
	case !ok:
		return 0, fmt.Errorf("%q is not a number; write it plainly, as in -1200.5", cell)
	case s.commas && s.points, comma && s.delimiter == ',' && len(cell)-strings.Index(cell, ",") == 4:
		return 0, fmt.Errorf("it is not clear what the marks in %q mean; "+
			"write decimals with a point, and no thousands separator", cell)
	}
	return x, nil
}

var numberMarks = strings.NewReplacer(",", ".", "−", "-")

// ParseNumber reads a number with a decimal point or comma. A blank is NaN.
func ParseNumber(cell string) (float32, bool) {
	x, err := strconv.ParseFloat(cell, 32)
	if err != nil {
		if IsBlank(cell) {
			return float32(math.NaN()), true
		}
		x, err = strconv.ParseFloat(numberMarks.Replace(cell), 32)
	}
	return float32(x), (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(cell, "_")
}

func countNumbers(cells []string) (n int) {
	for _, cell := range cells {
		if x, ok := ParseNumber(cell); ok && !math.IsNaN(float64(x)) {
			n++
		}
	}
	return n
}
