// Package shell runs the language: at a prompt, from a file, or from a pipe.
package shell

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method"
	"egsh/engine/work"
	"egsh/engine/work/cache"
	"egsh/shell/egsh"
	"egsh/shell/journal"
	"egsh/shell/review"
)

// A Frontend shows the user what the shell does: a terminal, JSON, or a notebook.
// One with a method ErrorStream() io.Writer also gets what scripts write to os.Stderr.
type Frontend interface {
	// Show is called once for each command that gave a result, if only an empty one.
	Show(e Entry) error
	Note(text string)
	Progress(task string, done, total int)
}

// An Entry is one step of the work: a comment, or a command with what came of it.
type Entry struct {
	Comment string

	Verb, Source string
	Result       *result.Output // nil only for a comment
	Notes        []string
	Took         time.Duration
}

// A Shell is a session with its variables, commands and cache.
type Shell struct {
	Session *session.Session
	// Transcript is everything done so far, oldest first.
	Transcript []Entry

	frontend Frontend
	store    *cache.Store
	version  string
	stderr   io.Writer
	commands method.Registry[commands.Command]
	scripts  *egsh.Runner

	variables map[string]string
	fixed     map[string]bool // variables that the running script was started with
	depth     int             // of scripts running scripts
	history   []string
	confirm   func(question string) bool
	journal   *journal.Journal // nil unless commands are being recorded
	quitting  bool
	failure   string // of the script that a report is of

	turn     chan struct{} // holds a value while somebody has the turn
	page     *review.Server
	snapshot atomic.Pointer[session.Session] // what the page reads
	// prompting and conversing say that commands come from a terminal, and that more may come at any time.
	prompting, conversing bool
	// reviewBegun says that the last command opened the page, and reviewJournal that the journal is for its sake.
	reviewBegun, reviewJournal bool
}

// New returns a shell with an empty session.
func New(frontend Frontend, store *cache.Store, version string) *Shell {
	sh := &Shell{
		Session: session.New(), frontend: frontend, store: store, version: version,
		commands: commands.Builtins, variables: map[string]string{}, stderr: os.Stderr,
		turn: make(chan struct{}, 1),
	}
	if own, ok := frontend.(interface{ ErrorStream() io.Writer }); ok {
		sh.stderr = own.ErrorStream()
	}
	sh.scripts = egsh.NewRunner(sh, sh.Session)
	return sh
}

// engineContext returns the context that commands run in, which adds its notes to notes.
func (sh *Shell) engineContext(ctx context.Context, notes *noteList) context.Context {
	return work.Observe(cache.With(ctx, sh.store), work.Observer{Progress: sh.frontend.Progress,
		Note: func(text string) {
			if notes.add(text) {
				sh.frontend.Note(text)
			}
		}})
}

// Commands implements commands.Host.
func (sh *Shell) Commands() *method.Registry[commands.Command] { return &sh.commands }

// Let implements commands.Host.
func (sh *Shell) Let(name, value string) {
	if !sh.fixed[name] {
		sh.variables[name] = value
	}
}

// Confirm implements commands.Host.
func (sh *Shell) Confirm(question string) bool { return sh.confirm != nil && sh.confirm(question) }

// History implements commands.Host.
func (sh *Shell) History() []string { return sh.history }

// Quit implements commands.Host.
func (sh *Shell) Quit() { sh.quitting = true }

// Version implements commands.Host.
func (sh *Shell) Version() string { return sh.version }

// Stderr implements egsh.Host.
func (sh *Shell) Stderr() io.Writer { return sh.stderr }

// Store implements commands.Host.
func (sh *Shell) Store() *cache.Store { return sh.store }

// noteList holds one command's notes. Folds and sweeps repeat theirs, and the user needs each once.
type noteList struct {
	mu    sync.Mutex
	texts []string
}

func (n *noteList) add(text string) (isNew bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if isNew = !slices.Contains(n.texts, text); isNew {
		n.texts = append(n.texts, text)
	}
	return isNew
}
