// Package result is what a command returns: a value, which the terminal, JSON,
// files and pages each render in their own way.
package result

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// An Output is plain text, tables and pictures. The first table holds its rows in JSON.
type Output struct {
	Text      string
	Tables    []*Table
	Galleries []Gallery
	Figures   []Figure
}

// Of returns a result of some tables.
func Of(tables ...*Table) *Output { return &Output{Tables: tables} }

// A Table has cells that are nil, strings, bools, ints, float64s, or slices of strings or float64s.
type Table struct {
	Title   string `json:",omitempty"`
	Caption string `json:",omitempty"`
	Columns []Column
	Rows    [][]any
	// Shown, unless 0, is how many rows the terminal prints of a table that is ranked.
	Shown int `json:",omitempty"`
	// Gallery is the photos that came with it, if any. It is not saved.
	Gallery *Gallery `json:"-"`
}

// A Column says how its cells are shown. Data formats keep every digit.
type Column struct {
	Name string
	// Format is the verb for a float64, by default %.4g.
	Format string `json:",omitempty"`
	// Hidden columns are in JSON and CSV, but not in what people read.
	Hidden bool `json:",omitempty"`
	Role   Role `json:",omitempty"`
}

// NewTable makes a table from column names. "name:%.1f" gives a format, and "-name" hides the column.
func NewTable(columns ...string) *Table {
	t := &Table{}
	for _, text := range columns {
		name, format, _ := strings.Cut(text, ":")
		name, hidden := strings.CutPrefix(name, "-")
		t.Columns = append(t.Columns, Column{Name: name, Format: format, Hidden: hidden})
	}
	return t
}

// Add appends a row. Numbers are widened, and one that is not finite becomes an empty cell.
func (t *Table) Add(cells ...any) *Table {
	row := make([]any, len(t.Columns))
	for i, cell := range cells {
		row[i] = normalise(cell)
	}
	t.Rows = append(t.Rows, row)
	return t
}

func normalise(cell any) any {
	switch value := cell.(type) {
	case int32:
		return int(value)
	case int64:
		return int(value)
	case float32:
		return normalise(float64(value))
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil
		}
	case []float32:
		wide := make([]float64, len(value))
		for i, x := range value {
			wide[i] = float64(x)
		}
		return wide
	case []string:
		return append([]string{}, value...)
	}
	return cell
}

// Index returns the place of the named column, or -1.
func (t *Table) Index(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// Names lists the columns.
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// Visible returns the table as people read it: without its hidden columns, and with its Estimates put together.
func (t *Table) Visible() *Table {
	visible := &Table{Title: t.Title, Caption: t.Caption, Shown: t.Shown, Rows: make([][]any, len(t.Rows))}
	for j, column := range t.Columns {
		if column.Hidden {
			continue
		}
		visible.Columns = append(visible.Columns, column)
		for i, row := range t.Rows {
			visible.Rows[i] = append(visible.Rows[i], t.Qualified(row, j))
		}
	}
	return visible
}

// Numeric reports whether a column holds only numbers, and so is aligned to the right.
func (t *Table) Numeric(column int) bool {
	return !slices.ContainsFunc(t.Rows, func(row []any) bool {
		_, number := Number(row[column])
		return !number && row[column] != nil
	})
}

// Number returns a cell as a number, if it is one.
func Number(cell any) (float64, bool) {
	switch value := cell.(type) {
	case int:
		return float64(value), true
	case float64:
		return value, true
	case Estimate:
		return value.Value, true
	}
	return 0, false
}

// The marks that people read for true and false.
const (
	Tick  = "✓"
	Cross = "✗"
)

// shownNumbers is how much of a list of numbers people are shown.
const shownNumbers = 5

// A setting's list of very many items, such as a vocabulary, is shown by its first eight.
const shownItems = 24

var longList = regexp.MustCompile(fmt.Sprintf(`(\[(?:[^][,]+,){8})(?:[^][,]+,){%d,}[^][,]+]`, shownItems-8))

// Text returns a cell as people read it.
func (c Column) Text(cell any) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case bool:
		if value {
			return Tick
		}
		return Cross
	case float64:
		if c.Format == "" {
			return fmt.Sprintf("%.4g", value)
		}
		return fmt.Sprintf(c.Format, value)
	case Estimate:
		if value.HasSpread {
			return c.Text(value.Value) + " ± " + c.Text(value.Spread)
		}
		return c.Text(value.Value)
	case string:
		if strings.Count(value, ",") >= shownItems {
			return longList.ReplaceAllString(value, "$1…]")
		}
	case []string:
		return strings.Join(value, ", ")
	case []float64:
		var items []string
		for _, x := range value[:min(len(value), shownNumbers)] {
			items = append(items, c.Text(x))
		}
		if len(value) > shownNumbers {
			items = append(items, "…")
		}
		return strings.Join(items, " ")
	}
	return fmt.Sprint(cell)
}
