package shell

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/chzyer/readline"
)

// deleteKey, a noncharacter, stands for Delete. Readline would take that for Ctrl-D, which quits on an empty line.
const deleteKey = '\ufdd0'

// readlineKeys turns the keys that readline mistakes, as tmux, xterm, rxvt and the Linux console send them,
// into those that it knows.
var readlineKeys = strings.NewReplacer(
	"\x1b[1~", "\x1b[H", "\x1b[7~", "\x1b[H", // Home
	"\x1b[4~", "\x1b[F", "\x1b[8~", "\x1b[F", // End
	"\x1b[1;5D", "\x1bb", "\x1b[1;3D", "\x1bb", "\x1bOd", "\x1bb", // Ctrl-Left, Alt-Left
	"\x1b[1;5C", "\x1bf", "\x1b[1;3C", "\x1bf", "\x1bOc", "\x1bf", // Ctrl-Right, Alt-Right
	"\x1b[3;5~", "\x1bd", // Ctrl-Delete
	"\x1b[3~", string(deleteKey),
	"\x00", "", // Ctrl-Space, which readline takes for the end of input
)

var unfinishedKey = regexp.MustCompile(`\x1b(O|\[[0-9;]*)?$`)

// A keyboard is a terminal's input, as readline should get it.
type keyboard struct {
	from  io.Reader
	typed []byte // not yet translated
	ready bytes.Buffer
}

// unread puts back keys that came mixed with the terminal's answer to a question.
func (k *keyboard) unread(keys []byte) { k.typed = append(k.typed, keys...) }

func (k *keyboard) Read(into []byte) (int, error) {
	for k.translate(); k.ready.Len() == 0; k.translate() {
		n, err := k.from.Read(into)
		if n == 0 {
			return 0, err
		}
		k.unread(into[:n])
	}
	return k.ready.Read(into)
}

// translate holds back the start of a key whose end has yet to arrive.
func (k *keyboard) translate() {
	whole := len(k.typed) - len(unfinishedKey.Find(k.typed))
	k.ready.WriteString(readlineKeys.Replace(string(k.typed[:whole])))
	k.typed = k.typed[whole:]
}

var goStatement = regexp.MustCompile(`(?m)(^|[;{=])\s*go[\s{]`)

// filter sees each key before readline does. A tab becomes a space where it indents or stands in Go,
// since a pasted one would otherwise complete. Delete becomes a key that does nothing, and OnChange acts on it.
func (c *completer) filter(r rune) (rune, bool) {
	line := string(c.line)
	c.deleting = r == deleteKey
	switch {
	case c.deleting:
		return readline.CharBell, true
	case r == '\t' && (strings.TrimSpace(line) == "" || goStatement.MatchString(c.pending+line)):
		return ' ', true
	}
	return r, true
}

// OnChange implements readline.Listener.
func (c *completer) OnChange(line []rune, cursor int, key rune) ([]rune, int, bool) {
	c.line = slices.Clone(line[:cursor])
	if key == readline.CharBell && c.deleting && cursor < len(line) {
		return slices.Delete(line, cursor, cursor+1), cursor, true
	}
	return nil, 0, false
}
