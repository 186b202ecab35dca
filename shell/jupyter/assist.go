package jupyter

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"egsh/commands"
	"egsh/shell"
	"egsh/shell/syntax"
)

// atCursor returns the cursor, kept within the code, and its line on either side of it.
func atCursor(c content) (cursor int, before, after string) {
	code := []rune(c.Code)
	cursor = min(max(c.Cursor, 0), len(code))
	before = string(code[:cursor])
	after, _, _ = strings.Cut(string(code[cursor:]), "\n")
	return cursor, before[strings.LastIndexByte(before, '\n')+1:], after
}

func complete(sh *shell.Shell, c content) object {
	cursor, line, _ := atCursor(c)
	word, endings := sh.Complete(line)
	matches := []string{}
	for _, ending := range endings {
		matches = append(matches, word+strings.TrimSuffix(ending, " "))
	}
	return object{
		"matches": matches, "cursor_start": cursor - utf8.RuneCountInString(word), "cursor_end": cursor,
		"metadata": object{},
	}
}

var restOfWord = regexp.MustCompile(`^[^\s;{}]*`)

// inspect gives the help of the word at the cursor, or else of the nearest one before it in the command.
func inspect(ctx context.Context, sh *shell.Shell, c content) object {
	_, before, after := atCursor(c)
	words := strings.Fields(before[strings.LastIndexAny(before, ";{}")+1:] + restOfWord.FindString(after))
	help, _ := commands.Builtins.Find("help")
	for i := len(words) - 1; i >= 0; i-- {
		r, err := help.Execute(ctx, &commands.Call{Session: sh.Session.Clone(), Host: sh, Args: words[i : i+1]})
		if err != nil {
			continue
		}
		if data, err := bundle(ctx, r); err == nil {
			return object{"found": true, "data": data, "metadata": object{}}
		}
	}
	return object{"found": false, "data": object{}, "metadata": object{}}
}

func isComplete(code string) object {
	switch _, err := syntax.Parse(code, 1); {
	case err == nil:
		return object{"status": "complete"}
	case errors.Is(err, syntax.ErrUnfinished):
		return object{"status": "incomplete", "indent": "  "}
	}
	return object{"status": "invalid"}
}
