package meaning

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// An Alias is a word that may be another name for a commoner one.
type Alias struct {
	Word, Of int
	Cosine   float32 // of their meanings
	Shared   int     // images that have both
	Evidence float32
}

// Alike is the usual least evidence for an alias.
const Alike = 0.85

// Evidence is the cosine of two words' meanings, raised by these. Neither is enough by itself: sky shares its
// photos with clouds, and new is spelt like news.
const (
	sharingBonus  = 0.1  // for words that always go together
	spellingBonus = 0.15 // for a plural, or another way to part the same letters
)

// Aliases proposes which words are other names for which, grouped under the commonest word first.
// embeddings has a row of unit length for each word, and tags has the words of each image.
//
// Words are taken from the commonest down, and each joins the group for which the evidence is best, if that
// reaches least. Only a group's first word and that word's other spellings admit more, so that no chain of
// small steps leads from dog through pet to cat. Words with different numbers in them stay apart.
func Aliases(ctx context.Context, words []string, embeddings *linalg.Matrix, tags [][]int32, least float32) []Alias {
	v := vocabulary{words, embeddings, make([][]int, len(words))}
	for image, list := range tags {
		for _, word := range list {
			v.images[word] = append(v.images[word], image)
		}
	}
	order := dataset.Sequence(len(words))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(v.images[b]), len(v.images[a])) })
	place := make([]int, len(words))
	for i, word := range order {
		place[word] = i
	}
	var aliases []Alias
	admits := map[int]int{} // from each word that admits others to the first of its group
	for i, pairs := range v.pairs(ctx, order, least) {
		word := order[i]
		best := slices.IndexFunc(pairs, func(pair Alias) bool { _, ok := admits[pair.Of]; return ok })
		if best < 0 {
			admits[word] = word
			continue
		}
		first := admits[pairs[best].Of]
		if speltAlike(words[word], words[first]) {
			admits[word] = first
		}
		alias := v.pair(word, first)
		alias.Evidence = pairs[best].Evidence
		aliases = append(aliases, alias)
	}
	slices.SortStableFunc(aliases, func(a, b Alias) int { return cmp.Compare(place[a.Of], place[b.Of]) })
	return aliases
}

type vocabulary struct {
	words      []string
	embeddings *linalg.Matrix
	images     [][]int // of each word, ascending
}

// pairs returns, for each word in order, the earlier ones for which there is enough evidence, best first.
func (v vocabulary) pairs(ctx context.Context, order []int, least float32) [][]Alias {
	const block = 256
	sorted, pairs := v.embeddings.Pick(order), make([][]Alias, len(order))
	advance := work.Track(ctx, "pairs of words", len(order))
	for from := 0; from < len(order) && ctx.Err() == nil; from += block {
		to := min(from+block, len(order))
		cosines := linalg.MulT(ctx, sorted.RowRange(from, to), sorted.RowRange(0, to))
		work.For(ctx, to-from, func(row int) {
			i := from + row
			for j, cosine := range cosines.Row(row)[:i] {
				if cosine+sharingBonus+spellingBonus < least || digits(v.words[order[i]]) != digits(v.words[order[j]]) {
					continue
				}
				if pair := v.pair(order[i], order[j]); pair.Evidence >= least {
					pairs[i] = append(pairs[i], pair)
				}
			}
			slices.SortStableFunc(pairs[i], func(a, b Alias) int { return cmp.Compare(b.Evidence, a.Evidence) })
		})
		advance(to - from)
	}
	return pairs
}

func (v vocabulary) pair(word, of int) Alias {
	a := Alias{Word: word, Of: of, Cosine: simd.Dot(v.embeddings.Row(word), v.embeddings.Row(of))}
	for _, image := range v.images[word] {
		if _, both := slices.BinarySearch(v.images[of], image); both {
			a.Shared++
		}
	}
	// This is the cosine of the words' columns of tags, with one more image each, so that one photo proves little.
	sharing := float64(a.Shared) / math.Sqrt(float64(len(v.images[word])+1)*float64(len(v.images[of])+1))
	if a.Evidence = a.Cosine + sharingBonus*float32(sharing); speltAlike(v.words[word], v.words[of]) {
		a.Evidence += spellingBonus
	}
	return a
}

// speltAlike reports whether two words differ only in spaces and punctuation, or as a regular English plural.
func speltAlike(a, b string) bool {
	isLetter := func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsPunct(r) }
	if a, b = only(isLetter, a), only(isLetter, b); len(a) > len(b) {
		a, b = b, a
	}
	return a != "" && slices.Contains([]string{a, a + "s", a + "es", strings.TrimSuffix(a, "y") + "ies"}, b)
}

func digits(word string) string { return only(unicode.IsDigit, word) }

func only(keep func(rune) bool, word string) string {
	return strings.Join(strings.FieldsFunc(word, func(r rune) bool { return !keep(r) }), "")
}
