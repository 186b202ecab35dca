package dataset

import (
	"slices"

	"egsh/engine/work/cache"
)

// A Batch is some images to work on: rows of a dataset, or photos from outside it.
type Batch struct {
	Key    cache.Key // empty if nothing computed for the batch should be kept
	Rows   []int
	Photos []Image
}

// Rows returns the batch of a dataset's rows.
func Rows(rows []int) Batch { return Batch{Key: cache.ListsKey(rows), Rows: rows} }

// Photos returns a batch of photos from outside the dataset.
func Photos(photos []Image) Batch { return Batch{Key: PhotosKey(photos), Photos: photos} }

// Len counts the images.
func (b Batch) Len() int { return len(b.Rows) + len(b.Photos) }

// Slice returns images [from, to) of the batch.
func (b Batch) Slice(from, to int) Batch {
	switch {
	case to-from == b.Len():
		return b
	case b.Photos != nil:
		return Batch{Key: b.Key.With(from, to), Photos: b.Photos[from:to]}
	}
	return Batch{Key: b.Key.With(from, to), Rows: b.Rows[from:to]}
}

// Within returns where each of the batch's rows stands among ascending rows,
// or nil unless all of them do.
func (b Batch) Within(rows []int) []int {
	var positions []int
	for _, row := range b.Rows {
		position, found := slices.BinarySearch(rows, row)
		if !found {
			return nil
		}
		positions = append(positions, position)
	}
	return positions
}

// References counts the images that lend their tags: the training images, then the added ones.
func (d *Dataset) References() int { return len(d.Train) + len(d.Added) }

// Reference returns one of them.
func (d *Dataset) Reference(i int) Image {
	if i < len(d.Train) {
		return d.Images[d.Train[i]]
	}
	return d.Added[i-len(d.Train)]
}

// ReferenceTags returns the tags of each of them.
func (d *Dataset) ReferenceTags() [][]int32 { return append(Pick(d.Tags, d.Train), d.AddedTags...) }

// WordCounts returns how many of the tag lists hold each of so many words.
func WordCounts(tags [][]int32, words int) []int {
	counts := make([]int, words)
	for _, list := range tags {
		for _, word := range list {
			counts[word]++
		}
	}
	return counts
}

// Sequence returns 0, 1, …, n-1.
func Sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Subset returns a seeded choice of at most limit of the numbers below n, ascending.
func Subset(n, limit int) []int {
	if n <= limit {
		return Sequence(n)
	}
	return slices.Sorted(slices.Values(Shuffled(Sequence(n), 0)[:limit]))
}
