package loader

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
	"egsh/engine/loader/layout"
)

// readTagMatrix reads flags that do not name their images row by row. The rows are those of a list: a file
// or array that ids names, an array beside the flags, or else the photos in order of their names.
func (d *draft) readTagMatrix(
	ctx context.Context, path, ids string, o *options, s layout.Source,
) (*tagfile.File, error) {
	o.use("ids")
	o.use("y")
	var arrays []format.Array
	if format.HoldsArrays(path) {
		opened, err := format.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		arrays = opened.Arrays
	}
	images, err := readNames(ctx, o, ids, arrays, idArrays)
	if images == nil && err == nil {
		images = listOfImages(ctx, arrays, wanted{names: d.index(), rows: []int{len(d.items)}})
	}
	if images == nil && err == nil {
		images, err = d.inOrderOfName()
	}
	if err != nil {
		return nil, err
	}
	table, err := readFlagMatrix(ctx, path, arrays, len(images), o)
	if err != nil {
		return nil, err
	}
	words, m := format.Words(table.Columns), table.Values
	switch {
	case m.Rows != len(images):
		return nil, fmt.Errorf("it has %s for %s; say which image each row is with ids=FILE",
			count(m.Rows, "row"), count(len(images), "image"))
	case len(words) == 0 || words[0] == "0": // pandas numbers unnamed columns.
		words = tagfile.NumberedWords(m.Cols)
	case len(words) != m.Cols:
		return nil, fmt.Errorf("it has %s, and %s to name them", count(m.Cols, "column"), count(len(words), "word"))
	}
	file, err := tagfile.Flags(images, words, m, s.Options)
	if err != nil {
		return nil, err
	}
	file.Path, file.Side = path, tagfile.SideOfFile(path)
	file.Notes = append(file.Notes, fmt.Sprintf("its rows are taken for %s", examples(images)))
	return file, nil
}

func readFlagMatrix(
	ctx context.Context, path string, arrays []format.Array, images int, o *options,
) (*format.Labelled, error) {
	if arrays == nil {
		text, err := o.readText(path)
		if err != nil {
			return nil, err
		}
		return format.ParseMatrix(ctx, text, "", func(string) bool { return false })
	}
	parts, err := pickParts(arrays, o.given("y"), tagArrays)
	if err != nil {
		return nil, err
	}
	if len(parts) != 1 {
		only, err := onlyMatrix(arrays)
		if err != nil {
			return nil, fmt.Errorf("%w; choose the tags with y=", err)
		}
		parts = []format.Array{only}
	}
	a, table := parts[0], &format.Labelled{}
	if a.Rows != images && a.Cols == images {
		a = a.Transposed()
	}
	if table.Columns, err = readNames(ctx, o, "", arrays, wordArrays); err == nil {
		table.Values, err = format.Read[float32](ctx, a)
	}
	return table, err
}

var digits = regexp.MustCompile(`\d+`)

// inOrderOfName lists the images as a program would have, unless programs differ on that.
func (d *draft) inOrderOfName() ([]string, error) {
	var names []string
	for _, it := range d.items {
		if it.files == nil {
			names = append(names, it.ID)
		}
		names = append(names, it.files...)
	}
	if !d.unchecked { // A dataset of rows has its own order.
		return names, nil
	}
	slices.Sort(names)
	padded := func(name string) string {
		return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	if !slices.IsSortedFunc(names, func(a, b string) int { return strings.Compare(padded(a), padded(b)) }) {
		return nil, errors.New("it names no images, and the photos' names sort in more than one way, as 2 and 10 do; " +
			"list them in the order of its rows in a file, and give ids=FILE")
	}
	return names, nil
}
