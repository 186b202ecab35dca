package tagfile

import (
	"encoding/json"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
)

// frameRecords returns a record for each row of a table that was saved column by column, as pandas does by
// default, or as its columns and data. It returns nil for any other object.
func frameRecords(object []format.Member, o Options) []format.Member {
	parts := map[string][]format.Member{}
	for _, m := range object {
		if m.Key == "" || o.IsImage(m.Key) || m.Value[0] != '{' && m.Value[0] != '[' {
			return nil
		}
		parts[m.Key] = m.Members()
	}
	var records []format.Member
	if names, rows := parts["columns"], parts["data"]; names != nil && rows != nil {
		for i, r := range rows {
			cells := r.Members()
			if len(cells) != len(names) {
				return nil
			}
			for j := range cells {
				cells[j].Key = names[j].Text()
			}
			if records = append(records, format.Member{Value: objectOf(cells)}); i < len(parts["index"]) {
				records[i].Key = parts["index"][i].Text()
			}
		}
		return records
	}
	named := false
	for i := 0; len(object) > 0 && i < len(parts[object[0].Key]); i++ {
		first := parts[object[0].Key]
		cells := make([]format.Member, len(object))
		for j, m := range object {
			column := parts[m.Key]
			if len(column) != len(first) || column[i].Key != first[i].Key ||
				column[i].IsObject() || format.IsImageHeading(column[i].Key) {
				return nil
			}
			cells[j] = format.Member{Key: m.Key, Value: column[i].Value}
			named = named || o.IsImage(first[i].Key) || o.IsImage(column[i].Text())
		}
		records = append(records, format.Member{Key: first[i].Key, Value: objectOf(cells)})
	}
	if !named {
		return nil
	}
	return records
}

func objectOf(fields []format.Member) json.RawMessage {
	texts := make([]string, len(fields))
	for i, field := range fields {
		key, _ := json.Marshal(field.Key) // Any string can be written.
		texts[i] = string(key) + ":" + string(field.Value)
	}
	return json.RawMessage("{" + strings.Join(texts, ",") + "}")
}

// nameThemselves reports whether records name their images within. Their keys are
// then only an index, which might pass for the names of numbered photos.
func nameThemselves(records []format.Member, o Options) bool {
	return slices.ContainsFunc(records[:min(len(records), sampleRows)], func(record format.Member) bool {
		isIndexed := record.Key != "" && !photo.HasExtension(record.Key) && record.IsObject()
		return isIndexed && slices.ContainsFunc(record.Members(), func(m format.Member) bool {
			return m.Value[0] == '"' && format.IsImageHeading(m.Key) && o.IsImage(m.Text())
		})
	})
}
