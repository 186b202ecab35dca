package metric

import (
	"cmp"
	"errors"
	"slices"

	"egsh/engine/dataset"
)

// ErrUnpaired is the error of comparing tallies that are not Paired.
var ErrUnpaired = errors.New("the two results are not of the same images, so they cannot be paired")

// Paired reports whether two lists of tallies are of the same images, part by part.
func Paired(a, b []*Tally) bool {
	return slices.EqualFunc(a, b, func(x, y *Tally) bool { return slices.Equal(x.IDs, y.IDs) })
}

// Holm corrects m p-values for their number, so that the chance of any false finding is at most the level used:
// the ith smallest, from 0, is multiplied by m − i, and none falls below an earlier one (Holm, 1979).
func Holm(p []float64) []float64 {
	order, corrected, floor := dataset.Sequence(len(p)), make([]float64, len(p)), 0.0
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	for rank, i := range order {
		floor = max(floor, min(1, p[i]*float64(len(p)-rank)))
		corrected[i] = floor
	}
	return corrected
}

// TruthChanges counts the images of two Paired results whose true words differ.
func TruthChanges(a, b []*Tally) (images int) {
	inB := wordsIn(a[0].Words, b[0].Words)
	for part, first := range a {
		for i, truth := range first.Truth {
			if other := b[part].Truth[i]; len(truth) != len(other) || !slices.Equal(translate(truth, inB), other) {
				images++
			}
		}
	}
	return images
}

// wordsIn returns the number that each word has in another vocabulary, or -1.
func wordsIn(words, other []string) []int32 {
	numbers, places := make([]int32, len(words)), make(map[string]int32, len(other))
	for number, word := range other {
		places[word] = int32(number) + 1
	}
	for i, word := range words {
		numbers[i] = places[word] - 1
	}
	return numbers
}

// translate renumbers some words by wordsIn's table, in ascending order, less those that it lacks.
func translate(words, numbers []int32) (translated []int32) {
	for _, word := range words {
		if numbers[word] >= 0 {
			translated = append(translated, numbers[word])
		}
	}
	slices.Sort(translated)
	return translated
}
