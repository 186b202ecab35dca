package shell

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"egsh/commands"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/shell/journal"
	"egsh/shell/render"
	"egsh/shell/syntax"
)

// startJournal offers to restore the work of a shell that died, and then starts recording.
// The function that it returns drops the journal, if the user meant to leave.
func (sh *Shell) startJournal(console *Console) (end func()) {
	dir, _ := filepath.Abs(filepath.Join(commands.StateDir(), "journal"))
	own := journal.New(dir)
	here, _ := os.Getwd()
	if orphan := journal.Claim(dir, here); orphan != nil {
		done, err := sh.offer(console, orphan, here)
		if err != nil {
			console.Fail(err)
		}
		if len(done) == 0 || own.Add(done...) == nil {
			orphan.Remove()
		}
	}
	sh.journal = own
	return func() {
		if sh.quitting {
			own.Remove()
		}
	}
}

// offer asks, restores, and returns the entries that the session now reflects.
func (sh *Shell) offer(console *Console, orphan *journal.Orphan, here string) (done []journal.Entry, err error) {
	steps := stepsOf(orphan.Entries)
	count := english.Plural(len(commandsIn(steps)), "command", "")
	question := fmt.Sprintf("A session in %s ended abruptly; its last command was %s.", orphan.Folder, humanize.Time(orphan.Last))
	if orphan.Running != "" {
		first, _, _ := strings.Cut(orphan.Running, "\n")
		question += "\nThis was running, and will be skipped: " + first
	}
	if sh.Confirm(render.Printable(question + "\nRestore it, by running " + count + " again?")) {
		done, err = sh.redo(console, steps)
		if now, _ := os.Getwd(); now != here {
			console.Note("the working folder is now " + now)
		}
		if err == nil {
			console.Note("restored; ls lists the objects, and results the results")
			return done, nil
		}
	}
	path := filepath.Join(commands.StateDir(), "unrestored.egsh")
	script := fmt.Sprintf("# Run this in %q.\n%s\n", orphan.Folder, strings.Join(commandsIn(steps), "\n"))
	if os.WriteFile(path, []byte(script), 0o600) == nil {
		console.Note("its commands are kept in " + path)
	}
	return done, err
}

// stepsOf returns what must be done again. The last saved file that is
// still as it was stands in for all that came before it, but for variables.
func stepsOf(entries []journal.Entry) (steps []journal.Entry) {
	for _, e := range entries {
		if e.Saved != nil && e.Saved.Holds() {
			steps = slices.DeleteFunc(steps, func(e journal.Entry) bool { return !strings.HasPrefix(e.Command, "let ") })
			e.Command, e.Redo, e.Saved = "open "+setting.Quote(e.Saved.Path), true, nil
		}
		if e.Redo || e.Settled != nil {
			steps = append(steps, e)
		}
	}
	return steps
}

func commandsIn(steps []journal.Entry) (texts []string) {
	for _, e := range steps {
		if e.Redo {
			texts = append(texts, e.Command)
		}
	}
	return texts
}

// muted shows progress, but not what the user has seen before.
type muted struct{ *Console }

func (m muted) Show(Entry) error {
	m.EndProgress()
	return nil
}

// redo stops at the first failure, since what followed it would now mean something else.
func (sh *Shell) redo(console *Console, steps []journal.Entry) (done []journal.Entry, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	defer func(shown Frontend) { sh.frontend = shown }(sh.frontend)
	sh.frontend = muted{console}
	for i, e := range steps {
		if err := os.Chdir(e.Folder); err != nil {
			console.Note("relative paths may fail: " + err.Error())
		}
		for _, kind := range e.Settled {
			stage, _ := pipeline.ParseStage(kind)
			_, _ = sh.Session.Current(ctx, stage) // It worked when the question was asked.
		}
		if !e.Redo {
			continue
		}
		console.Note(firstPrompt + e.Command)
		statements, err := syntax.Parse(e.Command, 1)
		if err == nil {
			if statements[0].Words[0].Bare() == "open" {
				sh.Session.Saved = sh.Session.Fingerprint() // The user let this work go the first time.
			}
			err = sh.run(ctx, statements, "")
		}
		if err != nil {
			return steps[:i], fmt.Errorf("the restore stopped there: %w", err)
		}
	}
	return steps, nil
}
