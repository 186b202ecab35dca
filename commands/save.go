package commands

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/commands/session/archive"
	"egsh/engine/format/atomicfile"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Command{
		Info: about("save", "keep every object, result and table in one file",
			setting.Bool("computed", true,
				"keep the features and fits, so that the file needs neither the photos nor the cache"),
			replaceSpec),
		Group: Shell,
		Usage: "FILE", MinArgs: 1, MaxArgs: 1, TakesPaths: true,
		Help: "The current pipeline is computed first, if it has not been. The file is a zip of JSON and NPY, " +
			"and every later release opens it.",
		Examples: []string{"save work.egz", "save recipes.egz computed=false"},
		Run:      save,
	})
	Builtins.Add(Command{
		Info: about("open", "replace the session with a saved one",
			setting.Bool("discard", false, "go ahead even if there is work that has not been saved"),
			setting.Choice("go", []string{"ask", "run", "skip"}, "what to do with the file's Go, "+
				"which can do anything that you can; ask skips it where nobody can answer")), Group: Shell,
		Usage: "FILE", MinArgs: 1, MaxArgs: 1, TakesPaths: true,
		Examples: []string{"save work.egz; open work.egz"},
		Run:      open,
	})
}

func save(ctx context.Context, c *Call) (*result.Output, error) {
	path := c.Args[0]
	if err := checkFolder(path); err != nil {
		return nil, err
	}
	// A session says what it is, wherever it was saved, so it needs no ledger.
	if holdsData(path) && !archive.Recognise(path) {
		if err := c.askToReplace(path + " is there already, and is not a saved session"); err != nil {
			return nil, err
		}
	}
	atomicfile.RemoveAbandoned(filepath.Dir(path))
	options := archive.Options{Release: c.Host.Version(), RecipesOnly: !c.Settings.Bool("computed")}
	if err := archive.Save(ctx, path, c.Session, options); err != nil {
		return nil, err
	}
	c.Session.Saved = c.Session.Fingerprint()
	return wrote(path, "session")
}

// readyModel puts a large session's saved fit together, so that the first answer is as quick as the rest.
// Whatever is missing or wrong is left for that answer to compute or report.
func readyModel(ctx context.Context, s *session.Session) {
	chain, err := s.Clone().Current(work.Observe(ctx, work.Observer{}), pipeline.Tagger)
	if err != nil || len(chain.Data.Images) < pipeline.LargeTable || chain.Objects[pipeline.Graph].ID != 0 {
		return
	}
	_ = cache.Recall(ctx, func(ctx context.Context) error { _, err := chain.Model(ctx); return err })
}

func open(ctx context.Context, c *Call) (*result.Output, error) {
	path := c.Args[0]
	file, err := archive.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	if c.Session.Unsaved() && !c.Settings.Bool("discard") &&
		!c.Host.Confirm("This session has work that is not saved. Discard it?") {
		return nil, errors.New("this session has work that is not saved; save it first, or add discard=true")
	}
	*c.Session = *file.Session
	code := file.Session.Code
	runCode := len(code) > 0 && c.consentsTo(code)
	if runCode {
		if err := c.Host.Replay(ctx, code); err != nil {
			return nil, fmt.Errorf("%w; go=skip opens the file without its Go", err)
		}
		c.Session.Code = code
	} else if len(code) > 0 {
		c.Session.Declined = code
		work.Note(ctx, "the Go in %s was not run, so its methods are missing; if you trust it, open it with go=run",
			path)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	file.Restore(ctx, c.Session, c.Host.Store(), runCode)
	readyModel(ctx, c.Session)
	r, err := list(ctx, c)
	if n := len(c.Session.Results); n > 0 {
		r.Tables[0].Caption = fmt.Sprintf("Results: %d. results lists them.", n)
	}
	return r, err
}

func (c *Call) consentsTo(code []session.Snippet) bool {
	if choice := c.Settings.Text("go"); choice != "ask" {
		return choice == "run"
	}
	var shown strings.Builder
	for _, source := range code {
		shown.WriteString(strings.TrimSpace(source.Text) + "\n\n")
	}
	// Control characters could hide some of the code from the person who is asked to trust it.
	return c.Host.Confirm(strings.Map(visible, shown.String()) +
		"The file holds this Go, which can do anything that you can. Run it?")
}

func visible(r rune) rune {
	if r == '\n' || r == '\t' || unicode.IsPrint(r) {
		return r
	}
	return unicode.ReplacementChar
}
