package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"egsh/commands"
	"egsh/engine/method/setting"
	"egsh/shell/syntax"
)

const (
	maxScriptBytes = 16 << 20
	maxScriptDepth = 32
)

// RunText runs a whole script, none of it unless all of it parses. Errors are placed in file, if that is not empty.
func (sh *Shell) RunText(ctx context.Context, text, file string) error {
	statements, err := syntax.Parse(text, 1)
	if err != nil {
		return locate(err, file, 1)
	}
	if sh.depth == 0 {
		for _, s := range statements {
			sh.history = append(sh.history, s.Source)
		}
	}
	return sh.run(ctx, statements, file)
}

// asText honours a byte-order mark, which is how Windows editors save UTF-16.
func asText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func readScript(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(asText(file), maxScriptBytes+1))
	if len(text) > maxScriptBytes {
		return "", fmt.Errorf("%s is over the %d MiB that a script may be", path, maxScriptBytes>>20)
	}
	return string(text), err
}

// RunFile implements commands.Host.
func (sh *Shell) RunFile(ctx context.Context, path string, variables []commands.Option) error {
	if sh.depth >= maxScriptDepth {
		return fmt.Errorf("scripts are running scripts %d deep; does %s run itself?", maxScriptDepth, path)
	}
	if commands.IsGoFile(path) {
		return sh.RunText(ctx, "run "+setting.Quote(path), "")
	}
	text, err := readScript(path)
	if err != nil {
		return err
	}
	sh.depth++
	defer func(outer map[string]bool) { sh.fixed, sh.depth = outer, sh.depth-1 }(sh.fixed)
	sh.Fix(variables)
	return sh.RunText(ctx, text, path)
}

// Fix sets variables so that the script's own let commands leave them alone.
func (sh *Shell) Fix(variables []commands.Option) {
	fixed := map[string]bool{}
	maps.Copy(fixed, sh.fixed)
	for _, v := range variables {
		sh.variables[v.Key], fixed[v.Key] = v.Value, true
	}
	sh.fixed = fixed
}

// RunPipe runs each statement as soon as it has arrived, so that another program can hold a conversation.
func (sh *Shell) RunPipe(ctx context.Context, in io.Reader) error {
	const file = "stdin"
	sh.conversing = true
	lines := bufio.NewScanner(asText(in))
	lines.Buffer(nil, maxScriptBytes)
	pending, first := "", 1
	var unfinished error
	for !sh.quitting && scan(ctx, lines) {
		pending += lines.Text() + "\n"
		statements, err := syntax.Parse(pending, first)
		if unfinished = nil; errors.Is(err, syntax.ErrUnfinished) {
			unfinished = err
			continue
		}
		if err != nil {
			return locate(err, file, first)
		}
		sh.history = append(sh.history, strings.TrimSpace(pending))
		if err := sh.run(ctx, statements, file); err != nil {
			return err
		}
		pending, first = "", first+strings.Count(pending, "\n")
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	return errors.Join(lines.Err(), locate(unfinished, file, first))
}

// scan waits for a line, or for Ctrl-C.
func scan(ctx context.Context, lines *bufio.Scanner) bool {
	scanned := make(chan bool, 1)
	go func() { scanned <- lines.Scan() }()
	select {
	case ok := <-scanned:
		return ok
	case <-ctx.Done():
		return false
	}
}
