package egsh

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"gonum.org/v1/gonum/mat"

	"egsh/commands/result"
)

const (
	// maxPrinted bounds what an endless loop can print.
	maxPrinted = 1 << 20
	// A longer slice or a larger matrix is shown as its first and last few.
	wholeLength, excerpt = 12, 4
	// A matrix shows this many rows and columns at each corner, which fit a line.
	corner, lineWidth = 3, 80
)

// output gathers what scripts print during a command.
type output struct {
	mu     sync.Mutex
	text   []byte
	tables []*result.Table
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, text[:min(len(text), maxPrinted-len(o.text))]...)
	return len(text), nil
}

func (o *output) add(t *result.Table) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tables = append(o.tables, t)
}

func (o *output) swap(text []byte, tables []*result.Table) ([]byte, []*result.Table) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text, o.tables, text, tables = text, tables, o.text, o.tables
	return text, tables
}

// Tables moves the tables shown so far into a result, so that a command can give them a name.
func (r *Runner) Tables() *result.Output {
	text, tables := r.out.swap(nil, nil)
	if r.out.swap(text, nil); tables == nil {
		return nil
	}
	return result.Of(tables...)
}

// divert starts afresh. The function that it returns adds what came since to a result,
// and brings back what came before.
func (o *output) divert() func(*result.Output) *result.Output {
	outerText, outerTables := o.swap(nil, nil)
	return func(r *result.Output) *result.Output {
		text, tables := o.swap(outerText, outerTables)
		if text == nil && tables == nil {
			return r
		}
		var whole result.Output
		if r != nil {
			whole = *r
		}
		if len(text) == maxPrinted {
			text = fmt.Appendf(text, "\n… a command prints at most %d MiB; write more to a file", maxPrinted>>20)
		}
		whole.Text = strings.TrimSuffix(strings.TrimSuffix(string(text), "\n")+"\n"+whole.Text, "\n")
		whole.Tables = slices.Concat(whole.Tables, tables)
		return &whole
	}
}

// Show prints values as the prompt does: rows as a table, and large slices and matrices abridged.
func (f Functions) Show(values ...any) { f.r.show(values...) }

// Table shows a table, which is also the command's rows in JSON. Each row has a cell for each column.
func (f Functions) Table(columns []string, rows [][]any) {
	table := &result.Table{}
	for _, name := range columns {
		table.Columns = append(table.Columns, result.Column{Name: name})
	}
	for i, row := range rows {
		if len(row) != len(columns) {
			f.r.in.Halt(fmt.Errorf("row %d of the table has %d cells for %d columns", i, len(row), len(columns)))
		}
		cells := make([]any, len(row))
		for j, value := range row {
			cells[j] = cell(value)
		}
		table.Add(cells...)
	}
	f.r.out.add(table)
}

// cell copies a value into one of the types that a table holds.
func cell(value any) any {
	switch value := value.(type) {
	case nil, string, bool, int, int32, int64, float32, float64:
		return value
	case []string:
		return slices.Clone(value)
	case []float64:
		return slices.Clone(value)
	}
	return fmt.Sprint(value)
}

func (r *Runner) show(values ...any) {
	var texts []string
	for _, value := range values {
		if rows, ok := value.([]Row); ok {
			r.showRows(rows)
		} else {
			texts = append(texts, describe(reflect.ValueOf(value), 0))
		}
	}
	if texts != nil {
		fmt.Fprintln(&r.out, strings.Join(texts, " "))
	}
}

// showRows keeps the order of the columns that the last command gave.
func (r *Runner) showRows(rows []Row) {
	if len(rows) == 0 {
		return
	}
	all := Row{}
	for _, row := range rows {
		maps.Copy(all, row)
	}
	columns := slices.Sorted(maps.Keys(all))
	slices.SortStableFunc(columns, func(a, b string) int {
		return slices.Index(r.columns, a) - slices.Index(r.columns, b)
	})
	cells := make([][]any, len(rows))
	for i, row := range rows {
		for _, name := range columns {
			cells[i] = append(cells[i], row[name])
		}
	}
	Functions{r}.Table(columns, cells)
}

// describe is %v with field names, abridged, and safe on a value that holds itself.
func describe(v reflect.Value, depth int) string {
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return "nil"
	}
	if depth > excerpt {
		return "…"
	}
	switch value := v.Interface().(type) {
	case mat.Dense:
		return describeMatrix(&value)
	case mat.Matrix:
		return describeMatrix(value)
	case error, fmt.Stringer:
		return fmt.Sprint(value)
	}
	var items []string
	switch v.Kind() {
	case reflect.Func:
		return v.Type().String()
	case reflect.Interface:
		return describe(v.Elem(), depth)
	case reflect.Pointer:
		return "&" + describe(v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		return abridge("[", v.Len(), func(i int) string { return describe(v.Index(i), depth+1) })
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int {
			if a.CanInt() {
				return cmp.Compare(a.Int(), b.Int())
			}
			return cmp.Compare(describe(a, depth+1), describe(b, depth+1))
		})
		return abridge("map[", len(keys), func(i int) string {
			return describe(keys[i], depth+1) + ":" + describe(v.MapIndex(keys[i]), depth+1)
		})
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				items = append(items, field.Name+":"+describe(value, depth+1))
			}
		}
		return "{" + strings.Join(items, " ") + "}"
	}
	return fmt.Sprint(v)
}

func abridge(opening string, n int, item func(i int) string) string {
	var items []string
	for i := 0; i < n; i++ {
		if i == excerpt && n > wholeLength {
			items, i = append(items, fmt.Sprintf("… %d more …", n-2*excerpt)), n-excerpt
		}
		items = append(items, item(i))
	}
	return opening + strings.Join(items, " ") + "]"
}

func describeMatrix(m mat.Matrix) string {
	rows, cols := m.Dims()
	if rows*cols == 0 {
		return "[]"
	}
	options := []mat.FormatOption{mat.Squeeze()}
	if max(rows, cols) <= wholeLength {
		if whole := fmt.Sprintf("%.4g", mat.Formatted(m, options...)); utf8.RuneCountInString(whole) <= rows*lineWidth {
			return whole
		}
	}
	return fmt.Sprintf("%.3g", mat.Formatted(m, append(options, mat.Excerpt(corner))...))
}
