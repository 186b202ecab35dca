package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/engine/format"
)

func tableOfArrays(ctx context.Context, arrays []format.Array, o *options, want wanted) (*format.Labelled, error) {
	if rows := arraysOfImages(arrays, want); rows != nil && o.text("x") == "" {
		table, err := stackRows(ctx, rows)
		if err != nil {
			return nil, err
		}
		return table, label(ctx, table, o, nil, want)
	}
	a, err := importedArray(arrays, o.text("x"), want.scores)
	if err != nil {
		return nil, err
	}
	table := &format.Labelled{Columns: a.Columns}
	if err := label(ctx, table, o, arrays, want); err != nil {
		return nil, err
	}
	if table.IDs != nil {
		want.rows = []int{len(table.IDs)}
	}
	if !slices.Contains(want.rows, a.Rows) && slices.Contains(want.rows, a.Cols) && a.Columns == nil {
		a = a.Transposed()
	}
	if table.Values, err = format.Read[float32](ctx, a); err == nil && table.Values.Cols == 0 {
		err = fmt.Errorf("%s is empty", a)
	}
	return table, err
}

// arraysOfImages returns the arrays of numbers, if they are named after images: one for each photo.
func arraysOfImages(arrays []format.Array, want wanted) []format.Array {
	numbers := slices.DeleteFunc(slices.Clone(arrays), func(a format.Array) bool { return a.Kind != format.Numbers })
	named := 0
	for _, a := range numbers {
		if want.names.has(a.Name) {
			named++
		}
	}
	if named < 2 || 2*named <= min(len(numbers), want.rows[0]) {
		return nil
	}
	return numbers
}

func stackRows(ctx context.Context, rows []format.Array) (*format.Labelled, error) {
	table := &format.Labelled{}
	for i, a := range rows {
		if a.Rows != 1 {
			rows[i] = a.Transposed()
		}
		table.IDs = append(table.IDs, a.Name)
		if rows[i].Rows != 1 || rows[i].Cols != rows[0].Cols || a.Rows*a.Cols == 0 {
			return nil, fmt.Errorf("%s is not a vector as long as the others; give each photo one vector", a)
		}
	}
	var err error
	table.Values, err = readStacked(ctx, rows)
	return table, err
}

func importedArray(arrays []format.Array, name string, scores bool) (format.Array, error) {
	if _, sparse := arrayNamed(arrays, "indptr", "row", "offsets"); sparse &&
		slices.ContainsFunc(arrays, func(a format.Array) bool { return a.Name == "format" }) {
		return format.Array{}, errors.New("it is a SciPy sparse matrix; " +
			"save it with scipy.io.savemat(file, {\"values\": matrix})")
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
