//go:build ignore

// Weighs each image link by its rank, and tries that against equation 6, which goes by its length.
// Load a dataset first.
package main

import (
	"egsh"
	"math"
)

func byRank(links egsh.Links, s egsh.Settings) []float64 {
	weights := make([]float64, len(links.Rank))
	for i, rank := range links.Rank {
		weights[i] = math.Pow(float64(rank), -s.Float("decay"))
	}
	return weights
}

func main() {
	egsh.LinkWeight("rank", "1/rank^decay", byRank,
		egsh.Float("decay", 1, 0, 10, "how fast links weaken with rank").Tuned("0.5 1 2"))
	egsh.Run("graph image_weight=distance; by_distance = eval")
	egsh.Run("set image_weight=rank; by_rank = eval")
	egsh.Show(egsh.Run("compare by_distance by_rank"))
}
