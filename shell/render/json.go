package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"egsh/commands/result"
)

type jsonLine struct {
	Command string          `json:"command"`
	Seconds float64         `json:"seconds"`
	Rows    []result.Record `json:"rows"`
	Tables  []jsonTable     `json:"tables,omitempty"` // those after the first
	Text    string          `json:"text,omitempty"`
}

type jsonTable struct {
	Title string          `json:"title"`
	Rows  []result.Record `json:"rows"`
}

// JSON writes a command's result as one line.
func JSON(out io.Writer, verb string, took time.Duration, r *result.Output) error {
	line := jsonLine{Command: verb, Seconds: took.Seconds(), Rows: []result.Record{}, Text: result.Legible(r.Text)}
	for i, table := range r.Tables {
		if i == 0 {
			line.Rows = table.Records()
		} else {
			line.Tables = append(line.Tables, jsonTable{table.Title, table.Records()})
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil {
		return err
	}
	_, err := io.WriteString(out, escapeControls(text.String()))
	return err
}

// escapeControls deals with those that encoding/json lets through, since the line may go to a terminal.
func escapeControls(line string) string {
	var out strings.Builder
	for _, r := range line {
		if r != '\n' && result.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
