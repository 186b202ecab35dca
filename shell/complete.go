package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"egsh/commands"
	"egsh/engine/method/setting"
	"egsh/shell/render"
	"egsh/shell/syntax"
)

// lastWord matches the word being typed, which may be inside quotes that are still open.
var lastWord = regexp.MustCompile(`(?:[^\s;{}"']|"[^"]*"|'[^']*')*(?:"[^"]*|'[^']*)?$`)

// Complete returns the word being typed at the end of a line, and what can be typed on to finish it.
func (sh *Shell) Complete(line string) (word string, endings []string) {
	sh.briefly(func() { word, endings = sh.complete(line) })
	return word, endings
}

func (sh *Shell) complete(line string) (word string, endings []string) {
	word = lastWord.FindString(line)
	head := line[:len(line)-len(word)]
	head = head[strings.LastIndexAny(head, ";{}")+1:]
	typed, candidates := unquote(word), []string(nil)
	// A stand-in for the word lets the parser say whether it is the verb.
	statements, err := syntax.Parse(head+"?", 1)
	if err != nil || len(statements) != 1 || len(statements[0].Words) == 0 {
		return word, nil
	}
	if s := statements[0]; len(s.Words) == 1 && s.Code == "" {
		candidates = sh.commands.Names()
	} else if verb, c, err := sh.call(s); err == nil && len(c.Args) > 0 {
		if command, err := commands.Find(&sh.commands, verb); err == nil {
			c.Args = c.Args[:len(c.Args)-1]
			typed, candidates = argumentCandidates(command, c, typed)
		}
	}
	slices.Sort(candidates)
	for _, candidate := range slices.Compact(candidates) {
		if ending, ok := strings.CutPrefix(candidate, typed); ok && render.Printable(candidate) == candidate {
			endings = append(endings, finish(word, ending, candidate))
		}
	}
	return word, endings
}

func unquote(word string) string { return strings.NewReplacer(`"`, "", "'", "").Replace(word) }

// finish quotes an ending if it needs it, and adds a space unless more is bound to follow.
func finish(word, ending, candidate string) string {
	open := ""
	for _, quote := range []string{`"`, "'"} {
		if strings.Count(word, quote)%2 == 1 {
			open = quote
		}
	}
	if open == "" && strings.ContainsAny(ending, " \t;#{}[]'\"$") {
		ending = setting.Quote(ending)
	}
	if strings.HasSuffix(candidate, "/") || strings.HasSuffix(candidate, "=") {
		return ending
	}
	return ending + open + " "
}

// argumentCandidates returns the part of what was typed that is being completed, and what it could become.
func argumentCandidates(command commands.Command, c *commands.Call, typed string) (string, []string) {
	specs := command.Settings
	if command.More != nil {
		specs = slices.Concat(specs, command.More(c))
	}
	if key, value, isSetting := strings.Cut(typed, "="); isSetting {
		spec, _ := specs.Find(key)
		if spec.Type == setting.PathType {
			return value, paths(value)
		}
		value = value[strings.LastIndexAny(value, ",[")+1:]
		if spec.Type == setting.TextType {
			return value, c.Session.Names()
		}
		return value, slices.Clone(spec.Choices)
	}
	var candidates []string
	if len(c.Args) < command.MaxArgs {
		if command.Takes != nil {
			candidates = slices.Clone(command.Takes(c))
		}
		if command.TakesPaths {
			candidates = append(candidates, paths(typed)...)
		}
	}
	for _, spec := range specs {
		// Qualified names would triple the list, so they wait for their dot.
		if len(c.Args) >= command.MinArgs && !c.Given(spec.Name) &&
			strings.Contains(spec.Name, ".") == strings.Contains(typed, ".") {
			candidates = append(candidates, spec.Name+"=")
		}
	}
	return typed, candidates
}

func paths(typed string) (candidates []string) {
	dir, base := filepath.Split(typed)
	folder := dir + "."
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir, "~/") {
		folder = home + folder[1:]
	}
	entries, _ := os.ReadDir(folder) // What cannot be read has nothing to offer.
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, base) || strings.HasPrefix(name, ".") && base == "" {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.IsDir() {
			name += "/"
		}
		candidates = append(candidates, dir+name)
	}
	return candidates
}

// completer joins Complete to readline.
type completer struct {
	shell    *Shell
	pending  string // the earlier lines of an open block
	line     []rune // up to the cursor
	deleting bool   // the last key was Delete
}

func (c *completer) Do(line []rune, cursor int) ([][]rune, int) {
	word, endings := c.shell.Complete(string(line[:cursor]))
	suffixes := make([][]rune, len(endings))
	for i, ending := range endings {
		suffixes[i] = []rune(ending)
	}
	return suffixes, len([]rune(word))
}
