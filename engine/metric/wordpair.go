package metric

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Agreement counts some images by which of two methods gave them a word.
type Agreement struct{ Both, OnlyA, OnlyB int }

// A WordPair is how two methods gave one word: to the images that have it, of which there are True, and to others.
type WordPair struct {
	Word         string
	True         int
	Right, Wrong Agreement
}

// PairWords counts how two Paired results gave each word that both have, pooling their parts.
// It passes over an image where their truths differ for the word, or leave it unknown.
func PairWords(a, b []*Tally) []WordPair {
	pairs, inB := make([]WordPair, len(a[0].Words)), wordsIn(a[0].Words, b[0].Words)
	for word, name := range a[0].Words {
		pairs[word].Word = name
	}
	inA := wordsIn(b[0].Words, a[0].Words)
	for part, first := range a {
		second := b[part]
		for i := range first.IDs {
			// No other word counts for the image.
			words := slices.Concat(first.Truth[i], first.Chosen[i], translate(second.Chosen[i], inA))
			slices.Sort(words)
			for _, word := range slices.Compact(words) {
				other, isTrue := inB[word], slices.Contains(first.Truth[i], word)
				if other >= 0 && !first.Unknown(i, word) && !second.Unknown(i, other) &&
					isTrue == slices.Contains(second.Truth[i], other) {
					pairs[word].add(isTrue, slices.Contains(first.Chosen[i], word),
						slices.Contains(second.Chosen[i], other))
				}
			}
		}
	}
	return pairs
}

func (w *WordPair) add(isTrue, byA, byB bool) {
	agreement := &w.Wrong
	if isTrue {
		agreement = &w.Right
		w.True++
	}
	switch {
	case byA && byB:
		agreement.Both++
	case byA:
		agreement.OnlyA++
	case byB:
		agreement.OnlyB++
	}
}

// Gain is B's F1 less A's.
func (w WordPair) Gain() float64 {
	a, b := w.F1()
	return snap(b - a)
}

// F1 returns each method's F1 for the word.
func (w WordPair) F1() (a, b float64) {
	return w.f1(w.Right.OnlyA, w.Wrong.OnlyA), w.f1(w.Right.OnlyB, w.Wrong.OnlyB)
}

// f1 is that of a method which gave the word to so many images of its own, beside those that both gave it to.
func (w WordPair) f1(right, wrong int) float64 {
	hits := w.Right.Both + right
	return percent(2*hits, w.True+hits+w.Wrong.Both+wrong)
}

// P is the exact two-sided p-value of the difference in F1 under paired randomisation: were the methods alike, each
// image on which they disagree would be as likely to have the word from one as from the other (Yeh, COLING 2000).
func (w WordPair) P() (p float64) {
	observed := math.Abs(w.Gain())
	right, wrong := w.Right.OnlyA+w.Right.OnlyB, w.Wrong.OnlyA+w.Wrong.OnlyB
	firstRight, rightChances := coinTosses(right)
	firstWrong, wrongChances := coinTosses(wrong)
	for i, x := range rightChances {
		for j, y := range wrongChances {
			r, m := firstRight+i, firstWrong+j
			if math.Abs(w.f1(r, m)-w.f1(right-r, wrong-m)) >= observed-roundOff {
				p += x * y
			}
		}
	}
	return min(1, max(p, neglected))
}

// neglected bounds the chance that coinTosses leaves out.
const neglected = 1e-13

// coinTosses returns the chances of first, first+1… heads in n tosses, as far as eight standard deviations.
func coinTosses(n int) (first int, chances []float64) {
	first = max(0, n/2-int(4*math.Sqrt(float64(n)))-1)
	for heads := first; heads <= n-first; heads++ {
		chances = append(chances, distuv.Binomial{N: float64(n), P: 0.5}.Prob(float64(heads)))
	}
	return first, chances
}
