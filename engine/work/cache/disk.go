package cache

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"egsh/engine/format/atomicfile"
)

// disk is a folder of entries that any number of processes may share: entries
// appear by rename, and one that vanishes or is damaged is only a miss.
type disk struct {
	dir   string
	limit int64
}

// ownFile matches entries and their unfinished copies. The folder may be one
// that the user keeps other things in, and those are never removed.
var ownFile = regexp.MustCompile(`^\.?[0-9a-f]{32}\.egc`)

func (d disk) path(key Key) string { return filepath.Join(d.dir, string(key)+".egc") }

func (d disk) read(key Key) (Record, bool) {
	file, err := os.Open(d.path(key))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, false
	}
	r, err := readRecord(file, key, info.Size())
	if err != nil {
		return nil, false
	}
	_ = os.Chtimes(d.path(key), time.Time{}, time.Now()) // It only orders eviction.
	return r, true
}

func (d disk) write(key Key, r Record) error {
	if r.Bytes() > d.limit {
		return nil
	}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	if err := atomicfile.WriteUnsynced(d.path(key), func(w io.Writer) error { return writeRecord(w, key, r) }); err != nil {
		return err
	}
	d.trim()
	return nil
}

// entries lists the cache's files, least recently used first, and their total size.
func (d disk) entries() (files []fs.FileInfo, total int64) {
	listing, _ := os.ReadDir(d.dir) // A missing folder is an empty cache.
	for _, entry := range listing {
		if info, err := entry.Info(); err == nil && ownFile.MatchString(entry.Name()) {
			files, total = append(files, info), total+info.Size()
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files, total
}

func (d disk) trim() {
	files, total := d.entries()
	for _, file := range files {
		if total <= d.limit {
			return
		}
		_ = os.Remove(filepath.Join(d.dir, file.Name())) // Another shell may have been first.
		total -= file.Size()
	}
}
