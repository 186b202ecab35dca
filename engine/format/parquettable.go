package format

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// A ParquetTable is a Parquet file as cells of text. A list is written as JSON.
type ParquetTable struct {
	Header []string
	Rows   []Row
	Schema string // the JSON in which Hugging Face describes the columns, if it wrote the file
}

// IsParquet reports whether a file has the extension of Parquet.
func IsParquet(path string) bool {
	return slices.Contains([]string{".parquet", ".pq"}, strings.ToLower(filepath.Ext(path)))
}

// ReadParquet reads the columns of text and of numbers.
func ReadParquet(ctx context.Context, path string) (*ParquetTable, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	file, columns, err := openParquet(opened, info.Size())
	if err != nil {
		return nil, err
	}
	table := &ParquetTable{}
	table.Schema, _ = file.Lookup("huggingface")
	for _, c := range columns {
		if !c.isText() && !c.isNumbers() {
			continue
		}
		cells, err := c.cells(ctx)
		if err != nil {
			return nil, err
		}
		for row, cell := range cells {
			if row == len(table.Rows) {
				table.Rows = append(table.Rows, Row{Line: row + 1})
			}
			table.Rows[row].Cells = append(table.Rows[row].Cells, cell)
		}
		table.Header = append(table.Header, c.name)
	}
	return table, nil
}

func (c parquetColumn) cells(ctx context.Context) (cells []string, err error) {
	if !c.isList() {
		return c.texts()
	}
	var lists [][]string
	err = c.each(func(row, position int, value parquet.Value) error {
		if position == 0 {
			lists = append(lists, nil)
		}
		if !value.IsNull() {
			lists[row] = append(lists[row], c.text(value))
		}
		return ctx.Err()
	})
	for _, list := range lists {
		if c.isText() {
			cells = append(cells, JSONList(list))
		} else {
			cells = append(cells, "["+strings.Join(list, ",")+"]")
		}
	}
	return cells, err
}

// JSONList writes texts as a cell that holds a list.
func JSONList(texts []string) string {
	list, _ := json.Marshal(append([]string{}, texts...)) // Any strings can be written.
	return string(list)
}
