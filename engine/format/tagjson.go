package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxKeys bounds the table that records are laid out in.
const maxKeys = 10_000

func parseJSONTags(text string, o TagOptions) (*TagFile, error) {
	records, err := JSONValues(text)
	if err != nil {
		return nil, err
	}
	if len(records) > 1 {
		return readRecords(records, o)
	}
	inside := records[0].Members()
	has := func(key string) bool { return slices.ContainsFunc(inside, func(m Member) bool { return m.Key == key }) }
	if has("images") && has("annotations") {
		return readCOCO(inside, o)
	}
	lists := slices.DeleteFunc(slices.Clone(inside), func(m Member) bool { return m.Key == "" || !listOfRecords.Match(m.Value) || o.IsImage(m.Key) })
	switch frame := frameRecords(inside, o); {
	case frame != nil:
		inside = frame
	case len(lists) == 1: // such as {"version": 1, "images": […]}
		inside = lists[0].Members()
	case slices.ContainsFunc(inside, func(m Member) bool { return IsImageHeading(m.Key) }): // one line of JSON Lines
		inside = records
	}
	return readRecords(inside, o)
}

var listOfRecords = regexp.MustCompile(`^\[\s*\{`)

// readRecords lays out objects as a table. A record's key, if it has one, names its image.
func readRecords(records []Member, o TagOptions) (*TagFile, error) {
	t, columns := &tagTable{unit: "record"}, map[string]int{}
	keyed := !nameThemselves(records, o)
	for i, record := range records {
		inside := []Member{{Key: "tags", Value: record.Value}}
		if record.Value[0] == '{' {
			inside = record.Members()
		} else if record.Key == "" {
			return nil, fmt.Errorf(`record %d is not an object such as {"image": "a.jpg", "tags": ["sky"]}`, i+1)
		}
		r := Row{Line: i + 1}
		put := func(key, cell string) {
			col, seen := columns[Word(key)]
			if !seen {
				col, columns[Word(key)], t.header = len(t.header), len(t.header), append(t.header, key)
			}
			r.Cells = append(r.Cells, make([]string, max(col+1-len(r.Cells), 0))...)
			r.Cells[col] = cell
		}
		if record.Key != "" && keyed {
			put("image", strings.TrimSpace(record.Key))
		}
		for _, m := range inside {
			put(m.Key, m.Text())
		}
		if t.rows = append(t.rows, r); len(t.header) > maxKeys {
			return nil, fmt.Errorf("its records are past the limit of %d different keys; give each a list of tags", maxKeys)
		}
	}
	return t.read(o)
}

// readCOCO tags each image with the categories of the objects in it.
func readCOCO(parts []Member, o TagOptions) (*TagFile, error) {
	if o.ImageColumn+o.SplitColumn+o.Separator != "" || o.TagColumns != nil {
		return nil, errors.New("a COCO file has no columns or separator to choose; leave those settings out")
	}
	type record struct {
		ID       json.RawMessage `json:"id"`
		Name     string          `json:"name"`
		File     string          `json:"file_name"`
		Image    json.RawMessage `json:"image_id"`
		Category json.RawMessage `json:"category_id"`
	}
	lists := map[string][]record{"images": nil, "categories": nil, "annotations": nil}
	for _, part := range parts {
		if list, wanted := lists[part.Key]; wanted {
			if err := json.Unmarshal(part.Value, &list); err != nil {
				return nil, fmt.Errorf("its %s are not those of a COCO instances file: %w", part.Key, err)
			}
			lists[part.Key] = list
		}
	}
	if len(lists["categories"]) == 0 {
		return nil, errors.New("this COCO file has no categories; use an instances file, not captions")
	}
	file, words, entries := &TagFile{}, map[string]string{}, map[string]int{}
	for _, category := range lists["categories"] {
		if word := Word(category.Name); word != "" {
			words[(Member{Value: category.ID}).Text()], file.Words = word, append(file.Words, word)
		}
	}
	for i, image := range lists["images"] {
		if _, seen := entries[(Member{Value: image.ID}).Text()]; seen {
			return nil, fmt.Errorf("two images have the id %s; give each its own", image.ID)
		}
		entries[(Member{Value: image.ID}).Text()] = i
		file.Entries = append(file.Entries, Tagged{Where: fmt.Sprintf("image %s", image.ID), Image: image.File, Checked: true})
	}
	for i, annotation := range lists["annotations"] {
		at, known := entries[(Member{Value: annotation.Image}).Text()]
		word := words[(Member{Value: annotation.Category}).Text()]
		if !known || word == "" {
			return nil, fmt.Errorf("annotation %d has image_id %s and category_id %s, and the file does not list both", i+1, annotation.Image, annotation.Category)
		}
		if entry := &file.Entries[at]; !slices.Contains(entry.Tags, word) {
			entry.Tags = append(entry.Tags, word)
		}
	}
	return file, nil
}
