//go:build ignore

// EGCap's equation 8, as a starting point for variants. Try: graph tag_weight=equation8; eval
package main

import (
	"egsh"
	"slices"
)

func main() {
	egsh.LinkWeight("equation8", "less for links to common words", func(links egsh.Links, s egsh.Settings) []float64 {
		most := slices.Max(links.Counts)
		least := most
		for _, count := range links.Counts {
			if count > 0 {
				least = min(least, count)
			}
		}
		gamma, weights := s.Float("gamma"), make([]float64, len(links.To))
		for i, word := range links.To {
			rarity := float64(most-links.Counts[word]) / float64(max(most-least, 1))
			weights[i] = 1 - gamma + gamma*rarity
		}
		return weights
	})
}
