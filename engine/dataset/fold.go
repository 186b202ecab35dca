package dataset

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
)

// MaxFolds is how many disjoint validation sets there are, each a tenth of the training split.
const MaxFolds = 10

// Shuffled orders rows by a seeded priority that each row keeps in any company.
func Shuffled(rows []int, seed int) []int {
	type ticket struct {
		priority uint64
		row      int
	}
	tickets, order := make([]ticket, len(rows)), slices.Clone(rows)
	for i, row := range rows {
		tickets[i] = ticket{priorityOf(row, seed), row}
	}
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Compare(a.priority, b.priority) })
	for i, t := range tickets {
		order[i] = t.row
	}
	return order
}

func priorityOf(row, seed int) uint64 { return rand.NewPCG(uint64(seed), uint64(row)).Uint64() }

// Fold returns the dataset with one tenth of the training split as its test
// split and the rest for training. The real test split takes no part.
func (d *Dataset) Fold(index, seed int) (*Dataset, error) {
	groups := d.testable(d.Train, seed)
	n := len(groups)
	if n < MaxFolds {
		return nil, fmt.Errorf("validation needs at least %d different training images to judge, and %s has %d",
			MaxFolds, d.Name, n)
	}
	return d.HoldOut(slices.Concat(groups[index*n/MaxFolds : (index+1)*n/MaxFolds]...)), nil
}

// HoldOut returns the dataset with some training rows as its test split.
func (d *Dataset) HoldOut(rows []int) *Dataset {
	fold := *d
	fold.Test, fold.unfolded = slices.Sorted(slices.Values(rows)), d.TrainingSplit()
	fold.Train = slices.DeleteFunc(slices.Clone(d.Train), func(row int) bool { return holds(fold.Test, row) })
	return &fold
}

// TrainingSplit returns Train or, in a validation fold, the whole split that it is a part of.
func (d *Dataset) TrainingSplit() []int {
	if d.unfolded != nil {
		return d.unfolded
	}
	return d.Train
}

// Sample returns at most limit rows to learn a codebook from, none of them test images.
//
// They come from the end of the default folds' order, so that the first five folds, which
// never hold them out, learn the same codebook and can share its features. Neither tagging
// an untagged photo nor adding one changes the sample.
func (d *Dataset) Sample(limit int) []int {
	loaded := d.AsOf(0)
	order := Shuffled(slices.Concat(loaded.Train, d.Untagged), 1)
	count := min(limit, len(order), max((len(loaded.TrainingSplit())+len(d.Untagged))/2, 1))
	return slices.Sorted(slices.Values(order[len(order)-count:]))
}
