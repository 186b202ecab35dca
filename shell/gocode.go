package shell

import (
	"context"
	"errors"
	"fmt"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/shell/goeval"
	"egsh/shell/syntax"
)

// RunGo implements commands.Host.
func (sh *Shell) RunGo(ctx context.Context, source session.Snippet) (*result.Output, error) {
	err := sh.scripts.Run(ctx, source)
	// A fault within another command, or in a script that is over, is only a part of this error's text.
	fault, ok := errors.AsType[*goeval.Fault](err)
	if ok && errors.Unwrap(err) == fault.Err && fault.File != "" { //nolint:errorlint // Only the outermost counts.
		err = &located{fault.File, fault.Line, fault.Err}
	}
	return sh.scripts.Tables(), err
}

// RunGoFile implements commands.Host.
func (sh *Shell) RunGoFile(ctx context.Context, path string) (*result.Output, error) {
	text, err := readScript(path)
	if err != nil {
		return nil, err
	}
	return sh.RunGo(ctx, session.Snippet{File: path, Line: 1, Text: text})
}

// Replay implements commands.Host.
func (sh *Shell) Replay(ctx context.Context, code []session.Snippet) error {
	return sh.scripts.Replay(ctx, code)
}

// blameDeclined points out that a missing method or setting may be in Go that was not run.
func (sh *Shell) blameDeclined(err error) error {
	if _, unknown := errors.AsType[setting.UnknownError](err); unknown && len(sh.Session.Declined) > 0 {
		return fmt.Errorf("%w (if it comes from the opened file's Go, open that with go=run)", err)
	}
	return err
}

// captured is a frontend that keeps results to itself.
type captured struct {
	Frontend
	results []*result.Output
}

func (c *captured) Show(e Entry) error {
	c.results = append(c.results, e.Result)
	return nil
}

// Capture implements egsh.Host.
func (sh *Shell) Capture(ctx context.Context, text string) ([]*result.Output, error) {
	statements, err := syntax.Parse(text, 1)
	if err != nil {
		return nil, errors.New(err.Error()) // Its line is not one of the script.
	}
	frontend, transcript := &captured{Frontend: sh.frontend}, sh.Transcript
	sh.frontend = frontend
	sh.depth++
	defer func() { sh.frontend, sh.Transcript, sh.depth = frontend.Frontend, transcript, sh.depth-1 }()
	err = sh.run(ctx, statements, "")
	return frontend.results, err
}
