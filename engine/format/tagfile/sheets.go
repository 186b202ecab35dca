package tagfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/engine/format"
)

// readWorkbook reads each sheet that names images. A sheet's name, such as train, may give their side.
func readWorkbook(ctx context.Context, path string, o Options) (*File, error) {
	sheets, err := format.ReadWorkbook(ctx, path)
	if err != nil {
		return nil, err
	}
	var whole *File
	unread := fmt.Errorf("%w: it is empty", ErrNoImages)
	for _, sheet := range sheets {
		file, err := readSheet(sheet, o)
		if err != nil {
			if unread = fmt.Errorf("sheet %s: %w", sheet.Name, err); errors.Is(err, ErrNoImages) {
				continue
			}
			return nil, unread
		}
		for i := range file.Entries {
			entry := &file.Entries[i]
			entry.Where = fmt.Sprintf("sheet %s, %s", sheet.Name, entry.Where)
			if len(sheets) > 1 && o.SplitColumn == "" {
				entry.Side = cmp.Or(entry.Side, SideWithin(sheet.Name))
			}
		}
		if whole == nil {
			whole = file
			continue
		}
		whole.Entries, whole.Words = append(whole.Entries, file.Entries...), append(whole.Words, file.Words...)
		whole.Notes = append(whole.Notes, file.Notes...)
		whole.note("sheet %s is read too", sheet.Name)
	}
	if whole == nil {
		return nil, unread
	}
	return whole, nil
}

func readSheet(sheet format.Sheet, o Options) (*File, error) {
	if isLabelsHeader(sheet.Rows[0].Cells) {
		return parse(sheet.Text(), sheet.Name, o)
	}
	t := &table{name: sheet.Name, unit: "row", rows: sheet.Rows}
	if err := t.findHeader(o); err != nil {
		return nil, err
	}
	return t.read(o)
}

func readParquet(ctx context.Context, path string, o Options) (*File, error) {
	columns, err := format.ReadParquet(ctx, path)
	if err != nil {
		return nil, err
	}
	t := &table{name: Stem(path), unit: "row", header: columns.Header, rows: columns.Rows, nested: true}
	file, err := t.read(o)
	if names, ok := ClassLabels(columns.Schema); ok && err == nil && !o.Numbered {
		_ = file.Name(names) // The tags may come from a column that has names already.
	}
	return file, err
}

// A Text is what a file beside a photo holds.
type Text struct{ Path, Image, Content string }

// FromTexts reads files that each hold one photo's tags, on one line or on several.
func FromTexts(texts []Text, o Options) (*File, error) {
	t := &table{header: []string{"image", "tags"}}
	for i, text := range texts {
		for _, line := range format.Lines(text.Content) {
			t.rows = append(t.rows, format.Row{Line: i, Cells: []string{text.Image, line}})
		}
	}
	t.where = func(r format.Row) string { return texts[r.Line].Path }
	t.measure()
	file := t.entries(0)
	err := t.readTags(file, choice{columns: []int{1}, confidence: -1}, o)
	return file, err
}

// Without drops a word that only marks the images that have no tags, such as Roboflow's Unlabeled.
func (f *File) Without(marker string) {
	isMarker := func(word string) bool { return word == marker }
	f.Words = slices.DeleteFunc(f.Words, isMarker)
	for i := range f.Entries {
		if entry := &f.Entries[i]; slices.Contains(entry.Tags, marker) {
			entry.Tags, entry.Checked = slices.DeleteFunc(entry.Tags, isMarker), false
		}
	}
}
