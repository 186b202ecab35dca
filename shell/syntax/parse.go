// Package syntax parses the shell's language into statements. It knows no commands but for, if and go.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Statement is a command, a block, some Go, or a comment that stands alone.
type Statement struct {
	Line   int    // from 1
	Source string // as it was written
	Name   string // from "NAME = …"
	Words  []Word // the verb and what follows; empty for a comment

	Body    []Statement // of for and if
	Code    string      // of go, starting on Line
	Comment string
}

// An Error is a fault in the text of a script.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// ErrUnfinished is the cause of an Error that more lines could mend.
var ErrUnfinished = errors.New("a { is never closed")

// maxDepth bounds nested blocks.
const maxDepth = 100

// Parse reads a script whose first line has the given number.
func Parse(text string, firstLine int) ([]Statement, error) {
	p := &parser{text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), line: firstLine}
	return p.statements(0)
}

type parser struct {
	text     string
	at, line int
}

const end = -1

func (p *parser) peek() rune {
	if p.at == len(p.text) {
		return end
	}
	r, _ := utf8.DecodeRuneInString(p.text[p.at:])
	return r
}

// take consumes and returns the next n bytes.
func (p *parser) take(n int) string {
	taken := p.text[p.at : p.at+n]
	p.at, p.line = p.at+n, p.line+strings.Count(taken, "\n")
	return taken
}

func (p *parser) restOfLine() string {
	rest, _, _ := strings.Cut(p.text[p.at:], "\n")
	return rest
}

func (p *parser) skipSpaces() {
	rest := p.text[p.at:]
	p.at += len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && unicode.IsSpace(r) }))
}

func (p *parser) fail(format string, args ...any) error {
	return &Error{p.line, fmt.Errorf(format, args...)}
}

func (p *parser) statements(depth int) ([]Statement, error) {
	list, opened, lineIsEmpty := []Statement{}, p.line, depth == 0
	for {
		switch p.skipSpaces(); p.peek() {
		case end:
			if depth > 0 {
				return nil, &Error{opened, ErrUnfinished}
			}
			return list, nil
		case '}':
			if p.take(1); depth == 0 {
				return nil, p.fail("a } closes nothing")
			}
			return list, nil
		case '\n', ';':
			lineIsEmpty = p.take(1) == "\n"
		case '#':
			if text := p.take(len(p.restOfLine())); lineIsEmpty && !strings.HasPrefix(text, "#!") {
				list = append(list, Statement{Line: p.line, Source: text, Comment: strings.TrimPrefix(text[1:], " ")})
			}
		default:
			s, err := p.statement(depth)
			if err != nil {
				return nil, err
			}
			list, lineIsEmpty = append(list, s), false
		}
	}
}

func (p *parser) statement(depth int) (s Statement, err error) {
	start := p.at
	s.Line = p.line
	defer func() { s.Source = strings.TrimSpace(p.text[start:p.at]) }()
	for p.skipSpaces(); !strings.ContainsRune("\n;#{}", p.peek()) && p.peek() != end; p.skipSpaces() {
		word, err := p.word()
		if err != nil {
			return s, err
		}
		if s.Words = append(s.Words, word); word.Unquoted() != "go" {
			continue
		}
		if name, words := splitName(joinEquals(slices.Clone(s.Words))); len(words) == 1 && words[0].Unquoted() == "go" {
			s.Name, s.Words = name, words
			s.Code, err = p.goCode()
			return s, err
		}
	}
	isBlock := len(s.Words) > 0 && (s.Words[0].Unquoted() == "for" || s.Words[0].Unquoted() == "if")
	switch opens := p.peek() == '{'; {
	case isBlock && !opens:
		return s, p.fail("%s needs its commands in { }, with the { on the same line", s.Words[0].Unquoted())
	case opens && !isBlock:
		return s, p.fail("only for, if and go take { }; quote a { that is part of a name")
	case opens && depth == maxDepth:
		return s, p.fail("blocks are nested more than %d deep", maxDepth)
	case opens:
		p.take(1)
		s.Body, err = p.statements(depth + 1)
		return s, err
	}
	if s.Name, s.Words = splitName(joinEquals(s.Words)); len(s.Words) == 0 {
		return s, p.fail("%s = needs a command after it", s.Name)
	}
	return s, nil
}

// word reads up to a space, ; or brace. Quotes protect anything, and brackets protect spaces.
func (p *parser) word() (word Word, err error) {
	start, brackets := p.at, 0
	flush := func() {
		if p.at > start {
			word = append(word, segment{text: p.text[start:p.at]})
		}
	}
	for {
		r := p.peek()
		switch {
		case brackets > 0 && (r == end || r == '\n' || r == ';'):
			return nil, p.fail("a [ is never closed")
		case r == end || brackets == 0 && (unicode.IsSpace(r) || strings.ContainsRune(";{}", r)):
			flush()
			return word, nil
		case r == '"' || r == '\'':
			flush()
			quoted, _, closed := strings.Cut(p.restOfLine()[1:], string(r))
			if !closed {
				return nil, p.fail("a %c is never closed", r)
			}
			p.take(len(quoted) + 2)
			word, start = append(word, segment{quoted, byte(r)}), p.at
			continue
		case r == '$' && strings.HasPrefix(variablePattern.FindString(p.restOfLine()), "${") &&
			strings.HasPrefix(p.text[p.at:], "${"):
			p.take(strings.IndexByte(p.restOfLine(), '}'))
		case r == '[':
			brackets++
		case r == ']':
			brackets = max(brackets-1, 0)
		}
		_, size := utf8.DecodeRuneInString(p.text[p.at:])
		p.take(size)
	}
}

// joinEquals reads "k = 5" and "k =5" as k=5, and "k=5, 10" as k=5,10.
func joinEquals(words []Word) (joined []Word) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && keyPattern.FindString(word.Unquoted()+"=") == word.Unquoted()+"=" {
			if next := words[i+1]; next[0].quote == 0 && strings.HasPrefix(next[0].text, "=") &&
				!strings.HasPrefix(next[0].text, "==") {
				word, i = append(Word{{text: word.Unquoted() + next[0].text}}, next[1:]...), i+1
				if next.Unquoted() == "=" && i+1 < len(words) && len(joined) > 0 {
					word, i = append(word, words[i+1]...), i+1
				}
			}
		}
		for _, _, isSetting := word.Cut(); isSetting && i+1 < len(words) && word[len(word)-1].quote == 0 &&
			strings.HasSuffix(word[len(word)-1].text, ","); i++ {
			word = append(word, words[i+1]...)
		}
		joined = append(joined, word)
	}
	return joined
}

// splitName takes "NAME=" off the front of a statement.
func splitName(words []Word) (string, []Word) {
	name, verb, ok := words[0].Cut()
	switch {
	case !ok:
		return "", words
	case len(verb) == 0:
		return name, words[1:]
	}
	return name, append([]Word{verb}, words[1:]...)
}
