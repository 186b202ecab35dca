package export

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/charmbracelet/x/ansi"
	"github.com/xuri/excelize/v2"

	"egsh/commands/result"
)

const (
	sheet        = "Sheet1"
	widestColumn = 60 // in characters
)

// XLSX writes a workbook of one sheet, with every column and digit. Text is typed as text, so that
// a spreadsheet takes none of it for a formula, a number or a date.
func XLSX(w io.Writer, t *result.Table) error {
	if len(t.Rows) >= excelize.TotalRows || len(t.Columns) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %d rows of %d columns, and this is %d of %d; use .csv",
			excelize.TotalRows-1, excelize.MaxColumns, len(t.Rows), len(t.Columns))
	}
	book := excelize.NewFile()
	defer book.Close()
	if err := book.SetDocProps(&excelize.DocProperties{Title: t.Title, Description: t.Caption}); err != nil {
		return err
	}
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	stream, err := book.NewStreamWriter(sheet)
	if err != nil {
		return err
	}
	if err := writeHeader(stream, t, bold); err != nil {
		return err
	}
	cells := make([]any, len(t.Columns))
	for i, row := range t.Rows {
		for j, cell := range row {
			if cells[j], err = sheetCell(cell); err != nil {
				return fmt.Errorf("row %d of %s: %w", i+1, t.Columns[j].Name, err)
			}
			if result.IsBest(t.Qualified(row, j)) {
				cells[j] = excelize.Cell{StyleID: bold, Value: cell}
			}
		}
		if err := stream.SetRow(fmt.Sprint("A", i+2), cells); err != nil {
			return err
		}
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

// writeHeader also fits the columns to their text, and keeps the header in sight.
func writeHeader(stream *excelize.StreamWriter, t *result.Table, style int) error {
	var names []any
	for j, column := range t.Columns {
		width := max(8, ansi.StringWidth(column.Name))
		for _, row := range t.Rows {
			width = max(width, ansi.StringWidth(column.Text(row[j])))
		}
		if err := stream.SetColWidth(j+1, j+1, float64(min(width+2, widestColumn))); err != nil {
			return err
		}
		names = append(names, excelize.Cell{StyleID: style, Value: result.Legible(column.Name)})
	}
	frozen := excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := stream.SetPanes(&frozen); err != nil {
		return err
	}
	return stream.SetRow("A1", names)
}

// sheetCell refuses text that excelize would cut short.
func sheetCell(cell any) (any, error) {
	var text string
	switch value := cell.(type) {
	case string:
		text = value
	case []string:
		text = strings.Join(value, ", ")
	case []float64:
		text = fmt.Sprint(value)
	default:
		return cell, nil
	}
	text = result.Legible(text)
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return nil, fmt.Errorf("a cell holds %d characters; use .csv", excelize.TotalCellChars)
	}
	return text, nil
}
