package result

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Legible returns text as valid UTF-8. In a name that is not, each stray byte becomes \xNN and
// each backslash is doubled, so that no two such names come out the same.
func Legible(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for text = strings.ReplaceAll(text, `\`, `\\`); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02x`, text[0])
		} else {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// IsControl reports whether a character can drive a terminal, or reorder the text after it.
// The marks of direction, such as U+200F, can do neither, and belong in Arabic and Hebrew words.
func IsControl(r rune) bool {
	const firstEmbedding = '\u202a'
	return unicode.IsControl(r) || r >= firstEmbedding && unicode.Is(unicode.Bidi_Control, r)
}
