package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/chzyer/readline"

	"egsh/commands"
	"egsh/shell/render"
	"egsh/shell/syntax"
)

const (
	firstPrompt = "egsh> "
	morePrompt  = "  ... "
)

// historyFile makes the file itself, because readline would make it readable by all.
func historyFile() string {
	path := filepath.Join(commands.StateDir(), "history")
	if os.MkdirAll(commands.StateDir(), 0o700) != nil {
		return ""
	}
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return ""
	}
	file.Close()
	return path
}

// Prompt reads and runs lines until quit or the end of input. Ctrl-C stops the command, not the shell.
func (sh *Shell) Prompt(console *Console) error {
	completer := &completer{shell: sh}
	editor, err := readline.NewEx(&readline.Config{
		HistoryFile: historyFile(), HistoryLimit: 5000, HistorySearchFold: true, AutoComplete: completer,
		InterruptPrompt: "^C", EOFPrompt: "quit", FuncFilterInputRune: completer.filter, Listener: completer,
		Stdin: readline.NewCancelableStdin(&console.keys),
	})
	if err != nil {
		return err
	}
	defer editor.Close()
	if past, err := os.ReadFile(editor.Config.HistoryFile); err == nil && len(past) > 0 {
		sh.history = strings.Split(strings.TrimSpace(string(past)), "\n")
	}
	sh.confirm = func(question string) bool {
		console.EndProgress()
		fmt.Fprintln(os.Stderr, render.Printable(question))
		editor.SetPrompt("[y/N] ")
		editor.HistoryDisable()
		defer editor.HistoryEnable()
		answer, _ := editor.Readline()
		answer = strings.ToLower(strings.TrimSpace(answer))
		return answer == "y" || answer == "yes"
	}
	// A Ctrl-C that lands just after its command has ended must not end the shell.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	console.Note("egsh " + sh.version + ". Try load demo; fit kcca; annotate 42, or help.")
	sh.prompting, sh.conversing = true, true
	defer sh.startJournal(console)()
	defer sh.Close()
	for !sh.quitting {
		statements, err := sh.readStatements(editor, completer)
		if errors.Is(err, io.EOF) {
			sh.quitting = isTerminal(os.Stdin) // Otherwise the connection dropped, and the journal stays.
			return nil
		}
		if err == nil {
			ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
			err = sh.run(ctx, statements, "")
			stop()
		}
		if err != nil {
			console.Fail(err)
		}
	}
	return nil
}

// readStatements reads a line, and more for as long as a block is open. Ctrl-C drops what has been typed.
func (sh *Shell) readStatements(editor *readline.Instance, completer *completer) ([]syntax.Statement, error) {
	editor.SetPrompt(firstPrompt)
	for completer.pending = ""; ; editor.SetPrompt(morePrompt) {
		line, err := editor.Readline()
		if errors.Is(err, readline.ErrInterrupt) {
			return nil, nil
		}
		if err != nil {
			return nil, io.EOF
		}
		if completer.pending += line + "\n"; strings.TrimSpace(line) != "" {
			sh.history = append(sh.history, line)
		}
		if statements, err := syntax.Parse(completer.pending, 1); !errors.Is(err, syntax.ErrUnfinished) {
			return statements, err
		}
	}
}
