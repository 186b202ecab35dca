package cache

import (
	"cmp"
	"context"
	"os"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

const (
	// blockBytes is about how much of a table is read or checked at a time.
	blockBytes = 1 << 22
	// scattered is how many files a table's rows may be in before they are put into one.
	scattered = 16
)

func blockRows(width int) int { return max(1, blockBytes/(4*max(width, 1))) }

// eachBlock is work.Try over consecutive ranges of the table's rows.
func (f *Filling) eachBlock(ctx context.Context, width int, do func(from, to int) error) error {
	size, rows := blockRows(width), len(f.ids)
	return work.Try(ctx, (rows+size-1)/size, func(block int) error { return do(block*size, min(rows, (block+1)*size)) })
}

// findWhole returns a table that needs no gathering: one that is at hand, or a large one that is a file as it stands.
func (f *Filling) findWhole(ctx context.Context) *linalg.Matrix {
	if f.Key == "" {
		return nil
	}
	if m := f.store.table(f.Key); m != nil {
		return m
	}
	for _, c := range slices.Backward(f.known) {
		if c.pinned {
			return nil // Its rows must be preferred.
		}
		if c.path == "" || cmp.Or(f.Width, c.width) != c.width || !c.lists(f.ids) || c.filled() < len(f.ids) {
			continue
		}
		if f.store.hasMemoryFor(4 * int64(len(f.ids)) * int64(c.width)) {
			return nil
		}
		if m := f.mapIntact(ctx, c); m != nil {
			f.shelf.touch(c)
			f.store.hold(f.shelf, &chunk{width: c.width, labels: c.labels, values: m, holding: holding{key: f.Key}})
			return m
		}
	}
	return nil
}

// mapIntact maps a chunk's file, or returns nil if any of it is damaged.
func (f *Filling) mapIntact(ctx context.Context, c *chunk) *linalg.Matrix {
	file, err := os.Open(c.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	// It is checked by reading, where a bad disk is an error and not a fault.
	err = f.eachBlock(ctx, c.width, func(from, to int) error {
		rows := linalg.NewMatrix(to-from, c.width)
		if _, err := file.ReadAt(linalg.AsBytes(rows.Data), rowOffset(len(c.labels), c.width, from)); err != nil {
			return err
		}
		for slot := from; slot < to; slot++ {
			if !c.intact(slot, rows.Row(slot-from)) {
				return errDamaged
			}
		}
		return nil
	})
	if err != nil {
		return nil
	}
	m, _ := (&chunkFile{file, len(c.labels), c.width}).mapped() // It is gathered instead.
	return m
}

// gather copies in each row that some chunk has intact.
func (f *Filling) gather(ctx context.Context) error {
	places, files := f.shelf.locate(f.known, f.ids), map[*chunk]bool{}
	found := false
	for i, p := range places {
		if p.chunk == nil {
			continue
		}
		if f.Width = cmp.Or(f.Width, p.chunk.width); p.chunk.width != f.Width {
			places[i] = place{}
			continue
		}
		if found = true; p.chunk.path != "" {
			files[p.chunk] = true
		}
	}
	if !found {
		return nil
	}
	for c := range files {
		f.shelf.touch(c)
	}
	if err := f.allocate(ctx, f.Width); err != nil {
		return err
	}
	if !f.fullSet && len(files) > scattered {
		f.fullSet = true
		f.createDurable(ctx, len(f.ids))
	}
	return f.eachBlock(ctx, f.Width, func(from, to int) error { return f.gatherBlock(ctx, from, places[from:to]) })
}

// gatherBlock gathers consecutive rows of the table, starting at one.
func (f *Filling) gatherBlock(ctx context.Context, first int, places []place) error {
	if !slices.ContainsFunc(places, func(p place) bool { return p.chunk != nil }) {
		return nil
	}
	var rows *linalg.Matrix
	if f.values != nil {
		rows = f.values.RowRange(first, first+len(places))
	} else {
		rows = linalg.NewMatrix(len(places), f.Width)
	}
	labels, files := make([]label, len(places)), openFiles{}
	defer files.close()
	var to int
	for from := 0; from < len(places); from = to {
		c, slot := places[from].chunk, places[from].slot
		for to = from + 1; to < len(places) && places[to] == (place{c, slot + to - from}); {
			to++
		}
		if c == nil {
			continue
		}
		// What a failed read leaves does not pass its check, and the rest is good.
		_ = files.read(c, slot, rows.RowRange(from, to))
		for i := from; i < to; i++ {
			if c.intact(places[i].slot, rows.Row(i)) {
				labels[i] = labelOf(f.ids[first+i], rows.Row(i))
			}
		}
	}
	if err := f.write(ctx, f.file, first, labels, rows.Data); err != nil {
		return err
	}
	copy(f.labels[first:], labels)
	return nil
}

// openFiles are the chunks that a block has read from.
type openFiles map[*chunk]*os.File

// read copies consecutive rows of a chunk.
func (o openFiles) read(c *chunk, slot int, into *linalg.Matrix) (err error) {
	if c.values != nil {
		for i := range into.Rows {
			copy(into.Row(i), c.values.Row(slot+i))
		}
		return nil
	}
	if o[c] == nil {
		if len(o) >= scattered {
			o.close()
		}
		if o[c], err = os.Open(c.path); err != nil {
			return err
		}
	}
	_, err = o[c].ReadAt(linalg.AsBytes(into.Data), rowOffset(len(c.labels), c.width, slot))
	return err
}

func (o openFiles) close() {
	for _, file := range o {
		_ = file.Close() // It was only read.
	}
	clear(o)
}
