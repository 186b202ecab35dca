package regression

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work/cache"
)

// A Deletion turns a fit's residuals into one image's residual under a refit that lacks it and its copies.
// For a group G those are (I − H)_GG⁻¹ times the group's fitted residuals, of which this is one row.
type Deletion struct {
	Group   []int
	Factors []float32
}

// Apply subtracts the image's left-out residual from its target, which leaves its left-out prediction.
func (d Deletion) Apply(target []float32, residual func(i int) []float32) {
	for at, member := range d.Group {
		simd.Axpy(-d.Factors[at], residual(member), target)
	}
}

const (
	// wholeDeletions is the most training images that are all done at once, since a few cost nearly as much.
	wholeDeletions = 20000
	// blockedTogether is about how many copies have their columns of I − H computed at once.
	blockedTogether = 1024
	// leastDiagonal stands in for a leverage that rounds to 1.
	leastDiagonal = 1e-7
)

// DeletionsKey names the record that Deletions keeps for a seeded sample, or all, of a fit's training images.
func DeletionsKey(fit cache.Key, groups [][]int) cache.Key {
	return deletionsKey(fit, groups, dataset.Subset(len(groups), wholeDeletions))
}

func deletionsKey(fit cache.Key, groups [][]int, which []int) cache.Key {
	return fit.With("deletions", cache.ListsKey(which), cache.ListsKey(dataset.Pick(groups, which)...))
}

// Deletions returns those of some training images. groups is as from Dataset.TrainGroups,
// and fit identifies the regression, whose targets do not matter.
func Deletions(ctx context.Context, fit cache.Key, r Regression, groups [][]int, which []int) ([]Deletion, error) {
	computed, places := which, dataset.Sequence(len(which))
	if len(groups) <= wholeDeletions {
		computed, places = dataset.Sequence(len(groups)), which
	}
	record, err := cache.Stored(ctx, deletionsKey(fit, groups, computed), func() (cache.Record, error) {
		factors, err := deletionFactors(ctx, r, groups, computed)
		return cache.Record{"factors": linalg.Vector(slices.Concat(factors...))}, err
	})
	if err != nil {
		return nil, err
	}
	deletions, factors := make([]Deletion, len(computed)), record["factors"].Data
	for at, i := range computed {
		deletions[at], factors = Deletion{groups[i], factors[:len(groups[i])]}, factors[len(groups[i]):]
	}
	return dataset.Pick(deletions, places), nil
}

func deletionFactors(ctx context.Context, r Regression, groups [][]int, which []int) ([][]float32, error) {
	diagonal, err := r.Diagonal(ctx, which)
	if err != nil {
		return nil, err
	}
	inverses, err := groupInverses(ctx, r, copiedGroups(groups, which))
	if err != nil {
		return nil, err
	}
	factors := make([][]float32, len(which))
	for at, i := range which {
		if group := groups[i]; len(group) > 1 {
			factors[at] = inverses[group[0]].Row(slices.Index(group, i))
		} else {
			factors[at] = []float32{float32(1 / max(diagonal[at], leastDiagonal))}
		}
	}
	return factors, nil
}

// copiedGroups returns each group of two or more that holds one of some images.
func copiedGroups(groups [][]int, which []int) (copied [][]int) {
	seen := map[int]bool{}
	for _, i := range which {
		if group := groups[i]; len(group) > 1 && !seen[group[0]] {
			copied, seen[group[0]] = append(copied, group), true
		}
	}
	return copied
}

// groupInverses returns (I − H)_GG⁻¹ for each group, by its first member.
func groupInverses(ctx context.Context, r Regression, groups [][]int) (map[int]*linalg.Matrix, error) {
	inverses := map[int]*linalg.Matrix{}
	for len(groups) > 0 {
		var members []int
		count := 0
		for ; count < len(groups) && len(members) < blockedTogether; count++ {
			members = append(members, groups[count]...)
		}
		block, err := r.Block(ctx, members, members)
		if err != nil {
			return nil, err
		}
		from := 0
		for _, group := range groups[:count] {
			to := from + len(group)
			inverses[group[0]], from = invert(ctx, block.Slice(from, to, from, to)), to
		}
		groups = groups[count:]
	}
	return inverses, ctx.Err()
}

// factoriseBlock factorises a diagonal block of I − H, which rounding may have left not quite positive.
func factoriseBlock(ctx context.Context, block *linalg.Matrix) cholesky[float64] {
	for jitter := leastDiagonal; ; jitter *= 10 {
		a := withRidge(linalg.Convert[float64](block), jitter)
		if err := linalg.Cholesky(ctx, a); err == nil || ctx.Err() != nil || jitter > 1 {
			return cholesky[float64]{a}
		}
	}
}

func invert(ctx context.Context, block *linalg.Matrix) *linalg.Matrix {
	inverse := withRidge(linalg.NewMatrix(block.Rows, block.Rows), 1)
	factoriseBlock(ctx, block).solve(ctx, inverse)
	return inverse
}
