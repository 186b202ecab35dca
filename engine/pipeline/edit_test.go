package pipeline_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/tagger"
)

// BenchmarkAfterAnEdit times the default tagger's next guesses for every
// untagged photo, with 1,000 of 5,000 tagged and then one more each time.
func BenchmarkAfterAnEdit(b *testing.B) {
	const words = 100
	d := generated(5000, words, []int{768}, func(r *rand.Rand, _ int, rows [][]float32) (tags []int32) {
		for word := range int32(words) {
			if r.Float64() < 0.6/float64(word+1) {
				tags = append(tags, word)
				for j := range 7 {
					rows[0][7*int(word)+j] += 3
				}
			}
		}
		return tags
	})
	d.Features[0].Standardise = "false"
	ctx, tagged := withStore(b.Context()), 1000
	guess := func() {
		roles := slices.Repeat([]dataset.Role{dataset.Untagged}, len(d.Images))
		copy(roles, make([]dataset.Role, tagged))
		now := d.WithRoles(roles)
		q := tagger.Query{Batch: dataset.Rows(now.Untagged)}
		must(must(tagging(now, tagger.Auto, nil).Model(ctx)).Predict(ctx, q, metric.Choice{LearnedMin: true}, true))
		tagged++
	}
	for guess(); b.Loop(); {
		guess()
	}
}
