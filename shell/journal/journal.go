// Package journal keeps a prompt's commands on disk, so that its work can be
// done again after a crash.
//
// Each shell has a file of JSON lines, and holds a lock beside it. The system
// frees the lock when the shell dies, which is how another knows an orphan.
package journal

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// An Entry is one command. It is written before the command runs, and again when it has ended.
type Entry struct {
	Command string `json:"command"`
	Folder  string `json:"folder"`
	Ended   bool   `json:"ended,omitempty"`
	// Redo says that it changed the session, and so must be run again.
	Redo bool `json:"redo,omitempty"`
	// Settled lists the kinds of object that it only made defaults for, or let follow their inputs.
	Settled []string `json:"settled,omitempty"`
	// Saved is the file that it saved the session in.
	Saved *Stamp `json:"saved,omitempty"`
}

// A Stamp tells whether a file has changed.
type Stamp struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
}

// StampOf returns a file's stamp, or nil if it is not there.
func StampOf(path string) *Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return &Stamp{path, info.Size(), info.ModTime().UnixNano()}
}

// Holds reports whether the file is as it was.
func (s *Stamp) Holds() bool {
	now := StampOf(s.Path)
	return now != nil && *now == *s
}

// A Journal is one shell's file.
type Journal struct {
	path string
	lock *flock.Flock
}

const extension = ".jsonl"

func at(path string) *Journal {
	return &Journal{path, flock.New(strings.TrimSuffix(path, extension) + ".lock")}
}

// New returns a journal in a folder. Nothing is written until its first entry.
func New(dir string) *Journal { return at(filepath.Join(dir, rand.Text()+extension)) }

// Add appends entries.
func (j *Journal) Add(entries ...Entry) error {
	if err := os.MkdirAll(filepath.Dir(j.path), 0o700); err != nil {
		return err
	}
	// The lock comes first, so that the file is never seen without it.
	if err := j.lock.Lock(); err != nil {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, e := range entries {
		if err := json.NewEncoder(file).Encode(e); err != nil {
			return err
		}
	}
	return file.Close()
}

// Remove deletes the journal. One that cannot be deleted is only offered again.
func (j *Journal) Remove() {
	_ = os.Remove(j.path)
	_ = j.lock.Unlock()
	_ = os.Remove(j.lock.Path())
}

// An Orphan is the journal of a shell that died. No other shell can claim it while this one lives.
type Orphan struct {
	*Journal
	Entries []Entry // those that ended
	Running string  // the command that did not, if any
	Folder  string
	Last    time.Time
}

// Claim returns an orphan in dir, or nil: the latest from the given folder, else the latest.
func Claim(dir, folder string) *Orphan {
	files, _ := os.ReadDir(dir) // A missing folder has no orphans.
	var orphans []*Orphan
	for _, file := range files {
		if filepath.Ext(file.Name()) != extension {
			continue
		}
		j := at(filepath.Join(dir, file.Name()))
		if free, _ := j.lock.TryLock(); free {
			if o := j.read(); o != nil {
				orphans = append(orphans, o)
			} else {
				j.Remove()
			}
		}
	}
	if orphans == nil {
		return nil
	}
	slices.SortFunc(orphans, func(a, b *Orphan) int { return b.Last.Compare(a.Last) })
	chosen := orphans[max(0, slices.IndexFunc(orphans, func(o *Orphan) bool { return o.Folder == folder }))]
	for _, o := range orphans {
		if o != chosen {
			_ = o.lock.Unlock() // At worst it waits until this shell ends.
		}
	}
	return chosen
}

// read returns nil if there is nothing to do again.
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
	if !slices.ContainsFunc(o.Entries, func(e Entry) bool { return e.Redo }) {
		return nil
	}
	return o
}
