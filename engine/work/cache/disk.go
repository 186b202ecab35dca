package cache

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"egsh/engine/format/atomicfile"
)

// disk is a folder of entries that any number of processes may share: entries
// appear by rename, and one that vanishes or is damaged is only a miss.
type disk struct {
	dir   string
	limit int64

	mu sync.Mutex
	// The folder is not listed at each write: room is how much may be written before it is.
	room int64
}

// These match what is the cache's own. The folder may be one that the user keeps
// other things in, and those are never removed.
var (
	keyText    = regexp.MustCompile(`^[0-9a-f]{32}$`)
	entryName  = regexp.MustCompile(`^\.?[0-9a-f]{32}\.egc`) // or its unfinished copy
	folderName = regexp.MustCompile(`^[0-9a-f]{32}\.rows$`)
	chunkName  = regexp.MustCompile(`^[0-9a-f]{16}-\w{8}\.egr$`)
)

func (d *disk) path(key Key) string { return filepath.Join(d.dir, string(key)+".egc") }

func (d *disk) chunkFolder(recipe Key) string { return filepath.Join(d.dir, string(recipe)+".rows") }

// touch marks a file as lately used, which only orders eviction.
func touch(path string) (time.Time, error) {
	now := time.Now()
	return now, os.Chtimes(path, time.Time{}, now)
}

func (d *disk) read(key Key) (Record, bool) {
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
	_, _ = touch(d.path(key))
	return r, true
}

func (d *disk) write(key Key, r Record) error {
	if r.Bytes() >= d.limit {
		return nil
	}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	err := atomicfile.WriteUnsynced(d.path(key), func(w io.Writer) error { return writeRecord(w, key, r) })
	if err != nil {
		return err
	}
	d.grew(r.Bytes() + entryOverhead)
	return nil
}

// entryOverhead is more than the bytes of an entry's header.
const entryOverhead = 4096

type diskFile struct {
	path string
	fs.FileInfo
}

// entries lists the cache's files, least recently used first, and their total size.
func (d *disk) entries() (files []diskFile, total int64) {
	var list func(dir string, own *regexp.Regexp)
	list = func(dir string, own *regexp.Regexp) {
		listing, _ := os.ReadDir(dir) // A missing folder is an empty cache.
		for _, entry := range listing {
			path := filepath.Join(dir, entry.Name())
			if entry.IsDir() && folderName.MatchString(entry.Name()) {
				list(path, chunkName)
			} else if info, err := entry.Info(); err == nil && own.MatchString(entry.Name()) {
				files, total = append(files, diskFile{path, info}), total+info.Size()
			}
		}
	}
	list(d.dir, entryName)
	slices.SortStableFunc(files, func(a, b diskFile) int { return a.ModTime().Compare(b.ModTime()) })
	return files, total
}

// grew hears that bytes were written, and keeps the folder within its limit.
func (d *disk) grew(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.room -= bytes; d.room >= 0 {
		return
	}
	// Other processes write too, so the folder is listed again after this much at most.
	step := d.limit / 50
	files, total := d.entries()
	if total > d.limit {
		// The newest file fits by itself, so it stays.
		for ; len(files) > 1 && total > d.limit-step; files = files[1:] {
			_ = os.Remove(files[0].path) // Another shell may have been first.
			if folder := filepath.Dir(files[0].path); chunkName.MatchString(files[0].Name()) {
				_ = os.Remove(folder) // It fails, as it should, unless it is empty.
			}
			total -= files[0].Size()
		}
	}
	d.room = min(step, d.limit-total)
}
