// Package format reads and writes the files that researchers keep data in:
// arrays (NPY, NPZ, MAT v5, vecs, safetensors), ARFF, and tables (delimited text, XLSX, Parquet, JSON).
//
// Sizes that a file claims are checked against the limits, and against the
// file's own length, before memory is taken.
package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

// The limits on input.
const (
	MaxValues    = 1 << 32 // in a matrix, counting the zeros of a sparse one
	MaxLength    = 1 << 26 // rows or columns of a matrix, or items of a list
	MaxTextBytes = 1 << 32 // of a text file, or of the text in an array
	maxInflation = 1032    // the most that deflate can expand its input
)

// A Kind says what an array holds, in words fit for a message.
type Kind string

// The kinds of array that can be read.
const (
	Numbers Kind = "numbers"
	Texts   Kind = "text"
)

// An Array is a matrix or list in an open file, whose values are read on demand.
// A list has one column.
type Array struct {
	Name       string
	Kind       Kind
	Rows, Cols int
	Columns    []string // their names, where the array is gathered from a table's columns

	dense  *dense
	sparse func(set func(row, col int, value float64)) error
	texts  func() ([]string, error)
}

// A File is an open file of arrays.
type File struct {
	Arrays []Array
	io.Closer
}

type lister func(r io.ReaderAt, size int64) ([]Array, error)

func listerOf(path string) lister {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".npy":
		return listNPY
	case ".npz":
		return listNPZ
	case ".mat":
		return listMAT
	case ".safetensors":
		return listSafetensors
	case ".parquet", ".pq":
		return listParquet
	default:
		return vecsLister(extension)
	}
}

// HoldsArrays reports whether Open knows a file's extension.
func HoldsArrays(path string) bool { return listerOf(path) != nil }

// Open lists the arrays of an NPY, NPZ, MAT, vecs or safetensors file, or the columns of a Parquet file.
// The only array of an NPY or vecs file has no name.
func Open(path string) (*File, error) {
	list := listerOf(path)
	if list == nil {
		return nil, fmt.Errorf("%s is not an NPY, NPZ, MAT, vecs, safetensors or Parquet file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	opened := &File{Closer: file}
	info, err := file.Stat()
	if err == nil {
		opened.Arrays, err = list(file, info.Size())
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, explained(err))
	}
	return opened, nil
}

// String gives an array's name and shape, such as "X (5000×873)".
func (a Array) String() string {
	about := string(a.Kind)
	if a.Kind == Numbers {
		about = fmt.Sprintf("%d×%d", a.Rows, a.Cols)
	}
	return strings.TrimSpace(a.Name + " (" + about + ")")
}

// Transposed returns the array with its rows as columns.
func (a Array) Transposed() Array {
	a.Rows, a.Cols, a.Columns = a.Cols, a.Rows, nil
	if a.dense != nil {
		turned := *a.dense
		turned.byColumn = !turned.byColumn
		a.dense = &turned
	}
	if scatter := a.sparse; scatter != nil {
		a.sparse = func(set func(int, int, float64)) error {
			return scatter(func(row, col int, value float64) { set(col, row, value) })
		}
	}
	return a
}

// Allocate returns a matrix of zeros, unless it is past the limits or would not fit in memory.
func Allocate[T linalg.Float](rows, cols int) (*linalg.Dense[T], error) {
	if err := checkShape(rows, cols); err != nil {
		return nil, err
	}
	shape := linalg.Dense[T]{Rows: rows, Cols: cols}
	what := fmt.Sprintf("a %d×%d matrix", rows, cols)
	if err := work.Reserve(float64(shape.Bytes()), what, "use fewer images or columns"); err != nil {
		return nil, err
	}
	return linalg.New[T](rows, cols), nil
}

func checkShape(rows, cols int) error {
	if rows < 0 || cols < 0 {
		return errDamaged
	}
	if max(rows, cols) > MaxLength || float64(rows)*float64(cols) > MaxValues {
		return fmt.Errorf("a %d×%d matrix is past the limit of %d values, and %d on a side; "+
			"use fewer images or columns", rows, cols, int64(MaxValues), MaxLength)
	}
	return nil
}

// Read returns an array's numbers.
func Read[T linalg.Float](ctx context.Context, a Array) (*linalg.Dense[T], error) {
	m, err := Allocate[T](a.Rows, a.Cols)
	if err != nil {
		return nil, err
	}
	return m, ReadInto(ctx, a, m)
}

// ReadInto streams an array's numbers into a matrix of zeros of the same shape.
func ReadInto[T linalg.Float](ctx context.Context, a Array, into *linalg.Dense[T]) error {
	switch {
	case a.dense != nil:
		return explained(readDense(ctx, a.dense, into))
	case a.sparse != nil:
		return explained(a.sparse(func(row, col int, value float64) { into.Set(row, col, T(value)) }))
	}
	return fmt.Errorf("%s holds no numbers; save them as a plain matrix", a)
}

// Texts returns a list of text, or of whole numbers as text.
func (a Array) Texts(ctx context.Context) ([]string, error) {
	if a.texts != nil {
		texts, err := a.texts()
		return texts, explained(err)
	}
	if a.Kind != Numbers || min(a.Rows, a.Cols) > 1 {
		return nil, fmt.Errorf("%s is not a list; save it as plain strings, "+
			"such as numpy.array(names, dtype=str) or cellstr(names)", a)
	}
	m, err := Read[float64](ctx, a)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(m.Data))
	for i, x := range m.Data {
		if x != math.Trunc(x) || math.Abs(x) >= 1<<53 {
			return nil, fmt.Errorf("%s holds %v, which is not a whole number below 2^53; save the list as text", a, x)
		}
		texts[i] = strconv.FormatInt(int64(x), 10)
	}
	return texts, nil
}

var errDamaged = errors.New("the file is damaged or cut short; copy or save it again")

func explained(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errDamaged
	}
	return err
}
