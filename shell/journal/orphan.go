package journal

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// shelfLife is how long a shelved journal is kept.
const shelfLife = 30 * 24 * time.Hour

// An Orphan is the journal of a shell that has ended. No other shell can claim it until it is released.
type Orphan struct {
	*Journal
	Entries []Entry // those that ended
	Running string  // the command that did not, if any
	Folder  string
	Last    time.Time
}

// Crashed claims the journals of the shells that died: those of the given folder first, and then the latest first.
func Crashed(dir, folder string) []*Orphan { return claim(dir, folder, liveExtension) }

// Shelved claims the journals that were put aside, in the order of Crashed.
func Shelved(dir, folder string) []*Orphan { return claim(dir, folder, shelvedExtension) }

func claim(dir, folder, extension string) []*Orphan {
	files, _ := os.ReadDir(dir) // A missing folder has no orphans.
	var here, elsewhere []*Orphan
	for _, file := range files {
		if filepath.Ext(file.Name()) != extension {
			continue
		}
		j := at(filepath.Join(dir, file.Name()))
		if free, _ := j.lock.TryLock(); !free {
			continue
		}
		switch o := j.read(); {
		case o == nil:
			j.Remove()
		case o.Folder == folder:
			here = append(here, o)
		default:
			elsewhere = append(elsewhere, o)
		}
	}
	latestFirst := func(a, b *Orphan) int { return b.Last.Compare(a.Last) }
	slices.SortFunc(here, latestFirst)
	slices.SortFunc(elsewhere, latestFirst)
	return append(here, elsewhere...)
}

// Release lets other shells claim some orphans.
func Release(orphans []*Orphan) {
	for _, o := range orphans {
		_ = o.lock.Unlock() // At worst it waits until this shell ends.
	}
}

// Shelve puts a journal aside, where it is not offered but can be asked for, and drops those that have expired.
// It reports false if there was nothing to keep.
func (j *Journal) Shelve() bool {
	expired, _ := os.ReadDir(filepath.Dir(j.path))
	for _, file := range expired {
		info, err := file.Info()
		if err == nil && filepath.Ext(file.Name()) == shelvedExtension && time.Since(info.ModTime()) > shelfLife {
			at(j.Attachment(file.Name())).Remove()
		}
	}
	defer j.lock.Unlock()                           //nolint:errcheck // At worst it waits until this shell ends.
	_ = os.Chtimes(j.path, time.Time{}, time.Now()) // Its life on the shelf starts now.
	return os.Rename(j.path, j.stem()+shelvedExtension) == nil
}

// read returns nil if there is nothing to restore.
func (j *Journal) read() *Orphan {
	text, err := os.ReadFile(j.path)
	stamp := StampOf(j.path)
	if err != nil || stamp == nil {
		return nil
	}
	o := &Orphan{Journal: j, Last: time.Unix(0, stamp.Modified)}
	for line := range bytes.Lines(text) {
		var e Entry
		if json.Unmarshal(line, &e) != nil {
			break // The crash cut it short.
		}
		if o.Running, o.Folder = e.Command, e.Folder; e.Ended {
			o.Running, o.Entries = "", append(o.Entries, e)
		}
	}
	if !slices.ContainsFunc(o.Entries, Entry.IsWork) {
		return nil
	}
	return o
}
