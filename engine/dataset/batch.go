package dataset

import (
	"math"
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

// Sequence returns 0, 1, …, n-1.
func Sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Subset returns a seeded choice of at most limit of the numbers below n, ascending.
func Subset(n, limit int) []int { return Draw(Sequence(n), limit) }

// Draw returns, in their own order, the at most limit rows that come first when Shuffled with seed 0.
func Draw(rows []int, limit int) []int {
	if len(rows) <= limit {
		return rows
	}
	// Priorities are uniform, so only the lowest share of them needs sorting.
	var priorities []uint64
	for share := 2 * float64(limit+1) / float64(len(rows)); len(priorities) <= limit; share *= 2 {
		priorities = priorities[:0]
		for _, row := range rows {
			if priority := priorityOf(row, 0); float64(priority) <= share*math.MaxUint64 {
				priorities = append(priorities, priority)
			}
		}
	}
	slices.Sort(priorities)
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return priorityOf(row, 0) >= priorities[limit] })
}
