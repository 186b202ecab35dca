package format

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/engine/linalg"
)

// A listColumn is a column of delimited text whose cells each hold a row of numbers.
type listColumn struct {
	delimiter rune
	col       int
	header    []string
	sample    []Row // the first rows that have a list
}

// isList tells a list from a number with decimal commas or marks between its thousands.
func isList(cell string) bool {
	items := ListItems(cell)
	bracketed := strings.ContainsAny(cell, "[({")
	if len(items) < 2 || len(items) < 4 && !bracketed {
		return false
	}
	return countNumbers(items[:2]) == 2 && (bracketed || countNumbers(items) == len(items))
}

func findListColumn(text string, isImage func(string) bool) (listColumn, bool) {
	for _, delimiter := range "\t;," {
		rows := FirstRows(text, delimiter, 50)
		first := slices.IndexFunc(rows, func(r Row) bool { return slices.ContainsFunc(r.Cells, isList) })
		if first < 0 {
			continue
		}
		c := listColumn{delimiter: delimiter, sample: rows[first:]}
		for col, cell := range rows[first].Cells { // The longest, since a box or a size may be a list too.
			if isList(cell) && (!isList(rows[first].Cell(c.col)) || len(cell) > len(rows[first].Cell(c.col))) {
				c.col = col
			}
		}
		if first > 0 {
			c.header = rows[first-1].Cells
		}
		// A whole line passes for a list under the wrong delimiter.
		if c.ids(isImage) >= 0 || strings.Contains(rows[first].Cell(c.col), "[") && delimiter == ',' {
			return c, true
		}
	}
	return listColumn{}, false
}

// ids returns the column that names most images, a column of text before one of numbers, or else -1.
func (c listColumn) ids(isImage func(string) bool) int {
	best, most := -1, 0
	for col, first := range c.sample[0].Cells {
		named := 0
		for _, r := range c.sample {
			if col != c.col && isImage(r.Cell(col)) {
				named++
			}
		}
		isIndex := c.header != nil && indexHeading.MatchString(Row{Cells: c.header}.Cell(col)) && IsInteger(first)
		if !isIndex && (named > most || named == most && named > 0 && !IsInteger(first)) {
			best, most = col, named
		}
	}
	return best
}

func (c listColumn) read(ctx context.Context, text, idColumn string, isImage func(string) bool) (*Labelled, error) {
	ids := c.ids(isImage)
	if ids < 0 {
		ids = slices.IndexFunc(c.header, IsImageHeading)
	}
	if idColumn != "" {
		var err error
		if ids, err = FindColumn(c.header, idColumn, len(c.sample[0].Cells)); err != nil {
			return nil, err
		}
	}
	var values []float32
	table, width := &Labelled{}, len(ListItems(c.sample[0].Cell(c.col)))
	for r, err := range Delimited(text, c.delimiter) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if r.Line < c.sample[0].Line || slices.Equal(r.Cells, c.header) {
			continue
		}
		list, bad := parseList(r.Cell(c.col))
		switch {
		case strings.HasPrefix(bad, "..."):
			return nil, fmt.Errorf("line %d: its list was cut short with ... when printed; save it with tolist()",
				r.Line)
		case bad != "":
			return nil, fmt.Errorf("line %d: %.40q in its list is not a number", r.Line, bad)
		case len(list) != width:
			return nil, fmt.Errorf("line %d has a list of %d values, and the first has %d", r.Line, len(list), width)
		}
		if values, table.Lines = append(values, list...), append(table.Lines, r.Line); ids >= 0 {
			table.IDs = append(table.IDs, strings.Clone(r.Cell(ids)))
		}
	}
	for col, heading := range c.header {
		if col != c.col && col != ids && heading != "" {
			table.Unused = append(table.Unused, heading)
		}
	}
	table.Values = linalg.Wrap(len(table.Lines), width, values)
	return table, nil
}
