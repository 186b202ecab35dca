package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/format"
	"egsh/engine/work"
)

// wanted describes the matrix that an import needs.
type wanted struct {
	names  index
	rows   []int // how many it may have, without ids
	scores bool
}

// readImport reads a matrix with images as rows, and whatever names the file or the settings give.
func readImport(ctx context.Context, path string, o *options, want wanted) (*format.Labelled, error) {
	o.folder = filepath.Dir(path)
	read := readTextImport
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case format.HoldsArrays(path):
		read = readArrayImport
	case slices.Contains([]string{".pt", ".pth", ".pkl", ".h5", ".hdf5"}, extension):
		return nil, fmt.Errorf("%s: %s files cannot be read; save the matrix with numpy.savez(file, values=…, ids=…)",
			path, extension)
	}
	table, err := read(ctx, path, o, want)
	if err != nil {
		return nil, err
	}
	if table.IDs != nil && len(table.IDs) != table.Values.Rows {
		return nil, fmt.Errorf("%s has %s, and there are %s",
			path, count(table.Values.Rows, "row"), count(len(table.IDs), "id"))
	}
	if want.scores && table.Columns != nil && len(table.Columns) != table.Values.Cols {
		return nil, fmt.Errorf("%s has %s, and %s to name them",
			path, count(table.Values.Cols, "column"), count(len(table.Columns), "word"))
	}
	return table, o.refuseUnread("this import")
}

// readNames returns the list that is given, as the name of an array or a file, or else the usual array.
func readNames(ctx context.Context, o *options, given string, arrays []format.Array, usual []string) ([]string, error) {
	if given != "" {
		usual = []string{given}
	}
	if a, ok := arrayNamed(arrays, usual...); ok {
		return a.Texts(ctx)
	}
	if given == "" {
		return nil, nil
	}
	if !format.HoldsArrays(given) {
		names, err := o.readList(given)
		return append([]string{}, names...), err // An empty file is not the same as none.
	}
	file, err := format.Open(o.locate(given))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if len(file.Arrays) != 1 {
		return nil, fmt.Errorf("%s holds %s, where one list is needed", given, describe(file.Arrays))
	}
	return file.Arrays[0].Texts(ctx)
}

// listOfImages returns the list, whatever it is called, that names most images. Numbers count only if each is
// a different one.
func listOfImages(ctx context.Context, arrays []format.Array, want wanted) (ids []string) {
	most := 1
	for _, a := range arrays {
		if len(arrays) == 1 || a.Kind == format.Numbers && min(a.Rows, a.Cols) != 1 {
			continue
		}
		texts, _ := a.Texts(ctx) // What is not a list names nothing.
		named := len(slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool {
			return !want.names.has(text)
		}))
		isBetter := named > most || named == most && ids != nil && format.IsInteger(ids[0])
		if isBetter && (named == len(texts) || a.Kind == format.Texts && 2*named > min(len(texts), want.rows[0])) {
			ids, most = texts, named
		}
	}
	return ids
}

// label names a table's rows and columns, where anything says what they are.
func label(ctx context.Context, table *format.Labelled, o *options, arrays []format.Array, want wanted) error {
	given := o.text("ids")
	if arrays != nil {
		given = cmp.Or(given, o.text("image_column"))
	}
	ids, err := readNames(ctx, o, given, arrays, idArrays)
	if given == "" && err == nil && (!slices.ContainsFunc(ids, want.names.has) || format.IsInteger(ids[0])) {
		if named := listOfImages(ctx, arrays, want); named != nil { // An id may only count the rows.
			ids = named
		}
	}
	if ids == nil && err == nil { // Names that fit no image must not leave the rows to be taken in order.
		usual := append([]string{"keys"}, format.ImageHeadings...)
		if at := slices.IndexFunc(arrays, func(a format.Array) bool {
			return a.Kind == format.Texts && slices.Contains(usual, format.Plain(a.Name))
		}); at >= 0 {
			ids, err = arrays[at].Texts(ctx)
		}
	}
	if ids != nil {
		table.IDs = ids
	}
	if err != nil || !want.scores {
		return err
	}
	words, err := readNames(ctx, o, o.text("words"), arrays, wordArrays)
	if words != nil {
		table.Columns = words
	}
	return err
}

// readImportText returns a text file, or a workbook's first sheet as text.
func readImportText(ctx context.Context, path string, o *options) (string, error) {
	if !format.IsWorkbook(path) {
		return o.readText(path)
	}
	sheets, err := format.ReadWorkbook(ctx, path)
	if err != nil || len(sheets) == 0 {
		return "", fmt.Errorf("%s: %w", path, cmp.Or(err, errors.New("it is empty")))
	}
	return sheets[0].Text(), nil
}

func readTextImport(ctx context.Context, path string, o *options, want wanted) (table *format.Labelled, err error) {
	text, err := readImportText(ctx, path, o)
	if err != nil {
		return nil, err
	}
	var arrays []format.Array
	if format.IsJSON(text) {
		if arrays, err = format.JSONArrays(text); err == nil {
			table, err = tableOfArrays(ctx, arrays, o, want)
		}
	} else if table, err = format.ParseMatrix(ctx, text, o.text("image_column"), want.names.has); err == nil {
		if len(table.Unused) > 0 {
			work.Note(ctx, "%s: columns not used: %s", path, examples(table.Unused))
		}
		err = label(ctx, table, o, nil, want)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func readArrayImport(ctx context.Context, path string, o *options, want wanted) (*format.Labelled, error) {
	file, err := format.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := tableOfArrays(ctx, file.Arrays, o, want)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}
