// Package export writes tables, matrices, graphs and scripts for other programs to read.
package export

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"egsh/commands/result"
)

// TableWriters has the writer for each extension. The data formats keep every
// column and digit, and those that people read show what the terminal does.
var TableWriters = map[string]func(io.Writer, *result.Table) error{
	".csv": CSV, ".json": JSON, ".jsonl": JSONLines, ".md": Markdown, ".tex": LaTeX, ".xlsx": XLSX,
}

// CSV writes a header and the rows.
func CSV(w io.Writer, t *result.Table) error {
	out, record := csv.NewWriter(w), make([]string, len(t.Columns))
	for j, name := range t.Names() {
		record[j] = inert(name)
	}
	_ = out.Write(record) // It keeps the first error.
	for _, row := range t.Rows {
		for j, cell := range row {
			record[j] = csvCell(cell)
		}
		_ = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

func csvCell(cell any) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case string:
		return inert(value)
	case []string:
		return inert(strings.Join(value, ", "))
	case []float64:
		return fmt.Sprint(value) // Its bracket keeps a first minus from starting a formula.
	}
	return fmt.Sprint(cell)
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// JSON writes a list with an object for each row.
func JSON(w io.Writer, t *result.Table) error {
	encoder := newEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(t.Records())
}

// JSONLines writes each row as an object on a line of its own.
func JSONLines(w io.Writer, t *result.Table) error {
	encoder := newEncoder(w)
	for _, record := range t.Records() {
		if err := encoder.Encode(record); err != nil {
			return err
		}
	}
	return nil
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
