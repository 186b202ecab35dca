package loader

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"egsh/engine/format"
	"egsh/engine/linalg"
)

func describe(arrays []format.Array) string {
	if len(arrays) == 0 {
		return "no arrays"
	}
	names := make([]string, len(arrays))
	for i, a := range arrays {
		names[i] = a.String()
	}
	if shown := 12; len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}

// arrayNamed returns the array with the first of the names that any has, preferring the same letter case.
func arrayNamed(arrays []format.Array, names ...string) (format.Array, bool) {
	for _, name := range names {
		at := slices.IndexFunc(arrays, func(a format.Array) bool { return a.Name == name })
		if at < 0 {
			at = slices.IndexFunc(arrays, func(a format.Array) bool { return strings.EqualFold(a.Name, name) })
		}
		if at >= 0 {
			return arrays[at], true
		}
	}
	return format.Array{}, false
}

func chosenArray(arrays []format.Array, name string) (format.Array, error) {
	a, ok := arrayNamed(arrays, name)
	if !ok {
		return a, fmt.Errorf("no array is named %q; the file holds %s", name, describe(arrays))
	}
	return a, nil
}

var errSeveralMatrices = errors.New("it holds several matrices")

// onlyMatrix returns the one array that is a matrix of numbers, rather than a list.
func onlyMatrix(arrays []format.Array) (format.Array, error) {
	matrices := slices.DeleteFunc(slices.Clone(arrays), func(a format.Array) bool { return a.Kind != format.Numbers })
	if len(matrices) > 1 {
		matrices = slices.DeleteFunc(matrices, func(a format.Array) bool { return min(a.Rows, a.Cols) == 1 })
	}
	switch len(matrices) {
	case 0:
		return format.Array{}, fmt.Errorf("it holds %s, and no matrix of numbers; save the values as a plain matrix",
			describe(arrays))
	case 1:
		return matrices[0], nil
	}
	return format.Array{}, fmt.Errorf("%w: %s", errSeveralMatrices, describe(matrices))
}

// withRows turns an array, if need be, so that it has a row for each image.
func withRows(a format.Array, images int) (format.Array, error) {
	if a.Rows != images && a.Cols == images {
		a = a.Transposed()
	}
	if a.Rows != images || a.Cols == 0 {
		return a, fmt.Errorf("the matrix %s does not have a row or a column of values for each of %s",
			a, count(images, "image"))
	}
	return a, nil
}

// tagFromMatrix tags the items from a column for each of the draft's words.
func (d *draft) tagFromMatrix(y *linalg.Matrix, name string) error {
	if y.Cols != len(d.words) {
		return fmt.Errorf("%s has %s, and there are %s", name, count(y.Cols, "column"), count(len(d.words), "word"))
	}
	for row := range d.items {
		it := &d.items[row]
		for col, value := range y.Row(row) {
			switch {
			case value == 1:
				it.tags = append(it.tags, d.words[col])
			case math.IsNaN(float64(value)):
				it.unknown = append(it.unknown, d.words[col])
			case value != 0 && value != -1 && it.problem == nil:
				it.problem = fmt.Errorf("%s: row %d has %v for the word %s, where a tag is 1 and its absence 0 or -1",
					name, row+1, value, d.words[col])
			}
		}
		it.untagged = len(it.unknown) == y.Cols
	}
	return nil
}
