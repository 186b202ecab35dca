package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/shell/syntax"
)

// A located error knows the script and line that it came from.
type located struct {
	file string
	line int
	err  error
}

func (l *located) Error() string { return fmt.Sprintf("%s:%d: %v", l.file, l.line, l.err) }

func (l *located) Unwrap() error { return l.err }

var errInterrupted = errors.New("interrupted")

// locate adds a place to an error that has none. Lines typed at a prompt have no file, and need no place.
func locate(err error, file string, line int) error {
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		line = fault.Line
	}
	if _, has := errors.AsType[*located](err); has || err == nil || file == "" {
		return err
	}
	return &located{file, line, err}
}

// run executes statements until one fails.
func (sh *Shell) run(ctx context.Context, statements []syntax.Statement, file string) error {
	ctx, endTurn, err := sh.takeTurn(ctx)
	defer endTurn()
	if err != nil {
		return err
	}
	for i, s := range statements {
		if sh.quitting {
			return nil
		}
		err := ctx.Err()
		switch {
		case err != nil:
		case len(s.Words) == 0:
			if i > 0 && statements[i-1].Line+1 < s.Line {
				sh.Transcript = append(sh.Transcript, Entry{}) // A gap ends a paragraph.
			}
			sh.Transcript = append(sh.Transcript, Entry{Comment: s.Comment})
		case s.Body != nil:
			err = sh.runBlock(ctx, s, file)
		default:
			if err = sh.runCommand(ctx, s, file); err == nil && sh.reviewBegun {
				err = sh.afterReview(ctx)
			}
		}
		if errors.Is(err, context.Canceled) {
			err = errInterrupted
		}
		if err != nil {
			return locate(err, file, s.Line)
		}
	}
	return nil
}

func (sh *Shell) runBlock(ctx context.Context, s syntax.Statement, file string) error {
	words := make([]string, len(s.Words))
	for i, word := range s.Words {
		var err error
		if words[i], err = word.Expand(sh.variables); err != nil {
			return err
		}
	}
	if words[0] == "if" {
		holds, err := condition(words[1:])
		if err != nil || !holds {
			return err
		}
		return sh.run(ctx, s.Body, file)
	}
	if len(words) < 3 || words[2] != "in" {
		return errors.New("a loop is written for NAME in VALUE… { COMMANDS }")
	}
	name := words[1]
	outer, wasSet := sh.variables[name]
	defer func() {
		if sh.variables[name] = outer; !wasSet {
			delete(sh.variables, name)
		}
	}()
	for _, value := range words[3:] {
		sh.variables[name] = value
		if err := sh.run(ctx, s.Body, file); err != nil {
			return err
		}
	}
	return nil
}

func condition(words []string) (bool, error) {
	switch {
	case len(words) == 2 && words[0] == "present":
		return loader.Present(words[1])
	case len(words) == 3 && (words[1] == "==" || words[1] == "!="):
		return (words[0] == words[2]) == (words[1] == "=="), nil
	}
	return false, errors.New("a condition is present NAME, A == B or A != B")
}

// call expands a statement's words into a verb and a call.
func (sh *Shell) call(s syntax.Statement) (verb string, c *commands.Call, err error) {
	c = &commands.Call{Session: sh.Session, Host: sh, Name: s.Name}
	if verb, err = s.Words[0].Expand(sh.variables); err != nil {
		return "", nil, err
	}
	for _, word := range s.Words[1:] {
		key, value, isSetting := word.Cut()
		text, err := value.Expand(sh.variables)
		if err != nil {
			return "", nil, err
		}
		if isSetting {
			c.Options, c.Words = append(c.Options, commands.Option{Key: key, Value: text}),
				append(c.Words, key+"="+text)
		} else {
			c.Args, c.Words = append(c.Args, text), append(c.Words, text)
		}
	}
	return verb, c, nil
}

func (sh *Shell) runCommand(ctx context.Context, s syntax.Statement, file string) error {
	verb, c, err := sh.call(s)
	if err != nil {
		return err
	}
	command, err := commands.Find(&sh.commands, verb)
	if err != nil {
		if s.Name != "" && len(s.Words) == 1 {
			err = fmt.Errorf("%w; set %s=%s changes a setting, and let %[2]s=%[3]s a variable", err, s.Name, verb)
		}
		return err
	}
	var notes noteList
	start := time.Now()
	ctx, c.Code = sh.engineContext(ctx, &notes), session.Snippet{File: file, Line: s.Line, Text: s.Code}
	withPrinted := sh.scripts.Begin(ctx)
	ended := sh.record(command.Name, s, c)
	stopClock := sh.startClock(command.Name)
	r, err := command.Execute(ctx, c)
	stopClock()
	err = sh.blameDeclined(err)
	ended(err)
	if r = withPrinted(r); r == nil && err != nil {
		return err
	}
	if r == nil {
		r = &result.Output{}
	}
	entry := Entry{Verb: command.Name, Source: s.Source, Result: r, Notes: notes.texts, Took: time.Since(start)}
	if strings.Contains(s.Source, "$") && s.Code == "" {
		entry.Source = spell(verb, c)
	}
	sh.Transcript = append(sh.Transcript, entry)
	return errors.Join(err, sh.frontend.Show(entry))
}

// startClock leaves out the commands whose Go may be writing to standard error, or that run others.
func (sh *Shell) startClock(verb string) (stop func()) {
	console, isConsole := sh.frontend.(*Console)
	if !isConsole || verb == "run" || verb == "go" || len(sh.Session.Code) > 0 {
		return func() {}
	}
	console.Begin(verb)
	return console.EndProgress
}

// spell writes a call with its variables replaced, so that it means the same anywhere.
func spell(verb string, c *commands.Call) string {
	words := []string{verb}
	if c.Name != "" {
		words = []string{c.Name, "=", verb}
	}
	for _, arg := range c.Args {
		words = append(words, setting.Quote(arg))
	}
	for _, o := range c.Options {
		words = append(words, o.Key+"="+setting.Quote(o.Value))
	}
	return strings.Join(words, " ")
}
