//go:build ignore

package main

import "egsh"

func main() {
	egsh.Tagger("rankvote", "the r-th nearest image gives 1/r of a vote",
		func(q egsh.Query, s egsh.Settings) []float64 {
			scores := make([]float64, q.Words)
			for rank, neighbour := range q.Nearest(s.Int("k")) {
				for _, word := range neighbour.Tags {
					scores[word] += 1 / float64(rank+1)
				}
			}
			return scores
		}, egsh.Int("k", 20, 1, 1000, "neighbours that vote").Tuned("5 10 20 50"))
}
