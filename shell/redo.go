package shell

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"egsh/commands/session/archive"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/shell/journal"
	"egsh/shell/syntax"
)

// stepsOf returns what must be done again. The last saved file that is
// still as it was stands in for all that came before it, but for variables.
func stepsOf(entries []journal.Entry) (steps []journal.Entry) {
	for _, e := range entries {
		if e.Saved != nil && e.Saved.Holds() {
			steps = slices.DeleteFunc(steps, func(e journal.Entry) bool {
				return !strings.HasPrefix(e.Command, "let ")
			})
			e.Command, e.Redo, e.Saved = "open "+setting.Quote(e.Saved.Path), true, nil
		}
		if e.IsWork() || e.Settled != nil {
			steps = append(steps, e)
		}
	}
	return steps
}

func commandsIn(steps []journal.Entry) (texts []string) {
	for _, e := range steps {
		if e.IsWork() {
			texts = append(texts, e.Command)
		}
	}
	return texts
}

// muted shows progress, but not what the user has seen before.
type muted struct{ Frontend }

func (m muted) Show(Entry) error {
	if console, ok := m.Frontend.(*Console); ok {
		console.EndProgress()
	}
	return nil
}

// redo stops at the first failure, since what followed it would now mean something else.
func (sh *Shell) redo(ctx context.Context, from *journal.Orphan) (done []journal.Entry, err error) {
	defer func(shown Frontend) { sh.frontend = shown }(sh.frontend)
	sh.frontend = muted{sh.frontend}
	steps := stepsOf(from.Entries)
	for i, e := range steps {
		if err := os.Chdir(e.Folder); err != nil {
			sh.frontend.Note("relative paths may fail: " + err.Error())
		}
		for _, kind := range e.Settled {
			stage, _ := pipeline.ParseStage(kind)
			_, _ = sh.Session.Current(ctx, stage) // It worked when the question was asked.
		}
		if e.Snapshot != "" {
			e.Command = "open " + setting.Quote(from.Attachment(e.Snapshot))
		}
		if e.IsWork() {
			sh.frontend.Note(firstPrompt + e.Command)
		}
		if e.Redo {
			err = sh.runAgain(ctx, e)
		}
		if err == nil && e.Findings != "" {
			err = sh.putBack(ctx, from.Attachment(e.Findings), e.Redo)
		}
		if err != nil {
			return steps[:i], fmt.Errorf("the restore stopped there: %w", err)
		}
	}
	return steps, nil
}

func (sh *Shell) runAgain(ctx context.Context, e journal.Entry) error {
	statements, err := syntax.Parse(e.Command, 1)
	if err != nil {
		return err
	}
	if statements[0].Words[0].Unquoted() == "open" {
		sh.Session.Saved = sh.Session.Fingerprint() // The user let this work go the first time.
	}
	if err := sh.run(ctx, statements, ""); err != nil {
		return err
	}
	if e.Data != "" && e.Data != dataKey(sh.Session) {
		sh.frontend.Note("the data has changed since; earlier results keep their values, and new ones may differ")
	}
	return nil
}

// putBack restores a command's results and tables, over any that running it again has made.
func (sh *Shell) putBack(ctx context.Context, path string, ranAgain bool) error {
	file, err := archive.Read(ctx, path)
	if err != nil {
		return err
	}
	for _, r := range file.Session.Results {
		if again := sh.Session.Result(r.Name); ranAgain && again != nil {
			*again = r
		} else {
			sh.Session.Record(r.Name, r)
		}
	}
	for _, kept := range file.Session.Tables {
		sh.Session.Keep(kept.Name, kept.Verb, kept.Table)
	}
	return nil
}
