package render

import (
	"encoding/json"
	"io"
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
func JSON(out io.Writer, verb string, took time.Duration, r *result.Result) error {
	line := jsonLine{Command: verb, Seconds: took.Seconds(), Rows: []result.Record{}, Text: r.Text}
	for i, table := range r.Tables {
		if i == 0 {
			line.Rows = table.Records()
		} else {
			line.Tables = append(line.Tables, jsonTable{table.Title, table.Records()})
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}
