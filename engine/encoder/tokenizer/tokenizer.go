// Package tokenizer turns text into the token ids that BERT and CLIP read.
//
// It gives the same ids as Hugging Face's tokenizers library, from the files that a checkpoint ships.
package tokenizer

import (
	"iter"
	"strings"
)

// A Tokenizer belongs to one checkpoint. It is safe for concurrent use.
type Tokenizer struct {
	scheme     scheme
	start, end int32
	// Added tokens stand for themselves wherever they are written: raw ones in the text as it is given,
	// and normalised ones in what the scheme makes of the rest.
	raw, normalised []addedToken
}

// A scheme is the part of a tokenizer that differs between families of models.
type scheme interface {
	normalise(text string) string
	words(normalised string) iter.Seq[string]
	appendIDs(ids []int32, word string) []int32
}

type addedToken struct {
	text string
	id   int32
}

// Encode returns the ids of a text, between the start token and the end token. If there would be more than limit
// in all, it drops the text's last ids and reports the cut. Bytes that are not UTF-8 count as U+FFFD.
func (t *Tokenizer) Encode(text string, limit int) (ids []int32, cut bool) {
	room := max(limit-1, 1) // for all but the end token
	ids = []int32{t.start}
	for word, id := range t.words(strings.ToValidUTF8(text, "\uFFFD")) {
		if id == ordinary {
			ids = t.scheme.appendIDs(ids, word)
		} else {
			ids = append(ids, id)
		}
		if len(ids) > room {
			return append(ids[:room], t.end), true
		}
	}
	return append(ids, t.end), false
}

// ordinary is the id given with text that is not an added token.
const ordinary = -1

// words yields a text's added tokens with their ids, and the normalised words between them.
func (t *Tokenizer) words(text string) iter.Seq2[string, int32] {
	return func(yield func(string, int32) bool) {
		eachWord := func(stretch string) bool {
			for word := range t.scheme.words(stretch) {
				if !yield(word, ordinary) {
					return false
				}
			}
			return true
		}
		split(text, t.raw, yield, func(stretch string) bool {
			return split(t.scheme.normalise(stretch), t.normalised, yield, eachWord)
		})
	}
}

// split passes each of the tokens in a text to found, and each stretch around them to between, until either
// returns false. Where several tokens start at one place, the first in the list wins.
func split(text string, tokens []addedToken, found func(string, int32) bool, between func(string) bool) bool {
	from := 0
	for at := 0; at < len(text); at++ {
		for _, token := range tokens {
			if strings.HasPrefix(text[at:], token.text) {
				if !between(text[from:at]) || !found(token.text, token.id) {
					return false
				}
				from = at + len(token.text)
				at = from - 1
				break
			}
		}
	}
	return between(text[from:])
}
