package format

import (
	"regexp"
	"strings"
)

const arffQuoted = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`

var (
	arffAttribute = regexp.MustCompile(`^(` + arffQuoted + `|[^\s{]+)\s*(.+)$`)
	arffToken     = regexp.MustCompile(arffQuoted + `|[^\s,]+`)
	arffEscape    = regexp.MustCompile(`\\(.)`)
	arffWeight    = regexp.MustCompile(`[,\s}]\s*(\{\s*([-+.\deE]+)\s*\})$`)
	arffKeyword   = regexp.MustCompile(`^@(\w+)\s*(.*)$`)
)

// indexUnquoted finds the first of a character that is outside quotes, or else the end.
func indexUnquoted(text string, wanted byte) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && c == wanted:
			return i
		case quote == 0 && (c == '\'' || c == '"') && (i == 0 || strings.IndexByte(" \t,{", text[i-1]) >= 0):
			quote = c
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		}
	}
	return len(text)
}

func withoutComment(text string) string { return strings.TrimSpace(text[:indexUnquoted(text, '%')]) }

// arffText returns what a token stands for. A backslash escapes only within quotes.
func arffText(token string) string {
	if inside := unquoted(token); inside != token {
		return arffEscape.ReplaceAllString(inside, "$1")
	}
	return token
}

// arffTokens splits at commas and white space, except within quotes.
func arffTokens(text string) []string {
	if !strings.ContainsAny(text, `'"`) {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
	}
	tokens := arffToken.FindAllString(text, -1)
	for i, token := range tokens {
		tokens[i] = arffText(token)
	}
	return tokens
}
