package audit

import (
	"math/rand/v2"
	"slices"

	"egsh/engine/dataset"
)

// Corrupt returns a dataset in which a seeded share of the training tags is spoilt: half
// of them removed, and half swapped for the word of another tag drawn at random.
func Corrupt(d *dataset.Dataset, share float64, seed int) *dataset.Dataset {
	spoilt := *d
	spoilt.Tags = slices.Clone(d.Tags)
	for i, tags := range spoil(d.TrainTags(), share, rand.New(rand.NewPCG(uint64(seed), 9))) {
		spoilt.Tags[d.Train[i]] = tags
	}
	return &spoilt
}

func spoil(clean [][]int32, share float64, random *rand.Rand) [][]int32 {
	all, spoilt := slices.Concat(clean...), make([][]int32, len(clean))
	for i, own := range clean {
		var tags []int32
		for _, word := range own {
			draw, other := random.Float64(), all[random.IntN(len(all))]
			if draw >= share {
				tags = append(tags, word)
			} else if draw < share/2 && !slices.Contains(own, other) {
				tags = append(tags, other)
			}
		}
		slices.Sort(tags)
		spoilt[i] = slices.Compact(tags)
	}
	return spoilt
}
