package tokenizer

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// wordPiece is BERT's scheme: each word is cut greedily into the longest pieces that the vocabulary has.
type wordPiece struct {
	vocabulary  map[string]int32
	unknown     int32
	prefix      string // marks a piece that continues a word
	longestWord int    // in characters; a longer one is unknown

	clean, spaceIdeographs, stripAccents, lowerCase bool
}

func (w *wordPiece) normalise(text string) string {
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case w.clean && isControl(r):
		case w.spaceIdeographs && unicode.Is(ideographs, r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	text = spaced.String()
	if w.stripAccents {
		text = strings.Map(dropAccent, normalForm(norm.NFD, text))
	}
	if w.lowerCase {
		text = lowerCase(text)
	}
	return text
}

func dropAccent(r rune) rune {
	if isAccent(r) {
		return -1
	}
	return r
}

// words yields what lies between spaces, with each punctuation mark apart.
func (*wordPiece) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsSeq(text) {
			for field != "" {
				end := strings.IndexFunc(field, isPunctuation)
				switch end {
				case -1:
					end = len(field)
				case 0:
					_, end = utf8.DecodeRuneInString(field)
				}
				if !yield(field[:end]) {
					return
				}
				field = field[end:]
			}
		}
	}
}

// appendIDs adds a word's pieces, or the unknown token alone if any part of the word has none.
func (w *wordPiece) appendIDs(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > w.longestWord {
		return append(ids, w.unknown)
	}
	before := len(ids)
	for prefix := ""; word != ""; prefix = w.prefix {
		id, length := w.longestPiece(prefix, word)
		if length == 0 {
			return append(ids[:before], w.unknown)
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}

func (w *wordPiece) longestPiece(prefix, word string) (id int32, length int) {
	candidate := prefix + word
	for length = len(word); length > 0; length-- {
		if id, ok := w.vocabulary[candidate[:len(prefix)+length]]; ok {
			return id, length
		}
	}
	return 0, 0
}
