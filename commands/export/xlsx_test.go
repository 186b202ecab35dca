package export

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"egsh/commands/result"
)

func withBest() *result.Table {
	t := result.NewTable("method", "x:%.1f", "-x sd", "-x best").Add("007", 12.345, 0.5, true).Add("=1+1", 9.0, nil,
		false)
	t.Columns[1].Role, t.Columns[2].Role, t.Columns[3].Role = result.Metric, result.Spread, result.Best
	return t
}

func TestTheBestIsBoldAndDataStaysPlain(t *testing.T) {
	for extension, want := range map[string]string{
		".md": "**12.3 ± 0.5** |", ".tex": `\textbf{12.3 $\pm$ 0.5} \\`, ".csv": "007,12.345,0.5,true\n",
		".jsonl": `"x":12.345,"x sd":0.5,"x best":true`,
	} {
		var got strings.Builder
		if err := TableWriters[extension](&got, withBest()); err != nil || !strings.Contains(got.String(), want) {
			t.Errorf("%s: %v\n%s", extension, err, got.String())
		}
	}
}

func TestXLSXKeepsTextAsText(t *testing.T) {
	var file bytes.Buffer
	if err := XLSX(&file, withBest()); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&file)
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[string]string{"A2": "007", "A3": "=1+1", "B2": "12.345", "B3": "9"} {
		value, _ := book.GetCellValue(sheet, at)
		formula, _ := book.GetCellFormula(sheet, at)
		kind, _ := book.GetCellType(sheet, at)
		style, _ := book.GetCellStyle(sheet, at)
		isText := kind == excelize.CellTypeInlineString
		if value != want || formula != "" || isText != (at[0] == 'A') || (style != 0) != (at == "B2") {
			t.Errorf("%s is %q, of type %v and style %d, with formula %q", at, value, kind, style, formula)
		}
	}
	if err := XLSX(io.Discard, result.NewTable("a").Add(strings.Repeat("x", 40000))); err == nil {
		t.Error("a long cell was cut short in silence")
	}
}
