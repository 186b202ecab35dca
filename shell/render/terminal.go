// Package render shows results to people and to programs.
package render

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"egsh/commands/result"
)

// A Terminal renders results as text.
type Terminal struct {
	Out io.Writer
	// Width returns the columns to fit, or is nil for output that is not a screen.
	Width  func() int
	Colour bool
	// Screen is called only when there is a picture to show, and is nil for output that takes none.
	Screen func() Screen
}

const (
	gap = 2
	// narrowest is the least that a column of text is wrapped to.
	narrowest = 24
	unlimited = 1 << 20
	// plottedRows is how much of a plot's data is printed where the plot cannot be shown.
	plottedRows = 10
	// A screen gets the first screenRows of a table that has more than floodRows.
	screenRows, floodRows = 50, 500
)

// Render writes a result.
func (t Terminal) Render(r *result.Output) error {
	width := unlimited
	if t.Width != nil {
		width = t.Width()
	}
	var blocks []string
	if r.Text != "" {
		blocks = append(blocks, ansi.Wrap(Printable(r.Text), width, "")+"\n")
	}
	pictures, failure := t.pictures(r, width)
	for _, table := range r.Tables {
		// One that says how much to show has more than its figure does.
		plotted := len(r.Figures) > 0 && table.Shown == 0
		if table = table.Visible(); plotted && len(pictures) > 0 {
			pictures[len(pictures)-1] += t.faint(table.Caption, width)
			continue
		} else if plotted && len(table.Rows) > plottedRows {
			keepRows(table, plottedRows, fmt.Sprintf("The first %d of %d rows.", plottedRows, len(table.Rows)))
		}
		text, err := t.table(table, width)
		if err != nil {
			return err
		}
		blocks = append(blocks, text)
	}
	_, err := io.WriteString(t.Out, strings.Join(append(blocks, pictures...), "\n"))
	return errors.Join(failure, err)
}

// Printable replaces the control characters that a tag or file name could use to drive the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if result.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, result.Legible(text))
}

func (t Terminal) styled(style ansi.Style, text string) string {
	if !t.Colour {
		return text
	}
	return style.Styled(text)
}

// faint returns a remark as wrapped lines, or nothing for an empty one.
func (t Terminal) faint(text string, width int) string {
	if text == "" {
		return ""
	}
	return t.styled(ansi.Style{}.Faint(), ansi.Wrap(Printable(text), width, "")) + "\n"
}

// A column is ready to print: its heading, then its cells.
type column struct {
	cells   []string
	width   int
	numeric bool
	figure  bool
}

func (t Terminal) table(table *result.Table, width int) (string, error) {
	var out strings.Builder
	if n := len(table.Rows); table.Shown > 0 && n > table.Shown {
		table = best(table)
	} else if t.Width != nil && n > floodRows {
		keepRows(table, screenRows, fmt.Sprintf("The first %d of %d rows; export writes them all.", screenRows, n))
	}
	if table.Title != "" {
		fmt.Fprintln(&out, t.styled(ansi.Style{}.Faint(), ansi.Wrap(Printable(strings.TrimSpace(table.Title)), width,
			"+")))
	}
	for i, panel := range fit(t.columns(table), width) {
		if i > 0 {
			out.WriteByte('\n')
		}
		if err := writePanel(&out, panel); err != nil {
			return "", err
		}
	}
	return out.String() + t.faint(table.Caption, width), nil
}

func keepRows(table *result.Table, rows int, remark string) {
	table.Rows, table.Caption = table.Rows[:rows], strings.TrimSpace(remark+" "+table.Caption)
}

// best keeps the rows shown of a ranked table, and moves the settings that they share to its title.
func best(table *result.Table) *result.Table {
	keepRows(table, table.Shown, fmt.Sprintf("The best %d of %d rows.", table.Shown, len(table.Rows)))
	for j, format := range table.Columns {
		value := format.Text(table.Rows[0][j])
		if !isFigure(format) &&
			!slices.ContainsFunc(table.Rows, func(row []any) bool { return format.Text(row[j]) != value }) {
			table.Columns[j].Hidden, table.Title = true, table.Title+" "+format.Name+"="+value
		}
	}
	return table.Visible()
}

