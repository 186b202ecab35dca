package calibrate

import (
	"slices"

	"egsh/engine/linalg"
)

// thresholdSteps is how many equal steps of probability are tried.
const thresholdSteps = 200

// Thresholds returns, for each word, the least probability at which to give it:
// the one that has the best overall F1 on some left-out images and their tags.
func Thresholds(chances *linalg.Matrix, tags [][]int32) []float32 {
	var pairs, hits [thresholdSteps + 1]int
	present := 0
	for i, list := range tags {
		for _, chance := range chances.Row(i) {
			pairs[int(chance*thresholdSteps)]++
		}
		for _, word := range list {
			hits[int(chances.At(i, int(word))*thresholdSteps)]++
			present++
		}
	}
	threshold, best, given, right := float32(0.5), 0.0, 0, 0
	for step := thresholdSteps; step > 0; step-- {
		given, right = given+pairs[step], right+hits[step]
		if f1 := 2 * float64(right) / float64(given+present); f1 > best {
			threshold, best = float32(step)/thresholdSteps, f1
		}
	}
	return slices.Repeat([]float32{threshold}, chances.Cols)
}
