package shell

import (
	"os"
	"slices"

	"egsh/commands"
	"egsh/commands/session"
	"egsh/shell/journal"
	"egsh/shell/syntax"
)

// record writes a command to the journal, if there is one, and returns the function that marks its end.
func (sh *Shell) record(verb string, s syntax.Statement, c *commands.Call) (end func(error)) {
	isGo := verb == "go" || verb == "run" && len(c.Args) > 0 && commands.IsGoFile(c.Args[0])
	// A script's commands are recorded one by one, since it may write files, or be edited.
	if sh.journal == nil || verb == "run" && !isGo {
		return func(error) {}
	}
	e := journal.Entry{Command: spell(verb, c)}
	if s.Code != "" {
		e.Command = s.Source
	}
	e.Folder, _ = os.Getwd() // With no folder, only absolute paths work in any case.
	j, before := sh.journal, sh.Session.Clone()
	sh.journal = nil // Whatever this command runs, it will run again.
	if !sh.write(j, e) {
		return func(error) {}
	}
	return func(err error) {
		if e.Ended = true; err == nil {
			e.Redo = isGo || verb == "let" || !slices.Contains(writers, verb) && changed(before, sh.Session)
			if !e.Redo {
				e.Settled = settled(before, sh.Session)
			}
			if verb == "save" {
				e.Saved = journal.StampOf(c.Args[0])
			}
		}
		if sh.write(j, e) {
			sh.journal = j
		}
	}
}

// writers are never run again, even if their table was given a name.
var writers = []string{"save", "export", "report", "plot", "show", "fetch"}

// write gives the journal up if it fails, since one with a gap would restore something else.
func (sh *Shell) write(j *journal.Journal, e journal.Entry) bool {
	err := j.Add(e)
	if err != nil {
		j.Remove()
		sh.frontend.Note("the journal cannot be written (" + err.Error() + "), so a crash would lose whatever is not saved")
	}
	return err == nil
}

func changed(before, after *session.Session) bool {
	return before.Fingerprint() != after.Fingerprint() || before.Chosen != after.Chosen ||
		before.DefaultProjection != after.DefaultProjection || len(after.Objects) < len(before.Objects)
}

// settled lists the kinds of object that a question made, or moved to a new input. Later commands may name them.
func settled(before, after *session.Session) (kinds []string) {
	for _, o := range after.Objects {
		if was := before.ByID(o.ID); was == nil || was.Input != o.Input {
			kinds = append(kinds, o.Stage.String())
		}
	}
	return kinds
}
