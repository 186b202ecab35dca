// Package journal keeps a prompt's commands on disk, so that its work can be
// done again after a crash, or after leaving it unsaved.
//
// Each shell has a file of JSON lines, and holds a lock beside it. The system
// frees the lock when the shell dies, which is how another knows an orphan.
package journal

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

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
	// Findings names the attachment that holds the results and tables that it made.
	Findings string `json:"findings,omitempty"`
	// Snapshot names the attachment that holds the session as it was when the journal began.
	Snapshot string `json:"snapshot,omitempty"`
	// Data identifies the dataset that it read.
	Data string `json:"data,omitempty"`
}

// IsWork reports whether the command did anything that a restore must bring back.
func (e Entry) IsWork() bool { return e.Redo || e.Findings != "" }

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

const liveExtension, shelvedExtension = ".jsonl", ".shelved"

func at(path string) *Journal {
	j := &Journal{path: path}
	j.lock = flock.New(j.stem() + ".lock")
	return j
}

func (j *Journal) stem() string { return strings.TrimSuffix(j.path, filepath.Ext(j.path)) }

// New returns a journal in a folder. Nothing is written until its first entry.
func New(dir string) *Journal { return at(filepath.Join(dir, rand.Text()+liveExtension)) }

// Add appends an entry.
func (j *Journal) Add(e Entry) error {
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
	if err := json.NewEncoder(file).Encode(e); err != nil {
		return err
	}
	return file.Close()
}

// Adopt appends the entries of an orphan, with copies of their attachments.
func (j *Journal) Adopt(entries []Entry) error {
	for _, e := range entries {
		for _, name := range []*string{&e.Findings, &e.Snapshot} {
			if *name == "" {
				continue
			}
			content, err := os.ReadFile(j.Attachment(*name))
			if err != nil {
				return err
			}
			*name = j.NewAttachment()
			if err := os.WriteFile(j.Attachment(*name), content, 0o600); err != nil {
				return err
			}
		}
		if err := j.Add(e); err != nil {
			return err
		}
	}
	return nil
}

// NewAttachment returns the name for a file that is to be removed with the journal.
func (j *Journal) NewAttachment() string {
	return filepath.Base(j.stem()) + "." + rand.Text()[:8] + ".egz"
}

// Attachment returns the path of a file in the journal's folder.
func (j *Journal) Attachment(name string) string { return filepath.Join(filepath.Dir(j.path), name) }

// Remove deletes the journal. One that cannot be deleted is only offered again.
func (j *Journal) Remove() {
	_ = os.Remove(j.path)
	_ = j.lock.Unlock()
	files, _ := os.ReadDir(filepath.Dir(j.path))
	for _, file := range files {
		// Its lock, its attachments, and any that a kill left half written.
		if strings.Contains(file.Name(), filepath.Base(j.stem())+".") {
			_ = os.Remove(j.Attachment(file.Name()))
		}
	}
}
