package pipeline

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

// guessBlock is how many images are scored at once, so that no collection is too large to guess for.
const guessBlock = 8192

// Chances calls visit with the probability of each word in each of some ascending rows, though not in
// their order. A training image is judged as if it had been left out. The slice is visit's to keep.
func (m *Model) Chances(ctx context.Context, rows []int, visit func(row int, chances []float32)) error {
	if _, err := m.Calibration(ctx); err != nil {
		return err
	}
	return m.predictRows(ctx, rows, func(row int, p metric.Prediction, i int) { visit(row, p.Probabilities.Row(i)) })
}

// Scores is Chances for the tagger's own scores, which even one with no probabilities has.
func (m *Model) Scores(ctx context.Context, rows []int, visit func(row int, scores []float32)) error {
	return m.predictRows(ctx, rows, func(row int, p metric.Prediction, i int) { visit(row, p.Scores.Row(i)) })
}

func (m *Model) predictRows(ctx context.Context, rows []int, visit func(row int, p metric.Prediction, i int)) error {
	var unseen, references []int
	for _, row := range rows {
		if place, trains := slices.BinarySearch(m.Input.Data.Train, row); trains {
			references = append(references, place)
		} else {
			unseen = append(unseen, row)
		}
	}
	var queries []tagger.Query
	for block := range slices.Chunk(unseen, guessBlock) {
		queries = append(queries, tagger.Query{Batch: dataset.Rows(block)})
	}
	for block := range slices.Chunk(references, tagger.MaxLeftOut) {
		queries = append(queries, tagger.Query{LeftOut: block})
	}
	advance := work.Track(ctx, "guesses", len(rows))
	for _, q := range queries {
		p, err := m.Predict(ctx, q, metric.Choice{}, true)
		if err != nil {
			return err
		}
		for i, row := range m.Input.Images(q).Rows {
			visit(row, p, i)
		}
		advance(q.Len())
	}
	return ctx.Err()
}
