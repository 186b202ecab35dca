// Package metric scores annotations against the truth, in percent.
package metric

import (
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

// An Outcome is a method's scores for some images, with what they are judged by.
type Outcome struct {
	IDs    []string
	Words  []string
	Scores *linalg.Matrix `json:"-"` // images × words
	Truth  [][]int32      // each image's ascending word numbers
	Judged []int32        // the words that can be right, or nil for all
	N      int            // tags given to each image
}

// NewOutcome pairs scores for a dataset's test split with its truth.
func NewOutcome(d *dataset.Dataset, scores *linalg.Matrix, n int) Outcome {
	o := Outcome{Words: d.Words, Scores: scores, Judged: d.Judged, N: min(n, len(d.Words))}
	for _, row := range d.Test {
		o.IDs, o.Truth = append(o.IDs, d.Images[row].ID), append(o.Truth, d.TruthOf(row))
	}
	return o
}

// Top returns the n words with the highest scores, best first. Ties go to the lower word number.
func Top(scores []float32, n int) []int32 {
	top := make([]int32, 0, min(n, len(scores)))
	for word, score := range scores {
		if len(top) < cap(top) {
			top = append(top, 0)
		} else if score <= scores[top[len(top)-1]] {
			continue
		}
		at := len(top) - 1
		for ; at > 0 && scores[top[at-1]] < score; at-- {
			top[at] = top[at-1]
		}
		top[at] = int32(word)
	}
	return top
}

// A Tally is an outcome with its tags chosen and counted.
type Tally struct {
	Outcome
	Chosen    [][]int32 // each image's tags, best first
	ImageHits []int
	// For each word: the images that truly have it, were given it, and both.
	True, Predicted, Hits []int
}

// Count chooses each image's tags and counts the hits.
func (o Outcome) Count() *Tally {
	chosen := make([][]int32, o.Scores.Rows)
	for i := range chosen {
		chosen[i] = Top(o.Scores.Row(i), o.N)
	}
	return o.tally(chosen)
}

func (o Outcome) tally(chosen [][]int32) *Tally {
	words := len(o.Words)
	t := &Tally{o, chosen, make([]int, len(chosen)), dataset.WordCounts(o.Truth, words), dataset.WordCounts(chosen, words), make([]int, words)}
	for i, tags := range chosen {
		for _, word := range tags {
			if slices.Contains(o.Truth[i], word) {
				t.Hits[word]++
				t.ImageHits[i]++
			}
		}
	}
	return t
}

// Resample returns the tally of the listed images, which may repeat.
func (t *Tally) Resample(images []int) *Tally {
	o := t.Outcome
	o.IDs, o.Scores, o.Truth = dataset.Pick(o.IDs, images), o.Scores.Pick(images), dataset.Pick(o.Truth, images)
	return o.tally(dataset.Pick(t.Chosen, images))
}

// Precision is one word's, and 0 for a word that was never predicted.
func (t *Tally) Precision(word int) float64 { return percent(t.Hits[word], t.Predicted[word]) }

// Recall is one word's.
func (t *Tally) Recall(word int) float64 { return percent(t.Hits[word], t.True[word]) }

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

// Harmonic returns the harmonic mean of a precision and a recall.
func Harmonic(p, r float64) float64 {
	if p+r == 0 {
		return 0
	}
	return 2 * p * r / (p + r)
}
