package format

import (
	"encoding/json"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
)

// frameRecords returns a record for each row of a table that was saved column by column, as pandas does by
// default, or as its columns and data. It returns nil for any other object.
func frameRecords(object []member, o TagOptions) []member {
	parts := map[string][]member{}
	for _, m := range object {
		if m.key == "" || o.IsImage(m.key) || m.value[0] != '{' && m.value[0] != '[' {
			return nil
		}
		parts[m.key] = members(m.value)
	}
	var records []member
	if names, rows := parts["columns"], parts["data"]; names != nil && rows != nil {
		for i, r := range rows {
			cells := members(r.value)
			if len(cells) != len(names) {
				return nil
			}
			for j := range cells {
				cells[j].key = jsonCell(names[j].value)
			}
			if records = append(records, member{value: objectOf(cells)}); i < len(parts["index"]) {
				records[i].key = jsonCell(parts["index"][i].value)
			}
		}
		return records
	}
	named := false
	for i := 0; len(object) > 0 && i < len(parts[object[0].key]); i++ {
		first := parts[object[0].key]
		cells := make([]member, len(object))
		for j, m := range object {
			column := parts[m.key]
			if len(column) != len(first) || column[i].key != first[i].key || column[i].value[0] == '{' || isImageHeading(column[i].key) {
				return nil
			}
			cells[j] = member{m.key, column[i].value}
			named = named || o.IsImage(first[i].key) || o.IsImage(jsonCell(column[i].value))
		}
		records = append(records, member{first[i].key, objectOf(cells)})
	}
	if !named {
		return nil
	}
	return records
}

func objectOf(fields []member) json.RawMessage {
	texts := make([]string, len(fields))
	for i, field := range fields {
		key, _ := json.Marshal(field.key) // Any string can be written.
		texts[i] = string(key) + ":" + string(field.value)
	}
	return json.RawMessage("{" + strings.Join(texts, ",") + "}")
}

// nameThemselves reports whether records name their images within. Their keys are
// then only an index, which might pass for the names of numbered photos.
func nameThemselves(records []member, o TagOptions) bool {
	return slices.ContainsFunc(records[:min(len(records), sampleRows)], func(record member) bool {
		return record.key != "" && !photo.HasExtension(record.key) && record.value[0] == '{' && slices.ContainsFunc(members(record.value), func(m member) bool {
			return m.value[0] == '"' && isImageHeading(m.key) && o.IsImage(jsonCell(m.value))
		})
	})
}
