package result

import (
	"bytes"
	"encoding/json"
)

// A Record is one row as a JSON object, with its keys in the order of the columns.
type Record struct {
	columns []Column
	cells   []any
}

// Records returns the rows, hidden columns included.
func (t *Table) Records() []Record {
	records := make([]Record, len(t.Rows))
	for i, row := range t.Rows {
		records[i] = Record{t.Columns, row}
	}
	return records
}

// MarshalJSON implements json.Marshaler.
func (r Record) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	out.WriteByte('{')
	for i, column := range r.columns {
		if i > 0 {
			out.WriteByte(',')
		}
		if err := encoder.Encode(column.Name); err != nil {
			return nil, err
		}
		out.WriteByte(':')
		if err := encoder.Encode(legibleCell(r.cells[i])); err != nil {
			return nil, err
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

func legibleCell(cell any) any {
	switch value := cell.(type) {
	case string:
		return Legible(value)
	case []string:
		legible := make([]string, len(value))
		for i, text := range value {
			legible[i] = Legible(text)
		}
		return legible
	}
	return cell
}
