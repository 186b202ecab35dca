package loader

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/format"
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
	case slices.Contains([]string{".pt", ".pth", ".pkl", ".h5", ".hdf5", ".parquet", ".safetensors"}, extension):
		return nil, fmt.Errorf("%s: %s files cannot be read; save the matrix with numpy.savez(file, values=…, ids=…)", path, extension)
	}
	table, err := read(ctx, path, o, want)
	if err != nil {
		return nil, err
	}
	if table.IDs != nil && len(table.IDs) != table.Values.Rows {
		return nil, fmt.Errorf("%s has %s, and there are %s", path, count(table.Values.Rows, "row"), count(len(table.IDs), "id"))
	}
	if want.scores && table.Columns != nil && len(table.Columns) != table.Values.Cols {
		return nil, fmt.Errorf("%s has %s, and %s to name them", path, count(table.Values.Cols, "column"), count(len(table.Columns), "word"))
	}
	return table, o.refuseUnread("this import")
}

// readNames returns the list that a setting names, as an array or a file, or else the usual array.
func readNames(ctx context.Context, o *options, setting string, arrays []format.Array, usual []string) ([]string, error) {
	given := o.text(setting)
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
		return nil, fmt.Errorf("%s holds %s, where %s= needs one list", given, describe(file.Arrays), setting)
	}
	return file.Arrays[0].Texts(ctx)
}

// listOfImages returns the list, whatever it is called, that names most images. Numbers count only if each is a different one.
func listOfImages(ctx context.Context, arrays []format.Array, want wanted) (ids []string) {
	most := 1
	for _, a := range arrays {
		if len(arrays) == 1 || a.Kind == format.Numbers && min(a.Rows, a.Cols) != 1 {
			continue
		}
		texts, _ := a.Texts(ctx) // What is not a list names nothing.
		named := len(slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool { return !want.names.has(text) }))
		if named > most && (named == len(texts) || a.Kind == format.Texts && 2*named > min(len(texts), want.rows[0])) {
			ids, most = texts, named
		}
	}
	return ids
}

// label names a table's rows and columns, where anything says what they are.
func label(ctx context.Context, table *format.Labelled, o *options, arrays []format.Array, want wanted) error {
	ids, err := readNames(ctx, o, "ids", arrays, idArrays)
	if ids == nil && err == nil {
		ids = listOfImages(ctx, arrays, want)
	}
	if ids != nil {
		table.IDs = ids
	}
	if err != nil || !want.scores {
		return err
	}
	words, err := readNames(ctx, o, "words", arrays, wordArrays)
	if words != nil {
		table.Columns = words
	}
	return err
}

func readTextImport(ctx context.Context, path string, o *options, want wanted) (*format.Labelled, error) {
	text, err := o.readText(path)
	if err != nil {
		return nil, err
	}
	table, err := format.ParseMatrix(ctx, text, o.text("image_column"), want.names.has)
	if err == nil {
		noteUnused(ctx, path, table.Unused)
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
	table := &format.Labelled{}
	a, err := importedArray(file.Arrays, o.text("x"), want.scores)
	if err == nil {
		err = label(ctx, table, o, file.Arrays, want)
	}
	if err == nil {
		if table.IDs != nil {
			want.rows = []int{len(table.IDs)}
		}
		if !slices.Contains(want.rows, a.Rows) && slices.Contains(want.rows, a.Cols) {
			a = a.Transposed()
		}
		table.Values, err = format.Read[float32](ctx, a)
	}
	if err == nil && table.Values.Cols == 0 {
		err = fmt.Errorf("%s is empty", a)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func importedArray(arrays []format.Array, name string, scores bool) (format.Array, error) {
	if _, sparse := arrayNamed(arrays, "indptr", "row", "offsets"); sparse && slices.ContainsFunc(arrays, func(a format.Array) bool { return a.Name == "format" }) {
		return format.Array{}, errors.New("it is a SciPy sparse matrix; save it with scipy.io.savemat(file, {\"values\": matrix})")
	}
	if name != "" {
		return chosenArray(arrays, name)
	}
	usual := featureArrays
	if scores {
		usual = []string{"scores", "values"}
	}
	if a, ok := arrayNamed(arrays, usual...); ok {
		return a, nil
	}
	a, err := onlyMatrix(arrays)
	if errors.Is(err, errSeveralMatrices) {
		err = fmt.Errorf("%w; choose one with x=", err)
	}
	return a, err
}
