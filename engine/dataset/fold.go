package dataset

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"egsh/engine/work/cache"
)

// MaxFolds is how many disjoint validation sets there are, each a tenth of the training split.
const MaxFolds = 10

// Shuffled orders rows by a seeded priority that each row keeps in any company.
func Shuffled(rows []int, seed int) []int {
	priority := make(map[int]uint64, len(rows))
	for _, row := range rows {
		priority[row] = rand.NewPCG(uint64(seed), uint64(row)).Uint64()
	}
	return slices.SortedFunc(slices.Values(rows), func(a, b int) int { return cmp.Compare(priority[a], priority[b]) })
}

// Fold returns the dataset with one tenth of the training split as its test
// split and the rest for training. The real test split takes no part.
func (d *Dataset) Fold(index, seed int) (*Dataset, error) {
	n := len(d.Train)
	if n < MaxFolds {
		return nil, fmt.Errorf("validation needs at least %d training images, and %s has %d", MaxFolds, d.Name, n)
	}
	order := Shuffled(d.Train, seed)
	from, to := index*n/MaxFolds, (index+1)*n/MaxFolds
	fold := *d
	fold.Test = slices.Sorted(slices.Values(order[from:to]))
	fold.Train = slices.Sorted(slices.Values(slices.Concat(order[:from], order[to:])))
	fold.dropAddedCopies()
	return &fold, nil
}

// dropAddedCopies leaves out added photos that are copies of test photos, which they would give away.
func (d *Dataset) dropAddedCopies() {
	if len(d.Added) == 0 {
		return
	}
	tested := map[cache.Key]bool{}
	for _, row := range d.Test {
		tested[d.Images[row].Hash] = true
	}
	kept := slices.DeleteFunc(Sequence(len(d.Added)), func(i int) bool { return tested[d.Added[i].Hash] })
	d.Added, d.AddedTags = Pick(d.Added, kept), Pick(d.AddedTags, kept)
}

// Sample returns at most limit training rows to learn a codebook from. They
// come from the end of the default folds' order, so that the first five folds,
// which never hold them out, learn the same codebook and can share its features.
func (d *Dataset) Sample(limit int) []int {
	order := Shuffled(d.Train, 1)
	count := min(limit, len(order), max(len(d.Pool)/2, 1))
	return slices.Sorted(slices.Values(order[len(order)-count:]))
}
