package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/shell/journal"
)

// journalDir is absolute, since a restore may change the working folder.
func journalDir() string {
	dir, _ := filepath.Abs(filepath.Join(commands.StateDir(), "journal"))
	return dir
}

// startJournal offers to restore the work of a shell that died, and then starts recording.
// The function that it returns ends the journal, if the user meant to leave.
func (sh *Shell) startJournal(console *Console) (end func()) {
	sh.journal = journal.New(journalDir())
	here, _ := os.Getwd()
	if orphans := journal.Crashed(journalDir(), here); orphans != nil {
		journal.Release(orphans[1:])
		if err := sh.offer(orphans[0]); err != nil {
			console.Fail(err)
		}
	}
	return func() {
		if sh.quitting {
			sh.endJournal()
		}
	}
}

// endJournal keeps the journal only if it has work that no file does.
func (sh *Shell) endJournal() {
	switch {
	case sh.journal == nil:
	case sh.Session.Unsaved() && sh.journal.Shelve():
		sh.frontend.Note("the unsaved work is kept for 30 days; restore brings it back")
	default:
		sh.journal.Remove()
	}
}

func (sh *Shell) offer(orphan *journal.Orphan) error {
	question := fmt.Sprintf("A session in %s ended abruptly; its last command was %s.",
		orphan.Folder, humanize.Time(orphan.Last))
	if orphan.Running != "" {
		first, _, _ := strings.Cut(orphan.Running, "\n")
		question += "\nThis was running, and will be skipped: " + first
	}
	count := english.Plural(len(commandsIn(stepsOf(orphan.Entries))), "command", "")
	if !sh.Confirm(question + "\nRestore it, by running " + count + " again?") {
		sh.setAside(orphan)
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return sh.restore(ctx, orphan)
}

// restore does an orphan's work again in an empty session, and carries on its journal.
func (sh *Shell) restore(ctx context.Context, orphan *journal.Orphan) error {
	own := sh.journal
	here, _ := os.Getwd()
	sh.journal = nil
	done, err := sh.redo(ctx, orphan)
	if now, _ := os.Getwd(); now != here {
		sh.frontend.Note("the working folder is now " + now)
	}
	sh.journal = own
	if own != nil {
		if unwritten := own.Adopt(done); unwritten != nil {
			sh.giveUp(own, unwritten)
		}
	}
	if err != nil {
		sh.setAside(orphan)
		return err
	}
	if sh.journal != nil {
		orphan.Remove()
	} else {
		orphan.Shelve()
	}
	sh.frontend.Note("restored; ls lists the objects, and results the results")
	return nil
}

// setAside shelves a journal that was not restored, and writes its commands as a script that can be mended.
func (sh *Shell) setAside(orphan *journal.Orphan) {
	orphan.Shelve()
	script := fmt.Sprintf("# Run this in %q.\n%s\n", orphan.Folder, strings.Join(commandsIn(stepsOf(orphan.Entries)),
		"\n"))
	for n, name := 2, "unrestored.egsh"; ; n, name = n+1, fmt.Sprintf("unrestored-%d.egsh", n) {
		path := filepath.Join(commands.StateDir(), name)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err == nil {
			_, err = file.WriteString(script)
			err = errors.Join(err, file.Close())
		}
		if err == nil {
			sh.frontend.Note("restore can still bring it back, and its commands are kept in " + path)
		}
		return
	}
}

// restorable claims the journals of the shells that died, and then those that were put aside.
func restorable() []*journal.Orphan {
	here, _ := os.Getwd()
	return append(journal.Crashed(journalDir(), here), journal.Shelved(journalDir(), here)...)
}

// Restorable implements commands.Host.
func (sh *Shell) Restorable() *result.Table {
	orphans := restorable()
	defer journal.Release(orphans)
	t := result.NewTable("n", "when", "folder", "commands", "last")
	for i, o := range orphans {
		texts := commandsIn(stepsOf(o.Entries))
		last, _, _ := strings.Cut(texts[len(texts)-1], "\n")
		t.Add(i+1, humanize.Time(o.Last), o.Folder, len(texts), last)
	}
	return t
}

// Restore implements commands.Host.
func (sh *Shell) Restore(ctx context.Context, n int) error {
	if sh.journal == nil && sh.Session.Unsaved() {
		return errors.New("this session has work that is not saved, and no journal to keep it in; save it first")
	}
	orphans := restorable()
	defer journal.Release(orphans)
	if n > len(orphans) {
		return fmt.Errorf("%s kept; restore list shows them", english.Plural(len(orphans), "session is",
			"sessions are"))
	}
	if sh.journal != nil {
		sh.endJournal()
		sh.journal = journal.New(journalDir())
	}
	*sh.Session = *session.New()
	return sh.restore(ctx, orphans[n-1])
}
