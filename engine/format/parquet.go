package format

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// A parquetColumn is a leaf of a Parquet file's schema: a value, or a list of values, for each row.
type parquetColumn struct {
	*parquet.Column
	name string // its path, such as objects.category, less the levels that only make a list
	rows int
}

func openParquet(r io.ReaderAt, size int64) (file *parquet.File, columns []parquetColumn, err error) {
	defer recoverDamage(&err)
	if file, err = parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return nil, nil, fmt.Errorf("it cannot be read as Parquet: %w", err)
	}
	if err := checkShape(int(file.NumRows()), 1); err != nil {
		return nil, nil, err
	}
	var gather func(parent *parquet.Column, path []string)
	gather = func(parent *parquet.Column, path []string) {
		for _, c := range parent.Columns() {
			within := path
			if len(path) == 0 || !slices.Contains([]string{"list", "element", "item", "array", "bag"}, c.Name()) {
				within = append(slices.Clone(path), c.Name())
			}
			if gather(c, within); c.Leaf() {
				columns = append(columns, parquetColumn{c, strings.Join(within, "."), int(file.NumRows())})
			}
		}
	}
	gather(file.Root(), nil)
	return file, columns, nil
}

func (c parquetColumn) isList() bool { return c.MaxRepetitionLevel() > 0 }

func (c parquetColumn) isHalf() bool {
	return c.Type().Kind() == parquet.FixedLenByteArray && c.Type().Length() == 2
}

func (c parquetColumn) isNumbers() bool {
	kinds := []parquet.Kind{parquet.Boolean, parquet.Int32, parquet.Int64, parquet.Float, parquet.Double}
	return slices.Contains(kinds, c.Type().Kind()) || c.isHalf()
}

// isText is false for plain bytes, such as the photos that Hugging Face keeps in a column.
func (c parquetColumn) isText() bool {
	return c.Type().Kind() == parquet.ByteArray && c.Type().LogicalType() != nil
}

var errEnough = errors.New("no more values are wanted")

// each visits a column's values, with their rows and their positions in a row's list. An empty list is one null.
func (c parquetColumn) each(visit func(row, position int, value parquet.Value) error) (err error) {
	defer recoverDamage(&err)
	pages := c.Pages()
	defer pages.Close()
	row, position, batch := -1, 0, make([]parquet.Value, 1024)
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) && row == c.rows-1 {
			return nil
		} else if err != nil {
			return explained(err)
		}
		for values, more := page.Values(), true; more; {
			n, err := values.ReadValues(batch)
			if more = err == nil && n > 0; err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			for _, value := range batch[:n] {
				if position++; value.RepetitionLevel() == 0 {
					row, position = row+1, 0
				}
				if row < 0 || row >= c.rows {
					return errDamaged
				}
				if err := visit(row, position, value); err != nil {
					return err
				}
			}
		}
		parquet.Release(page)
	}
}

func (c parquetColumn) number(value parquet.Value) float64 {
	if value.IsNull() {
		return math.NaN()
	}
	switch value.Kind() {
	case parquet.Float:
		return float64(value.Float())
	case parquet.Double:
		return value.Double()
	case parquet.Int32:
		return float64(value.Int32())
	case parquet.FixedLenByteArray:
		var half [1]float64
		decodeFloats(half[:], value.ByteArray(), 2)
		return half[0]
	}
	return float64(value.Int64()) // A boolean is held as 0 or 1.
}

func (c parquetColumn) text(value parquet.Value) string {
	switch {
	case value.IsNull():
		return ""
	case c.isText():
		return strings.TrimSpace(string(value.ByteArray()))
	case value.Kind() == parquet.Int64, value.Kind() == parquet.Boolean:
		return value.String()
	}
	return strconv.FormatFloat(c.number(value), 'f', -1, 64)
}

// listParquet makes a matrix of each column of lists of numbers, and a list of each other column. Where
// no column is a matrix, the columns of numbers together are one, named values.
func listParquet(r io.ReaderAt, size int64) ([]Array, error) {
	_, columns, err := openParquet(r, size)
	if err != nil {
		return nil, err
	}
	var arrays []Array
	var scalars []parquetColumn
	for _, c := range columns {
		switch {
		case c.isList() && c.isNumbers():
			a, err := c.matrix()
			if err != nil {
				return nil, err
			}
			arrays = append(arrays, a)
		case c.isList():
		case c.isNumbers() && !IsImageHeading(c.name) && !strings.HasPrefix(c.name, "__index_level"):
			scalars = append(scalars, c)
		case c.isNumbers() || c.isText():
			arrays = append(arrays, Array{Name: c.name, Kind: Texts, Rows: c.rows, Cols: 1, texts: c.texts})
		}
	}
	if len(scalars) > 0 && !slices.ContainsFunc(arrays, func(a Array) bool { return a.Kind == Numbers }) {
		arrays = append(arrays, sideBySide(scalars))
	}
	return arrays, nil
}

func (c parquetColumn) texts() (texts []string, err error) {
	err = c.each(func(_, _ int, value parquet.Value) error {
		texts = append(texts, c.text(value))
		return nil
	})
	return texts, err
}

func (c parquetColumn) matrix() (Array, error) {
	a := Array{Name: c.name, Kind: Numbers, Rows: c.rows}
	err := c.each(func(row, _ int, _ parquet.Value) error {
		if row > 0 {
			return errEnough
		}
		a.Cols++
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return a, err
	}
	a.sparse = func(set func(row, col int, value float64)) error {
		lengths := make([]int, a.Rows)
		err := c.each(func(row, position int, value parquet.Value) error {
			if lengths[row]++; position < a.Cols {
				set(row, position, c.number(value))
			}
			return nil
		})
		if row := slices.IndexFunc(lengths, func(n int) bool { return n != a.Cols }); err == nil && row >= 0 {
			err = fmt.Errorf("row %d of %s does not have %d values, as the first does", row+1, c.name, a.Cols)
		}
		return err
	}
	return a, nil
}

func sideBySide(columns []parquetColumn) Array {
	a := Array{Name: "values", Kind: Numbers, Rows: columns[0].rows, Cols: len(columns)}
	for _, c := range columns {
		a.Columns = append(a.Columns, c.name)
	}
	a.sparse = func(set func(row, col int, value float64)) error {
		for col, c := range columns {
			err := c.each(func(row, _ int, value parquet.Value) error {
				set(row, col, c.number(value))
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	return a
}
