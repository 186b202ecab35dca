package tagfile

import (
	"fmt"
	"slices"
	"strings"

	"egsh/engine/format"
)

const (
	maxKeys  = 10_000 // bounds the table that records are laid out in
	maxDepth = 4      // of the keys that become columns
)

func find(members []format.Member, key string) (format.Member, bool) {
	at := slices.IndexFunc(members, func(m format.Member) bool { return m.Key == key })
	if at < 0 {
		return format.Member{}, false
	}
	return members[at], true
}

func has(members []format.Member, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { _, found := find(members, key); return !found })
}

func parseJSON(text string, o Options) (*File, error) {
	records, err := format.JSONValues(text)
	if err != nil {
		return nil, err
	}
	if len(records) == 1 {
		inside := records[0].Members()
		switch {
		case has(inside, "images", "annotations") && isCOCO(inside):
			return readCOCO(inside)
		case has(inside, "shapes", "imagePath"):
			return readLabelMe(inside), nil
		}
		records = recordsWithin(records[0], inside, o)
	}
	if len(records) > 0 && isLabelStudioTask(records[0].Members()) {
		return readLabelStudio(records, o)
	}
	t, err := layOut(records, text, o)
	if err != nil {
		return nil, err
	}
	return t.read(o)
}

// recordsWithin finds the records in a file's one value.
func recordsWithin(whole format.Member, inside []format.Member, o Options) []format.Member {
	namesImage := func(m format.Member) bool { return m.Value[0] == '"' && o.IsImage(m.Text()) }
	listsImages := func(m format.Member) bool { return slices.ContainsFunc(m.Members(), namesImage) }
	isImage := func(m format.Member) bool { return o.IsImage(m.Key) }
	lists := slices.DeleteFunc(slices.Clone(inside), func(m format.Member) bool {
		return m.Key == "" || !m.IsListOf("{[") || o.IsImage(m.Key)
	})
	switch frame := frameRecords(inside, o); {
	case whole.IsList():
		return inside
	case slices.ContainsFunc(inside, namesImage), isLabelStudioTask(inside): // one line of JSON Lines
		return []format.Member{whole}
	case len(inside) > 0 && !slices.ContainsFunc(inside, func(m format.Member) bool { return !isSideName(m.Key) }):
		return groupedRecords(inside, "split")
	case frame != nil:
		return frame
	case len(lists) == 1: // such as {"version": 1, "images": […]}
		return lists[0].Members()
	case slices.ContainsFunc(inside, isImage):
	case slices.ContainsFunc(inside, listsImages):
		if inside[0].IsList() {
			return groupedRecords(inside, "tags")
		}
	default: // such as {"version": 1, "tags": {"a.jpg": […]}}
		for _, m := range inside {
			if within := m.Members(); slices.ContainsFunc(within, isImage) {
				return within
			}
		}
	}
	return inside
}

// groupedRecords reads {"train": […], "test": […]} or {"sky": […], "sea": […]}, whose keys become a field.
func groupedRecords(groups []format.Member, field string) (records []format.Member) {
	for _, group := range groups {
		value := []byte(format.JSONList([]string{group.Key}))
		if field == "split" {
			value = value[1 : len(value)-1]
		}
		for _, m := range group.Members() {
			fields := m.Members()
			if m.Key != "" && !m.IsObject() {
				fields = []format.Member{{Key: "tags", Value: m.Value}}
			} else if !m.IsObject() {
				fields = []format.Member{{Key: "image", Value: m.Value}}
			}
			m.Value = objectOf(append(fields, format.Member{Key: field, Value: value}))
			records = append(records, m)
		}
	}
	return records
}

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
