//go:build ignore

// The mean colour of each cell of a grid. Try: extract layout cells=3; eval
package main

import (
	"egsh"

	"gonum.org/v1/gonum/mat"
)

func main() {
	egsh.Feature("layout", "the mean colour of each cell of a grid",
		func(p egsh.Photo, s egsh.Settings) (means []float64) {
			n := s.Int("cells")
			height, width := p.Height/n, p.Width/n
			for _, plane := range []*mat.Dense{p.R, p.G, p.B} {
				for cell := range n * n {
					top, left := cell/n*height, cell%n*width
					means = append(means, mat.Sum(plane.Slice(top, top+height, left, left+width))/float64(height*width))
				}
			}
			return means
		}, egsh.Int("cells", 4, 1, 16, "cells along each side"))
}
