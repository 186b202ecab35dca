package format

import (
	"context"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A Sheet is one table of a workbook.
type Sheet struct {
	Name string
	Rows []Row
}

// IsWorkbook reports whether a file has the extension of an Excel workbook.
func IsWorkbook(path string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm"}, strings.ToLower(filepath.Ext(path)))
}

// ReadWorkbook returns the sheets of an XLSX file that are neither hidden nor empty. Numbers
// are as stored, and not as rounded for show.
func ReadWorkbook(ctx context.Context, path string) (sheets []Sheet, err error) {
	defer recoverDamage(&err)
	book, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true, UnzipSizeLimit: MaxTextBytes})
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as an XLSX workbook: %w", err)
	}
	defer book.Close()
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible { // A sheet that the book lists has no bad name.
			continue
		}
		rows, err := readSheet(ctx, book, name)
		if err != nil {
			return nil, fmt.Errorf("sheet %s: %w", name, err)
		}
		if len(rows) > 0 {
			sheets = append(sheets, Sheet{name, rows})
		}
	}
	return sheets, nil
}

func readSheet(ctx context.Context, book *excelize.File, name string) (rows []Row, err error) {
	stream, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	for line := 1; stream.Next(); line++ {
		cells, err := stream.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if cells = tidied(cells); len(cells) > 0 {
			rows = append(rows, Row{line, cells})
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return rows, stream.Error()
}

// Text returns a sheet as tab-separated lines, each on the line of its row.
func (s Sheet) Text() string {
	var text strings.Builder
	w, line := csv.NewWriter(&text), 1
	w.Comma = '\t'
	for _, r := range s.Rows {
		for ; line <= r.Line; line++ {
			var cells []string
			if line == r.Line {
				cells = r.Cells
			}
			_ = w.Write(cells) // A builder never fails.
		}
	}
	w.Flush()
	return text.String()
}

// recoverDamage turns a library's panic over a malformed file into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w (%v)", errDamaged, cause)
	}
}
