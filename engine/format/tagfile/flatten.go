package tagfile

import (
	"fmt"
	"strings"

	"egsh/engine/format"
)

const (
	maxKeys  = 10_000 // bounds the table that records are laid out in
	maxDepth = 4      // of the keys that become columns
)

// layOut makes a table of records. A record's key, if it has one, names its image.
func layOut(records []format.Member, text string, o Options) (*table, error) {
	t, columns := &table{unit: "record", nested: true}, map[string]int{}
	keyed := !nameThemselves(records, o)
	line, counted := 1, 0
	if last := len(records) - 1; last > 0 && records[0].Offset < records[last].Offset &&
		strings.Count(text[records[0].Offset:records[last].Offset], "\n") >= last {
		t.unit = "line"
	}
	for i, record := range records {
		r := format.Row{Line: i + 1}
		if t.unit == "line" {
			line, counted = line+strings.Count(text[counted:record.Offset], "\n"), record.Offset
			r.Line = line
		}
		put := func(key, cell string) {
			col, seen := columns[format.Word(key)]
			if !seen {
				col, columns[format.Word(key)], t.header = len(t.header), len(t.header), append(t.header, key)
			}
			r.Cells = append(r.Cells, make([]string, max(col+1-len(r.Cells), 0))...)
			r.Cells[col] = cell
		}
		if record.Key != "" && keyed {
			put("image", strings.TrimSpace(record.Key))
		}
		switch {
		case record.IsObject():
			flatten("", record, 0, put)
		case record.Key != "":
			flatten("tags", record, 1, put)
		case record.IsList(): // such as ["a.jpg", "sky"]
			for _, m := range record.Members() {
				r.Cells = append(r.Cells, m.Text())
			}
		default:
			put("image", record.Text())
		}
		if t.rows = append(t.rows, r); len(t.header) > maxKeys {
			return nil, fmt.Errorf("its records are past the limit of %d different keys; give each a list of tags",
				maxKeys)
		}
	}
	return t, nil
}

// flatten gives each nested key a cell, such as objects.category. A list of objects gives a list for each key.
func flatten(path string, value format.Member, depth int, put func(key, cell string)) {
	within := func(key string) string {
		if depth > 0 {
			return path + "." + key
		}
		return key
	}
	switch {
	case depth >= maxDepth, !value.IsObject() && !value.IsListOf("{"), depth > 0 && isLabelStudioCell(value.Text()):
		put(path, value.Text())
	case value.IsObject():
		for _, m := range value.Members() {
			flatten(within(m.Key), m, depth+1, put)
		}
	default:
		var keys []string
		lists := map[string][]string{}
		for _, item := range value.Members() {
			for _, m := range item.Members() {
				if lists[m.Key] == nil {
					keys = append(keys, m.Key)
				}
				lists[m.Key] = append(lists[m.Key], string(m.Value))
			}
		}
		for _, key := range keys {
			list := format.Member{Value: []byte("[" + strings.Join(lists[key], ",") + "]")}
			flatten(within(key), list, depth+1, put)
		}
	}
}
