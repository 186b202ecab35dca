package syntax

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Word is a run of text, parts of which may have been quoted.
type Word []segment

type segment struct {
	text  string
	quote byte // 0, ' or "
}

// Unquoted returns the word's text if no part of it is quoted, and otherwise "".
func (w Word) Unquoted() string {
	if len(w) == 1 && w[0].quote == 0 {
		return w[0].text
	}
	return ""
}

var keyPattern = regexp.MustCompile(`^([\pL\pN_][\pL\pN_.]*)=`)

// Cut splits key=value. The key and its = must not be quoted.
func (w Word) Cut() (key string, value Word, ok bool) {
	if len(w) == 0 || w[0].quote != 0 {
		return "", w, false
	}
	match := keyPattern.FindStringSubmatch(w[0].text)
	if match == nil {
		return "", w, false
	}
	if rest := w[0].text[len(match[0]):]; rest != "" {
		value = Word{{text: rest}}
	}
	return match[1], append(value, w[1:]...), true
}

var variablePattern = regexp.MustCompile(`\$(?:[\pL_][\pL\pN_]*|\{[\pL\pN_]+\})`)

// Expand returns the word's text, with variables replaced outside single quotes and a leading ~/ made the home folder.
func (w Word) Expand(variables map[string]string) (text string, err error) {
	for i, part := range w {
		if home, homeless := os.UserHomeDir(); i == 0 && part.quote == 0 && homeless == nil &&
			strings.HasPrefix(part.text, "~/") {
			text, part.text = filepath.ToSlash(home), part.text[1:]
		}
		if part.quote == '\'' {
			text += part.text
			continue
		}
		text += variablePattern.ReplaceAllStringFunc(part.text, func(reference string) string {
			name := strings.Trim(reference, "${}")
			value, ok := variables[name]
			if !ok {
				err = fmt.Errorf("$%s has no value; give it one with let %[1]s=…, or use single quotes for a plain $",
					name)
			}
			return value
		})
	}
	return text, err
}
