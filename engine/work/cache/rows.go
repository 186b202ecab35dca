package cache

import (
	"context"
	"strings"
	"unsafe"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

// A Table asks for a row for each of some things, such as photos. A row is kept
// by its recipe and its thing's hash, so any table that has the thing finds it.
type Table struct {
	Recipe Key   // all that a row depends on, besides its thing; if empty, none is found or kept
	IDs    []Key // the hash of each thing
	Width  int   // 0 where only a row can tell

	// Key, if given, names the recipe and the IDs together. The table is then held
	// for the life of the store: mapped from a file, unless it is small. Without
	// one the matrix is the caller's own.
	Key Key

	// Fleeting says that new rows are not worth keeping. It needs an empty Key.
	Fleeting bool
}

// Rows returns a row for each id, calling compute in parallel for those that are not
// kept yet. Each row that is finished is kept, even if another fails or ctx is cancelled.
func Rows(ctx context.Context, recipe Key, ids []Key, width int,
	compute func(i int, row []float32) error,
) (*linalg.Matrix, error) {
	f, err := Fill(ctx, Table{Recipe: recipe, IDs: ids, Width: width})
	if err != nil {
		return nil, err
	}
	missing := f.Missing()
	return f.Finish(ctx, work.Try(ctx, len(missing), func(j int) error {
		row := make([]float32, width)
		if err := compute(missing[j], row); err != nil {
			return err
		}
		return f.Put(ctx, missing[j], row)
	}))
}

// Held returns the table of a key if it is at hand, without the cost of listing its IDs.
func Held(ctx context.Context, key Key) (*linalg.Matrix, bool) {
	s := storeOf(ctx)
	if s == nil {
		return nil, false
	}
	m := s.table(key)
	return m, m != nil
}

// Absent lists the places in ids of the rows that are not kept. It reads no row, so it does not see damage.
func Absent(ctx context.Context, recipe Key, ids []Key) (absent []int) {
	places := make([]place, len(ids))
	if s := storeOf(ctx); s != nil {
		sh := s.shelf(recipe)
		places = sh.locate(sh.chunks(s), idsOf(ids))
	}
	for i, p := range places {
		if p.chunk == nil {
			absent = append(absent, i)
		}
	}
	return absent
}

func idsOf(keys []Key) []rowID {
	ids := make([]rowID, len(keys))
	for i, key := range keys {
		ids[i] = idOf(key)
	}
	return ids
}

// The fields of a record that holds a table. The second is followed by the recipe.
const (
	rowsField = "values"
	idsField  = "ids of "
	idFloats  = int(unsafe.Sizeof(rowID{}) / 4)
)

// Record returns the table's values as a record. Pinned under the table's key,
// it is that table, and other tables find their rows in it.
func (t Table) Record(values *linalg.Matrix) Record {
	ids := idsOf(t.IDs)
	bits := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(ids))), idFloats*len(ids))
	return Record{rowsField: values, idsField + string(t.Recipe): linalg.Wrap(len(ids), idFloats, bits)}
}

// recipe returns the recipe of a record that Table.Record made.
func (r Record) recipe() (Key, bool) {
	for field, ids := range r {
		recipe, ok := strings.CutPrefix(field, idsField)
		if ok && keyText.MatchString(recipe) && r[rowsField] != nil &&
			ids.Rows == r[rowsField].Rows && ids.Cols == idFloats {
			return Key(recipe), true
		}
	}
	return "", false
}

// chunk returns the rows of such a record.
func (r Record) chunk() *chunk {
	recipe, _ := r.recipe()
	values, ids := r[rowsField], r[idsField+string(recipe)]
	c := &chunk{width: values.Cols, labels: make([]label, values.Rows), values: values, pinned: true}
	for slot := range c.labels {
		c.labels[slot].sum = unchecked
		copy(labelData(c.labels[slot:slot+1]), linalg.AsBytes(ids.Row(slot)))
	}
	return c
}
