// Package demo makes a dataset of drawn scenes, so that everything can be
// tried with no download.
package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/dataset/scene"
	"egsh/engine/work/cache"
)

// DefaultCount is the usual number of scenes.
const DefaultCount = 1000

// Dataset returns count scenes, of which the last fifth are for test. Its words
// are those that occur, in alphabetical order.
func Dataset(count, seed int) *dataset.Dataset {
	d := &dataset.Dataset{
		Name: "demo",
		Description: fmt.Sprintf("synthetic scenes drawn from seed %d; scores on them say nothing about real photos",
			seed),
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var tags [][]string
	for row := range count {
		drawn := random.Uint64() | 1 // Zero would mean no scene.
		d.Images = append(d.Images, dataset.Image{
			ID:    fmt.Sprintf("scene%04d", row),
			Scene: drawn,
			Hash:  cache.NewKey("scene", scene.Version, drawn),
		})
		tags = append(tags, scene.Tags(drawn))
		if row < count-count/5 {
			d.Train = append(d.Train, row)
		} else {
			d.Test = append(d.Test, row)
		}
	}
	d.Words = slices.Compact(slices.Sorted(slices.Values(slices.Concat(tags...))))
	for _, words := range tags {
		numbers := make([]int32, len(words))
		for i, word := range words {
			numbers[i] = int32(slices.Index(d.Words, word))
		}
		slices.Sort(numbers)
		d.Tags = append(d.Tags, numbers)
	}
	return d
}
