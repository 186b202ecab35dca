package tokenizer

import (
	"cmp"
	"container/heap"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// wordEnd marks the last symbol of a word in CLIP's vocabulary.
const wordEnd = "</w>"

// bytePair is CLIP's scheme: a word starts as its bytes, and neighbours merge in the order that was learned.
type bytePair struct {
	inner, last [256]int32 // the id of each byte within a word, and at its end
	merges      map[[2]int32]merge
}

type merge struct{ rank, id int32 }

func newBytePair(vocabulary map[string]int32, merges []mergeEntry, unknown int32) (*bytePair, error) {
	b := &bytePair{merges: make(map[[2]int32]merge, len(merges))}
	idOf := func(symbol string) int32 {
		if id, ok := vocabulary[symbol]; ok {
			return id
		}
		return unknown
	}
	for value, letter := range byteLetters() {
		b.inner[value], b.last[value] = idOf(string(letter)), idOf(string(letter)+wordEnd)
	}
	for rank, pair := range merges {
		left, hasLeft := vocabulary[pair[0]]
		right, hasRight := vocabulary[pair[1]]
		id, hasBoth := vocabulary[pair[0]+pair[1]]
		if !hasLeft || !hasRight || !hasBoth {
			return nil, fmt.Errorf("it merges %q with %q, which its vocabulary does not provide for", pair[0], pair[1])
		}
		b.merges[[2]int32{left, right}] = merge{int32(rank), id}
	}
	return b, nil
}

// byteLetters returns the character that stands for each byte in a vocabulary:
// itself if it is visible in Latin-1, and otherwise the next one after Latin-1.
func byteLetters() (letters [256]rune) {
	spare := rune(len(letters))
	for value := range rune(len(letters)) {
		if letters[value] = value; value == ' ' || !unicode.IsPrint(value) {
			letters[value] = spare
			spare++
		}
	}
	return letters
}

func (*bytePair) normalise(text string) string {
	return lowerCase(normalForm(norm.NFC, text))
}

// clipWord matches a marker, a contraction, a run of letters, one digit, or a run of anything else but spaces.
var clipWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:<\|(startoftext|endoftext)\|>|'(?:s|t|re|ve|m|ll|d)|\pL+|\pN|[^ \pL\pN]+)`)
})

func (*bytePair) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsSeq(text) {
			for field != "" {
				match := clipWord().FindStringSubmatch(field)
				words := match[:1]
				if marker := match[1]; marker != "" { // It is spelt like a token, but was not taken as one.
					words = []string{"<|", marker, "|>"}
				}
				for _, word := range words {
					if !yield(word) {
						return
					}
				}
				field = field[len(match[0]):]
			}
		}
	}
}

// A symbol is a link in the list of a word's parts. It keeps the place of its first byte.
type symbol struct {
	id             int32 // or absorbed
	previous, next int
}

const absorbed = -1

// appendIDs applies the best-ranked merge, leftmost first, until none is left. A queue keeps a long word quick.
func (b *bytePair) appendIDs(ids []int32, word string) []int32 {
	symbols := make([]symbol, len(word))
	for i := range symbols {
		symbols[i] = symbol{b.inner[word[i]], i - 1, i + 1}
	}
	symbols[len(word)-1].id = b.last[word[len(word)-1]]
	mergeAt := func(i int) (merge, bool) {
		if i < 0 || symbols[i].next == len(symbols) {
			return merge{}, false
		}
		m, ok := b.merges[[2]int32{symbols[i].id, symbols[symbols[i].next].id}]
		return m, ok
	}
	var queue mergeQueue
	offer := func(i int) {
		if m, ok := mergeAt(i); ok {
			heap.Push(&queue, candidate{m, i})
		}
	}
	for i := range symbols {
		offer(i)
	}
	for queue.Len() > 0 {
		best := heap.Pop(&queue).(candidate)
		if current, ok := mergeAt(best.at); !ok || current != best.merge {
			continue // An earlier merge took one of the two.
		}
		left := &symbols[best.at]
		right := &symbols[left.next]
		left.id, left.next, right.id = best.id, right.next, absorbed
		if left.next < len(symbols) {
			symbols[left.next].previous = best.at
		}
		offer(left.previous)
		offer(best.at)
	}
	for i := 0; i < len(symbols); i = symbols[i].next {
		ids = append(ids, symbols[i].id)
	}
	return ids
}

type candidate struct {
	merge
	at int
}

type mergeQueue []candidate

func (q mergeQueue) Len() int      { return len(q) }
func (q mergeQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *mergeQueue) Push(x any)   { *q = append(*q, x.(candidate)) }

func (q mergeQueue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].rank, q[j].rank), cmp.Compare(q[i].at, q[j].at)) < 0
}

func (q *mergeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
