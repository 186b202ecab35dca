package loader

import (
	"math/rand/v2"
	"slices"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

// Each case lays out columns: a word's number for a copy of its tags, noise for other flags, or a measurement.
func TestOnlyCopiedLabelsAreLeaks(t *testing.T) {
	const rows, train, noise, measured, testOnly = 200, 150, -1, -2, 7
	random := rand.New(rand.NewPCG(1, 1))
	tags := make([][]int, rows)
	for row := range tags {
		for word := range testOnly + 1 {
			if random.IntN(4) == 0 && (word != testOnly || row >= train) {
				tags[row] = append(tags[row], word)
			}
		}
	}
	known := newTrainingTags(dataset.Sequence(train), dataset.Sequence(testOnly+1), func(row int) []int {
		if row >= train {
			t.Fatal("a test image's tags were read")
		}
		return tags[row]
	})
	flags := slices.Repeat([]int{noise}, 12)
	for want, columns := range map[string][]int{
		"[12 13 14 15 16 17 18 19]": append(flags, 3, 1, 0, 2, 4, 6, 5, testOnly),
		"[12 13 14]":                append(flags, 2, 3, 4, noise),
		"[1]":                       {measured, 5, measured},
		"[]":                        append(flags, 4, 1, 3, noise, 0, testOnly),
	} {
		m := linalg.NewMatrix(rows, len(columns))
		for row := range rows {
			for col, word := range columns {
				if word == measured {
					m.Set(row, col, random.Float32())
				} else if slices.Contains(tags[row], word) || word == noise && random.IntN(4) == 0 {
					m.Set(row, col, 1)
				}
			}
		}
		_, leaks := known.labelColumns(m)
		equal(t, leaks, want)
	}
}
