// Package metric scores annotations against the truth, in percent.
package metric

import (
	"cmp"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

// An Outcome is a prediction for some images, with how its tags are chosen and what they are judged by.
type Outcome struct {
	Prediction
	Choice
	IDs      []string
	Truth    [][]int32          // each image's ascending word numbers
	Coverage []dataset.Coverage // what is known of each image's other words, or nil if all are absent
	Judged   []int32            // the words that can be right, or nil for all
	Counts   []int              // each word's training images, or nil if they were not kept
}

// NewOutcome pairs a prediction for a dataset's test split with its truth.
func NewOutcome(d *dataset.Dataset, p Prediction, c Choice) Outcome {
	o := Outcome{Prediction: p, Choice: c, Judged: d.Judged, Counts: dataset.WordCounts(d.TrainTags(), len(d.Words))}
	for _, row := range d.Test {
		o.IDs, o.Truth = append(o.IDs, d.Images[row].ID), append(o.Truth, d.TruthOf(row))
	}
	if slices.ContainsFunc(d.Test, func(row int) bool { return !d.TrueCoverage(row).Complete() }) {
		for _, row := range d.Test {
			o.Coverage = append(o.Coverage, d.TrueCoverage(row))
		}
	}
	return o
}

// Scored returns the prediction that is only some scores, with a row for each of the images.
func Scored(images []dataset.Image, words []string, scores *linalg.Matrix) Prediction {
	p := Prediction{Words: words, Scores: scores, Seeds: make([]string, len(images))}
	for i, image := range images {
		// By its pixels where it has them, so that a photo gets the same tags under any name.
		p.Seeds[i] = cmp.Or(string(image.Hash), image.ID)
	}
	return p
}

// Unknown reports whether the truth leaves open if an image has a word. Such a pair counts in no metric.
func (o Outcome) Unknown(image int, word int32) bool {
	return o.Coverage != nil && o.Coverage[image].State(o.Truth[image], word) == dataset.Unknown
}

// judges reports whether a word is among those that can be right.
func (o Outcome) judges(word int32) bool {
	_, judged := slices.BinarySearch(o.Judged, word)
	return judged || o.Judged == nil
}

// A Tally is an outcome with its tags chosen and counted.
type Tally struct {
	Outcome
	Chosen [][]int32 // each image's tags, best first
	// For each image: its chosen tags that are known to be right or wrong, and the right ones.
	ImagePredicted, ImageHits []int
	// For each word: the images that truly have it, were given it, and both.
	True, Predicted, Hits []int
}

// Count chooses each image's tags and counts the hits.
func (o Outcome) Count() *Tally {
	chosen := make([][]int32, o.Scores.Rows)
	for i := range chosen {
		chosen[i] = o.Choose(o.Choice, i)
	}
	return o.tally(chosen)
}

func (o Outcome) tally(chosen [][]int32) *Tally {
	images, words := len(chosen), len(o.Words)
	t := &Tally{
		Outcome: o, Chosen: chosen, ImagePredicted: make([]int, images), ImageHits: make([]int, images),
		True: dataset.WordCounts(o.Truth, words), Predicted: make([]int, words), Hits: make([]int, words),
	}
	for i, tags := range chosen {
		for _, word := range tags {
			if o.Unknown(i, word) {
				continue
			}
			t.Predicted[word]++
			t.ImagePredicted[i]++
			if slices.Contains(o.Truth[i], word) {
				t.Hits[word]++
				t.ImageHits[i]++
			}
		}
	}
	return t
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
