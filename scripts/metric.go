//go:build ignore

// Adds a column to eval.
package main

import (
	"egsh"
	"slices"
)

func main() {
	egsh.Metric("top1", "the share of images whose best tag is right", func(o egsh.Outcome) float64 {
		right := 0
		for image, chosen := range o.Chosen {
			if slices.Contains(o.Truth[image], chosen[0]) {
				right++
			}
		}
		return 100 * float64(right) / float64(len(o.Chosen))
	})
}
