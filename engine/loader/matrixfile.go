package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// The usual names of arrays.
var (
	featureArrays = strings.Fields("x features embeddings values data embedding feature vector vectors")
	tagArrays     = []string{"y", "labels", "tags", "target", "targets"}
	idArrays      = []string{"ids", "id", "filenames", "files", "paths", "image_ids"}
	wordArrays    = []string{"words", "vocabulary", "vocab", "classes", "label_names"}
)

// isMatrixFile is false for Parquet, which is taken for a tag file.
func isMatrixFile(path string) bool {
	return format.HoldsArrays(path) && !format.IsParquet(path) && !isFolder(path)
}

// readMatrixFile reads features and tags from the arrays of an NPZ or MAT file.
func readMatrixFile(ctx context.Context, path string, o *options) (*draft, error) {
	file, err := format.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	d := &draft{description: "features and tags from " + filepath.Base(path)}
	if err := d.readArrays(ctx, file.Arrays, o); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// pickParts returns the array that a setting names, or a training and a test array.
func pickParts(arrays []format.Array, given, usual []string) (parts []format.Array, err error) {
	for _, name := range given {
		a, err := chosenArray(arrays, name)
		if err != nil {
			return nil, err
		}
		parts = append(parts, a)
	}
	if parts != nil {
		return parts, nil
	}
	if a, ok := arrayNamed(arrays, usual...); ok {
		return []format.Array{a}, nil
	}
	for _, name := range usual {
		train, hasTrain := arrayNamed(arrays, name+"_train", "train_"+name, name+"train")
		if test, hasTest := arrayNamed(arrays, name+"_test", "test_"+name, name+"test"); hasTrain && hasTest {
			return []format.Array{train, test}, nil
		}
	}
	return nil, nil
}

func (d *draft) readArrays(ctx context.Context, arrays []format.Array, o *options) error {
	if len(arrays) < 2 {
		return fmt.Errorf("it holds only %s, and a dataset needs a matrix of features and one of tags; "+
			"import brings features to a loaded dataset", describe(arrays))
	}
	xs, errX := pickParts(arrays, o.texts("x"), featureArrays)
	ys, errY := pickParts(arrays, o.texts("y"), tagArrays)
	if err := errors.Join(errX, errY); err != nil {
		return err
	}
	if len(xs) == 0 || len(xs) != len(ys) || len(xs) > 2 {
		return fmt.Errorf("it holds %s; name the features with x= and the tags with y=, each one array or [train,test]",
			describe(arrays))
	}
	var err error
	if xs[0], ys[0], err = align(xs[0], ys[0]); err != nil {
		return err
	}
	for i := range xs {
		xs[i], ys[i] = withCols(xs[i], xs[0].Cols), withCols(ys[i], ys[0].Cols)
		if xs[i].Cols != xs[0].Cols || ys[i].Cols != ys[0].Cols || xs[i].Rows != ys[i].Rows {
			return fmt.Errorf("%s and %s must have as many rows as each other, and the columns of %s and %s",
				xs[i], ys[i], xs[0], ys[0])
		}
		for range xs[i].Rows {
			it := item{Image: dataset.Image{ID: strconv.Itoa(len(d.items))}}
			if len(xs) == 2 {
				it.side = []side{trainSide, testSide}[i]
			}
			d.items = append(d.items, it)
		}
	}
	x, err := readStacked(ctx, xs)
	if err != nil {
		return err
	}
	d.own = []dataset.Feature{{Name: strings.ToLower(xs[0].Name), Values: x}}
	if err := d.readTagArrays(ctx, arrays, ys); err != nil {
		return err
	}
	noteUnusedArrays(ctx, arrays, slices.Concat(xs, ys), o.text("split_column"))
	return d.readIDsAndSides(ctx, arrays, o.text("split_column"))
}

// noteUnusedArrays names what is left, which may be a validation part or a split in another form.
func noteUnusedArrays(ctx context.Context, arrays, used []format.Array, splitArray string) {
	for _, usual := range [][]string{wordArrays, idArrays, {cmp.Or(splitArray, "split")}} {
		parts, _ := pickParts(arrays, nil, usual) // Only a name that was given can be missing.
		used = append(used, parts...)
	}
	unused := slices.DeleteFunc(slices.Clone(arrays), func(a format.Array) bool {
		return slices.ContainsFunc(used, func(b format.Array) bool { return a.Name == b.Name })
	})
	if len(unused) > 0 {
		work.Note(ctx, "arrays not used: %s", describe(unused))
	}
}

// align turns features and tags so that each has a row for each image.
func align(x, y format.Array) (_, _ format.Array, err error) {
	if x.Kind != format.Numbers {
		return x, y, fmt.Errorf("%s is not a matrix of numbers", x)
	}
	if y.Kind != format.Numbers && y.Kind != format.Texts {
		return x, y, fmt.Errorf("%s is neither a matrix of 0 and 1 nor a list of classes", y)
	}
	xt, yt := x.Transposed(), y.Transposed()
	for _, pair := range [][2]format.Array{{x, y}, {xt, yt}, {x, yt}, {xt, y}} {
		if pair[0].Rows == pair[1].Rows && pair[0].Rows > 1 && min(pair[0].Cols, pair[1].Cols) > 0 {
			return pair[0], pair[1], nil
		}
	}
	return x, y, fmt.Errorf("%s and %s do not have the same number of images", x, y)
}

func withCols(a format.Array, cols int) format.Array {
	if a.Cols != cols && a.Rows == cols {
		return a.Transposed()
	}
	return a
}

func readStacked(ctx context.Context, parts []format.Array) (*linalg.Matrix, error) {
	rows := 0
	for _, part := range parts {
		rows += part.Rows
	}
	m, err := format.Allocate[float32](rows, parts[0].Cols)
	for i, next := 0, 0; err == nil && i < len(parts); i, next = i+1, next+parts[i].Rows {
		err = format.ReadInto(ctx, parts[i], m.RowRange(next, next+parts[i].Rows))
	}
	return m, err
}

func stackedTexts(ctx context.Context, parts []format.Array) (all []string, err error) {
	for _, part := range parts {
		texts, err := part.Texts(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, texts...)
	}
	return all, nil
}
