package cache

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"egsh/engine/linalg"
)

// A Filling is a table on its way: Fill gathers the rows that are kept, the
// caller computes the missing ones and puts them in, and Finish returns the whole.
type Filling struct {
	Table
	store *Store // nil if nothing is found or kept
	shelf *shelf
	known []*chunk // the shelf's chunks at the start
	whole *linalg.Matrix

	ids     []rowID
	labels  []label
	missing []int         // ascending, with each thing once
	twins   map[int][]int // the later rows of the same thing as a missing row

	values  *linalg.Matrix // nil if the file is to be mapped
	claimed int64          // bytes of the store's memory
	file    *chunkFile
	durable bool // the file stays in the cache folder
	fullSet bool // the file has a slot for each row, and not only for the missing

	start   sync.Once
	started error
	opened  sync.Once
	lost    atomic.Bool // a row could not be written
}

// A WidthError says that a row is not as long as the others of its table.
type WidthError struct{ Got, Want int }

func (e WidthError) Error() string {
	return fmt.Sprintf("it has %d values here and %d elsewhere", e.Got, e.Want)
}

// Fill starts a table. Unless it fails, Finish must follow.
func Fill(ctx context.Context, t Table) (*Filling, error) {
	f := &Filling{Table: t, store: storeOf(ctx), ids: idsOf(t.IDs), labels: make([]label, len(t.IDs))}
	if t.Recipe == "" || len(t.IDs) == 0 || slices.Contains(t.IDs, "") {
		f.store = nil
	}
	if f.store != nil {
		f.shelf = f.store.shelf(t.Recipe)
		f.known = f.shelf.chunks(f.store)
		if f.whole = f.findWhole(ctx); f.whole != nil {
			return f, nil
		}
		if err := f.gather(ctx); err != nil {
			_, err = f.Finish(ctx, err)
			return nil, err
		}
	}
	f.listMissing()
	if len(f.missing) > 0 {
		missed(ctx)
	}
	return f, nil
}

func (f *Filling) listMissing() {
	first := map[rowID]int{}
	f.twins = map[int][]int{}
	for i, id := range f.ids {
		if f.labels[i].filled() {
			continue
		}
		if earlier, seen := first[id]; seen && f.IDs[i] != "" {
			f.twins[earlier] = append(f.twins[earlier], i)
			continue
		}
		first[id], f.missing = i, append(f.missing, i)
	}
}

// Missing lists, in order, the rows that must be put in.
func (f *Filling) Missing() []int { return f.missing }

// Lacks reports whether a row is one of those.
func (f *Filling) Lacks(i int) bool {
	_, found := slices.BinarySearch(f.missing, i)
	return found
}

// allocate makes room for the table, in memory or in a file, the first time that it is called.
func (f *Filling) allocate(ctx context.Context, width int) error {
	f.start.Do(func() {
		f.Width = cmp.Or(f.Width, width)
		bytes := 4 * int64(len(f.ids)) * int64(f.Width)
		if f.store != nil && f.Key != "" {
			if !f.store.hasMemoryFor(bytes) {
				f.started = f.createMappedFile(ctx)
				return
			}
			f.claimed = bytes
			f.store.rows.bytes.Add(bytes)
		}
		f.values = linalg.NewMatrix(len(f.ids), f.Width)
	})
	return f.started
}

// Put copies in a missing row, and keeps it. It may be called in parallel, and does
// nothing once ctx is cancelled, since the row may then be unfinished.
func (f *Filling) Put(ctx context.Context, i int, row []float32) error {
	if err := cmp.Or(ctx.Err(), f.allocate(ctx, len(row))); err != nil {
		return err
	}
	if len(row) != f.Width {
		return WidthError{len(row), f.Width}
	}
	mark, file := labelOf(f.ids[i], row), f.fileForNewRows(ctx)
	places := append([]int{i}, f.twins[i]...)
	slots := places
	if !f.fullSet {
		slot, _ := slices.BinarySearch(f.missing, i)
		slots = []int{slot}
	}
	for _, slot := range slots {
		if err := f.write(ctx, file, slot, []label{mark}, row); err != nil {
			return err
		}
	}
	for _, at := range places {
		if f.labels[at] = mark; f.values != nil {
			copy(f.values.Row(at), row)
		}
	}
	return nil
}

// Finish returns the table, or else cause, which is why the caller stopped early.
// Either way the rows that were put in stay kept.
func (f *Filling) Finish(ctx context.Context, cause error) (*linalg.Matrix, error) {
	cause = cmp.Or(cause, ctx.Err())
	if f.whole != nil {
		return f.whole, cause
	}
	c := &chunk{width: f.Width, labels: f.labels, values: f.values, holding: holding{bytes: f.claimed}}
	filled := c.filled()
	if cause == nil && filled < len(f.ids) {
		cause = fmt.Errorf("%d rows of a table were never computed", len(f.ids)-filled)
	}
	if f.file != nil {
		defer f.closeFile(filled)
	}
	if cause == nil {
		c.key = f.Key
	}
	// Rows that no file has are held even if the rest never came, for the next attempt.
	held := f.store != nil && f.Key != "" && filled > 0 && (cause == nil || !f.onDisk())
	if held && c.values == nil {
		var err error
		if c.values, err = f.mapFile(); err != nil {
			return nil, cmp.Or(cause, err)
		}
	}
	if held {
		f.store.hold(f.shelf, c)
		f.discardCopied(filled, func(old *chunk) bool { return old.bytes > 0 })
	} else if f.claimed > 0 {
		f.store.rows.bytes.Add(-f.claimed)
	}
	if cause != nil {
		return nil, cause
	}
	return cmp.Or(c.values, linalg.NewMatrix(0, f.Width)), nil
}

// discardCopied drops those of the chosen chunks that the table has made needless.
// It considers only chunks older than the table, so two shells never drop each other's.
func (f *Filling) discardCopied(filled int, chosen func(old *chunk) bool) {
	var have map[rowID]bool
	for _, old := range f.known {
		// The same rows in another order are kept, or two tables would keep rebuilding each other.
		if !chosen(old) || old.filled() >= filled && !old.lists(f.ids) {
			continue
		}
		if have == nil {
			have = make(map[rowID]bool, filled)
			for _, l := range f.labels {
				have[l.id] = have[l.id] || l.filled()
			}
		}
		if !slices.ContainsFunc(old.labels, func(l label) bool { return l.filled() && !have[l.id] }) {
			f.store.discard(f.shelf, old)
		}
	}
}
