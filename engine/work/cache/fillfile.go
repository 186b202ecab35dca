package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

// createChunk starts a file in a recipe's folder. Names sort by age.
func (d *disk) createChunk(recipe Key, slots, width int) (*chunkFile, error) {
	if err := os.MkdirAll(d.chunkFolder(recipe), 0o700); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%016x-%s.egr", time.Now().UnixNano(), rand.Text()[:8])
	file, err := os.OpenFile(filepath.Join(d.chunkFolder(recipe), name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(chunkHeader(recipe, slots, width)); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return &chunkFile{file, slots, width}, nil
}

// createScratch starts a file that goes when this process does, however it ends.
func createScratch(dir string, slots, width int) (*chunkFile, error) {
	path, flags := filepath.Join(dir, ".egsh-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL
	if runtime.GOOS == "windows" {
		flags |= 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err == nil && runtime.GOOS != "windows" {
		err = os.Remove(path)
	}
	return &chunkFile{file, slots, width}, err
}

// createDurable gives the table a file in the cache folder, if it can have one.
func (f *Filling) createDurable(ctx context.Context, slots int) {
	if f.store == nil || f.Fleeting || !f.store.writesToDisk() ||
		rowOffset(slots, f.Width, slots) > f.store.disk.limit {
		return
	}
	file, err := f.store.disk.createChunk(f.Recipe, slots, f.Width)
	if err != nil {
		f.store.noteDiskFailure(ctx, err)
		return
	}
	f.file, f.durable = file, true
}

// createMappedFile gives a file to a table that is too large for memory.
func (f *Filling) createMappedFile(ctx context.Context) error {
	f.fullSet = true
	if f.createDurable(ctx, len(f.ids)); f.file != nil {
		return nil
	}
	dir, size := os.TempDir(), rowOffset(len(f.ids), f.Width, len(f.ids))
	if d := f.store.disk; f.store.writesToDisk() && size > d.limit && os.MkdirAll(d.dir, 0o700) == nil {
		work.Note(ctx, "%s of features are past the cache's limit of %s, so they are kept only until egsh ends",
			humanize.IBytes(uint64(size)), humanize.IBytes(uint64(d.limit)))
		dir = d.dir
	}
	file, err := createScratch(dir, len(f.ids), f.Width)
	if err != nil {
		return f.noRoom(err)
	}
	f.file = file
	return nil
}

// fileForNewRows returns the table's file, first making one for the missing rows if it has none.
func (f *Filling) fileForNewRows(ctx context.Context) *chunkFile {
	f.opened.Do(func() {
		if !f.fullSet {
			f.createDurable(ctx, len(f.missing))
		}
	})
	return f.file
}

// write fills slots of a file, which may be nil. A table that is also in memory survives a failure.
func (f *Filling) write(ctx context.Context, file *chunkFile, slot int, labels []label, rows []float32) error {
	if file == nil {
		return nil
	}
	err := file.write(slot, labels, rows)
	if err != nil && f.values == nil {
		return f.noRoom(err)
	}
	if err != nil {
		f.lost.Store(true)
		f.store.noteDiskFailure(ctx, err)
	}
	return nil
}

func (f *Filling) noRoom(cause error) error {
	return fmt.Errorf("%s of features are too large for memory, and cannot be kept in a file (%w); "+
		"make room on that disk, or set EGSH_CACHE to a folder on another",
		humanize.IBytes(4*uint64(len(f.ids))*uint64(f.Width)), cause)
}

// onDisk reports whether another process would find the rows that were put in.
func (f *Filling) onDisk() bool { return f.durable && !f.lost.Load() }

func (f *Filling) mapFile() (*linalg.Matrix, error) {
	// An unfinished file stops at its last row.
	if err := f.file.Truncate(rowOffset(f.file.slots, f.Width, f.file.slots)); err != nil {
		return nil, f.noRoom(err)
	}
	m, err := f.file.mapped()
	if err != nil {
		return nil, f.noRoom(err)
	}
	return m, nil
}

// closeFile leaves the cache folder with no needless copy of the table's rows, and within its limit.
func (f *Filling) closeFile(filled int) {
	if f.file.Close() != nil {
		f.lost.Store(true)
	}
	if f.fullSet && f.onDisk() {
		f.discardCopied(filled, func(old *chunk) bool { return old.path != "" })
	}
	if f.durable {
		_, _ = touch(f.file.Name()) // It is newer than the chunks that it read.
		f.store.disk.grew(rowOffset(f.file.slots, f.Width, f.file.slots))
	}
}
