package shell

import (
	"context"
	"os"
	"slices"

	"egsh/commands"
	"egsh/commands/session"
	"egsh/commands/session/archive"
	"egsh/engine/work/cache"
	"egsh/shell/journal"
	"egsh/shell/syntax"
)

// record writes a command to the journal, if there is one, and returns the function that marks its end.
func (sh *Shell) record(verb string, s syntax.Statement, c *commands.Call) (end func(error)) {
	isGo := verb == "go" || verb == "run" && len(c.Args) > 0 && commands.IsGoFile(c.Args[0])
	// A script's commands are recorded one by one, since it may write files, or be edited.
	if sh.journal == nil || verb == "run" && !isGo || verb == "restore" {
		return func(error) {}
	}
	e := journal.Entry{Command: spell(verb, c)}
	if s.Code != "" {
		e.Command = s.Source
	}
	e.Folder, _ = os.Getwd() // With no folder, only absolute paths work in any case.
	j, before := sh.journal, sh.Session.Clone()
	sh.journal = nil // Whatever this command runs, it will run again.
	if err := j.Add(e); err != nil {
		sh.giveUp(j, err)
		return func(error) {}
	}
	return func(failure error) {
		var err error
		// Even a command that failed may have kept some rows.
		if made := findings(before, sh.Session); made != nil && verb != "open" {
			e.Findings = j.NewAttachment()
			err = archive.Save(context.Background(), j.Attachment(e.Findings), made, archive.Options{RecipesOnly: true})
		}
		if e.Ended = true; failure == nil {
			e.Redo = isGo || verb == "let" || !slices.Contains(writers, verb) && changed(before, sh.Session, e)
			if verb == "save" {
				e.Saved = journal.StampOf(c.Args[0])
			}
			if verb == "load" || verb == "add" {
				e.Data = dataKey(sh.Session)
			}
		}
		if failure == nil && c.Effect != "" {
			e.Command = c.Effect
		}
		if !e.Redo || c.Effect != "" {
			e.Settled = settled(before, sh.Session)
		}
		if err == nil {
			err = j.Add(e)
		}
		if sh.journal = j; err != nil {
			sh.giveUp(j, err)
		}
	}
}

// writers are never run again, even if their table was given a name.
var writers = []string{"save", "export", "report", "plot", "show", "fetch", "replay"}

// giveUp drops a journal that has failed, since one with a gap would restore something else.
func (sh *Shell) giveUp(j *journal.Journal, err error) {
	j.Remove()
	sh.journal = nil
	sh.frontend.Note("the journal cannot be written (" + err.Error() + "), so a crash would lose whatever is not saved")
}

// findings returns a session of only the results and tables that a command made, or nil. They are kept as
// values, since the same command would give others once a file that it read had been edited.
func findings(before, after *session.Session) *session.Session {
	made := session.New()
	// Results are only ever appended, though a new one may rename an old.
	made.Results = after.Results[min(len(before.Results), len(after.Results)):]
	for _, kept := range after.Tables {
		if kept.IsWork() && !slices.Contains(before.Tables, kept) {
			made.Tables = append(made.Tables, kept)
		}
	}
	if len(made.Results)+len(made.Tables) == 0 {
		return nil
	}
	return made
}

// changed reports whether a command did anything that its entry's findings do not hold.
func changed(before, after *session.Session, e journal.Entry) bool {
	if e.Findings != "" {
		before, after = before.Clone(), after.Clone()
		before.Results, before.Tables, after.Results, after.Tables = nil, nil, nil, nil
	}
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

// dataKey identifies the current dataset's photos, features, tags and split.
func dataKey(s *session.Session) string {
	d, err := s.Data()
	if err != nil {
		return ""
	}
	return string(cache.NewKey(d.Fingerprints()))
}