// isFigure tells a measurement, which is rounded, from a setting or a name.
func isFigure(format result.Column) bool { return strings.HasSuffix(format.Format, "f") }

func (t Terminal) columns(table *result.Table) (columns []column) {
	if len(table.Rows) == 0 {
		return nil
	}
	for j, format := range table.Columns {
		c := column{
			cells: []string{t.styled(ansi.Style{}.Bold(), Printable(format.Name))}, numeric: table.Numeric(j),
			figure: isFigure(format),
		}
		for _, row := range table.Rows {
			text := strings.ReplaceAll(Printable(format.Text(row[j])), "\t", " ")
			switch {
			case row[j] == true:
				text = t.styled(ansi.Style{}.ForegroundColor(ansi.Green), text)
			case row[j] == false:
				text = t.styled(ansi.Style{}.ForegroundColor(ansi.Red), text)
			case result.IsBest(row[j]) && t.Colour:
				text = ansi.Style{}.Bold().Styled(text)
			case result.IsBest(row[j]):
				text = "*" + text
			}
			c.cells = append(c.cells, text)
		}
		for _, cell := range c.cells {
			c.width = max(c.width, ansi.StringWidth(cell))
		}
		columns = append(columns, c)
	}
	return columns
}

func (c column) distinct() bool {
	return len(slices.Compact(slices.Sorted(slices.Values(c.cells)))) == len(c.cells)
}

func rowNumbers(n int) column {
	c := column{cells: []string{"#"}, width: len(strconv.Itoa(n)), numeric: true}
	for i := range n {
		c.cells = append(c.cells, strconv.Itoa(i+1))
	}
	return c
}

func span(columns []column) int {
	total := -gap
	for _, c := range columns {
		total += c.width + gap
	}
	return total
}

// fit wraps long text, and then, if need be, cuts the table into panels that
// each repeat its first column, or number the rows if that does not name them.
// The figures stay together where they can.
func fit(columns []column, width int) (panels [][]column) {
	squeeze(columns, width, narrowest)
	if span(columns) > width && len(columns) > 2 && !columns[0].distinct() {
		columns = slices.Insert(columns, 0, rowNumbers(len(columns[0].cells)-1))
	}
	// Labels that overflow a panel by a little are wrapped further, to save a third one.
	if at := slices.IndexFunc(columns, func(c column) bool { return c.figure }); at > 0 {
		if labels := slices.Clone(columns[:at]); squeeze(labels, width, 2*narrowest/3) {
			copy(columns, labels)
		}
	}
	for len(columns) > 0 {
		from := min(1, len(columns)-1)
		for from < len(columns)-1 && columns[0].width+gap+span(columns[from:]) > width {
			from++
		}
		if from <= 1 {
			return append([][]column{columns}, panels...)
		}
		if at := slices.IndexFunc(columns, func(c column) bool { return c.figure }); at > from &&
			span(columns[:at]) <= width {
			from = at
		}
		panels = append([][]column{append([]column{columns[0]}, columns[from:]...)}, panels...)
		columns = columns[:from]
	}
	return panels
}

// squeeze narrows the widest columns, to no less than least, and reports whether they then fit.
func squeeze(columns []column, width, least int) bool {
	for excess := span(columns) - width; excess > 0; excess-- {
		widest := &columns[0]
		for i := range columns {
			if columns[i].width > widest.width {
				widest = &columns[i]
			}
		}
		if widest.width <= least {
			return false
		}
		widest.width--
	}
	return true
}

func writePanel(out *strings.Builder, columns []column) error {
	var alignment []tw.Align
	rows := make([][]string, len(columns[0].cells))
	for _, c := range columns {
		if c.numeric {
			alignment = append(alignment, tw.AlignRight)
		} else {
			alignment = append(alignment, tw.AlignLeft)
		}
		for i, cell := range c.cells {
			rows[i] = append(rows[i], ansi.Wrap(cell, c.width, "+"))
		}
	}
	var text strings.Builder
	// The heading goes in as a row, since tablewriter would reformat names such as N+.
	table := tablewriter.NewTable(&text,
		tablewriter.WithRendition(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignment}),
		tablewriter.WithRowAutoWrap(tw.WrapNone))
	if err := table.Bulk(rows); err != nil {
		return err
	}
	if err := table.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(text.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return nil
}
