package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// The tokenizers library classifies characters by one old version of Unicode, and composes them by another.
// To it, a later character is like a letter with no accent.
var (
	classified = rangetable.Assigned("8.0.0")
	composed   = rangetable.Assigned("9.0.0")
)

// ideographs are the characters that BERT takes as words by themselves.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}

// isControl reports whether BERT drops a character.
func isControl(r rune) bool {
	if r == '\t' || r == '\n' || r == '\r' {
		return false
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(classified, r)
}

// isPunctuation also counts the symbols of ASCII, such as $ and +.
func isPunctuation(r rune) bool {
	if r == 0x166D || r == 0x111C9 { // Unicode has since moved these to other classes.
		return true
	}
	return unicode.IsPunct(r) && unicode.Is(classified, r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

func isAccent(r rune) bool {
	switch r { // Unicode has since moved these out of the class, or into it.
	case 0x1734:
		return true
	case 0x1885, 0x1886, 0xA9BD, 0x111C9:
		return false
	}
	return unicode.Is(unicode.Mn, r) && unicode.Is(classified, r)
}

// normalForm normalises the stretches between characters that are too new to be composed. Package norm adds a
// joiner after 30 accents in a row, which the library does not, so only the text's own joiners are kept.
func normalForm(form norm.Form, text string) string {
	const joiner = '\u034F'
	var normal strings.Builder
	from := 0
	writeUpTo := func(at int) { normal.WriteString(strings.ReplaceAll(form.String(text[from:at]), string(joiner), "")) }
	for at, r := range text {
		if r == joiner || !unicode.Is(composed, r) {
			writeUpTo(at)
			normal.WriteRune(r)
			from = at + utf8.RuneLen(r)
		}
	}
	writeUpTo(len(text))
	return normal.String()
}

// lowerCase maps each character by itself, so a final Σ becomes σ. Only İ becomes two.
func lowerCase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
}
