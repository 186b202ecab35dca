package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxKeys bounds the table that records are laid out in.
const maxKeys = 10_000

var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[\[\]{"])`)

// A member is a key of an object, or an item of an array, which has no key.
type member struct {
	key   string
	value json.RawMessage
}

// members lists the inside of valid JSON in the order written.
func members(value json.RawMessage) []member {
	decoder := json.NewDecoder(bytes.NewReader(value))
	opening, _ := decoder.Token() // The value has been checked, so nothing here fails.
	var all []member
	for decoder.More() {
		var m member
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			m.key, _ = key.(string)
		}
		if decoder.Decode(&m.value) != nil {
			break
		}
		all = append(all, m)
	}
	return all
}

// jsonCell returns a string's text, nothing for null, and any other value as written.
func jsonCell(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return strings.TrimSpace(text)
}

func parseJSONTags(text string, o TagOptions) (*TagFile, error) {
	var records []member
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		start := decoder.InputOffset()
		if err := decoder.Decode(&value); err == io.EOF {
			break
		} else if err != nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[start:]), &value)); ok {
				start += max(syntax.Offset-1, 0)
			}
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:start], "\n"), err)
		}
		records = append(records, member{value: value})
	}
	if len(records) > 1 {
		return readRecords(records, o)
	}
	inside := members(records[0].value)
	has := func(key string) bool { return slices.ContainsFunc(inside, func(m member) bool { return m.key == key }) }
	if has("images") && has("annotations") {
		return readCOCO(inside, o)
	}
	lists := slices.DeleteFunc(slices.Clone(inside), func(m member) bool { return m.key == "" || !listOfRecords.Match(m.value) || o.IsImage(m.key) })
	switch frame := frameRecords(inside, o); {
	case frame != nil:
		inside = frame
	case len(lists) == 1: // such as {"version": 1, "images": […]}
		inside = members(lists[0].value)
	case slices.ContainsFunc(inside, func(m member) bool { return isImageHeading(m.key) }): // one line of JSON Lines
		inside = records
	}
	return readRecords(inside, o)
}

var listOfRecords = regexp.MustCompile(`^\[\s*\{`)

// readRecords lays out objects as a table. A record's key, if it has one, names its image.
func readRecords(records []member, o TagOptions) (*TagFile, error) {
	t, columns := &tagTable{unit: "record"}, map[string]int{}
	keyed := !nameThemselves(records, o)
	for i, record := range records {
		inside := []member{{"tags", record.value}}
		if record.value[0] == '{' {
			inside = members(record.value)
		} else if record.key == "" {
			return nil, fmt.Errorf(`record %d is not an object such as {"image": "a.jpg", "tags": ["sky"]}`, i+1)
		}
		r := row{line: i + 1}
		put := func(key, cell string) {
			col, seen := columns[Word(key)]
			if !seen {
				col, columns[Word(key)], t.header = len(t.header), len(t.header), append(t.header, key)
			}
			r.cells = append(r.cells, make([]string, max(col+1-len(r.cells), 0))...)
			r.cells[col] = cell
		}
		if record.key != "" && keyed {
			put("image", strings.TrimSpace(record.key))
		}
		for _, m := range inside {
			put(m.key, jsonCell(m.value))
		}
		if t.rows = append(t.rows, r); len(t.header) > maxKeys {
			return nil, fmt.Errorf("its records are past the limit of %d different keys; give each a list of tags", maxKeys)
		}
	}
	return t.read(o)
}

// readCOCO tags each image with the categories of the objects in it.
func readCOCO(parts []member, o TagOptions) (*TagFile, error) {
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
		if list, wanted := lists[part.key]; wanted {
			if err := json.Unmarshal(part.value, &list); err != nil {
				return nil, fmt.Errorf("its %s are not those of a COCO instances file: %w", part.key, err)
			}
			lists[part.key] = list
		}
	}
	if len(lists["categories"]) == 0 {
		return nil, errors.New("this COCO file has no categories; use an instances file, not captions")
	}
	file, words, entries := &TagFile{}, map[string]string{}, map[string]int{}
	for _, category := range lists["categories"] {
		if word := Word(category.Name); word != "" {
			words[jsonCell(category.ID)], file.Words = word, append(file.Words, word)
		}
	}
	for i, image := range lists["images"] {
		if _, seen := entries[jsonCell(image.ID)]; seen {
			return nil, fmt.Errorf("two images have the id %s; give each its own", image.ID)
		}
		entries[jsonCell(image.ID)] = i
		file.Entries = append(file.Entries, Tagged{Where: fmt.Sprintf("image %s", image.ID), Image: image.File})
	}
	for i, annotation := range lists["annotations"] {
		at, known := entries[jsonCell(annotation.Image)]
		word := words[jsonCell(annotation.Category)]
		if !known || word == "" {
			return nil, fmt.Errorf("annotation %d has image_id %s and category_id %s, and the file does not list both", i+1, annotation.Image, annotation.Category)
		}
		if entry := &file.Entries[at]; !slices.Contains(entry.Tags, word) {
			entry.Tags = append(entry.Tags, word)
		}
	}
	return file, nil
}
