package tagfile

import (
	"slices"
	"strconv"

	"egsh/engine/format"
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
	var classes Names
	if len(records) == 1 {
		inside := records[0].Members()
		switch {
		case has(inside, "images", "annotations") && isCOCO(inside):
			return readCOCO(inside)
		case has(inside, "shapes", "imagePath"):
			return readLabelMe(inside), nil
		}
		classes = classesAmong(inside)
		records = recordsWithin(records[0], inside, o)
	}
	if len(records) > 0 && isLabelStudioTask(records[0].Members()) {
		return readLabelStudio(records, o)
	}
	t, err := layOut(records, text, o)
	if err != nil {
		return nil, err
	}
	file, err := t.read(o)
	if err == nil && classes.Words != nil && !o.Numbered {
		_ = file.Name(classes) // The tags may be names already.
	}
	return file, err
}

// classesAmong finds the names of class numbers where FiftyOne and MMPreTrain keep them.
func classesAmong(parts []format.Member) (names Names) {
	about, _ := find(parts, "metainfo")
	classes, _ := find(append(about.Members(), parts...), "classes")
	for i, class := range classes.Members() {
		if classes.IsListOf(`"`) {
			names.IDs, names.Words = append(names.IDs, strconv.Itoa(i)), append(names.Words, format.Word(class.Text()))
		}
	}
	return names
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
