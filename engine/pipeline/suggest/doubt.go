package suggest

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/pipeline"
)

// fewestForDoubt is how many tagged images a tagger needs before its doubt says more than distance does.
const fewestForDoubt = 20

func canLearn(d *dataset.Dataset) bool {
	tagged := 0
	for _, row := range d.Train {
		if len(d.Tags[row]) > 0 && !d.Guessed(row) {
			tagged++
		}
	}
	return tagged >= fewestForDoubt
}

// doubtsOf returns a value for every row of the dataset, which for some ascending ones is their doubt.
func doubtsOf(ctx context.Context, p pipeline.Pipeline, rows []int) ([]float32, error) {
	doubts := make([]float32, len(p.Data.Images))
	model, err := p.Model(ctx)
	if err != nil {
		return doubts, err
	}
	counts := dataset.WordCounts(model.Input.Tags, model.Input.Words)
	return doubts, model.Chances(ctx, rows, func(row int, chances []float32) { doubts[row] = doubt(chances, counts) })
}

// doubt is the share of an image's expected tags that a draw by its probabilities would miss, with rare words
// counting most: Σ w·p(1 − p) / Σ w·p, where w = 1/(1 + the word's training images).
// It is near 1 for an image in which nothing is recognised, as well as high for one between two words.
func doubt(chances []float32, counts []int) float32 {
	var missed, expected float32
	for word, p := range chances {
		if p > 0 { // A word that nothing is known of has no probability.
			weighted := p / float32(1+counts[word])
			missed, expected = missed+weighted*(1-p), expected+weighted
		}
	}
	if expected == 0 {
		return 1
	}
	return missed / expected
}
