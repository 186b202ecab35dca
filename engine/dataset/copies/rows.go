package copies

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

// Rows groups the rows that are equal in each of some matrices, which have a
// row for each image. There are no groups where rows repeat by chance.
func Rows(ctx context.Context, matrices ...*linalg.Matrix) [][]int {
	if len(matrices) == 0 {
		return nil
	}
	t, n := table(matrices), matrices[0].Rows
	hashes := make([]xxh3.Uint128, n)
	work.Blocks(ctx, n, 1024, func(from, to int) {
		for row := from; row < to; row++ {
			hashes[row] = t.hash(row)
		}
	})
	groups := Equal(n, func(row int) (xxh3.Uint128, bool) { return hashes[row], true })
	groups = slices.DeleteFunc(groups, func(group []int) bool {
		flat := t.flat(group[0])
		if flat {
			n -= len(group)
		}
		return flat
	})
	if len(groups) == 0 || fewKinds(n, groups) || t.crowded(ctx, groups) {
		return nil
	}
	return groups
}

// A table is matrices side by side.
type table []*linalg.Matrix

func (t table) hash(row int) (sum xxh3.Uint128) {
	for _, m := range t {
		values := m.Row(row)
		bytes := linalg.AsBytes(values)
		sum = xxh3.Hash128Seed(bytes, sum.Lo^sum.Hi)
	}
	return sum
}

// flat reports whether a row is one value throughout, as an empty or missing one is.
func (t table) flat(row int) bool {
	for _, m := range t {
		values := m.Row(row)
		if slices.ContainsFunc(values, func(v float32) bool { return v != values[0] }) {
			return false
		}
	}
	return true
}

// fewKinds reports whether n rows are a few over and over, which then stand for kinds of image.
func fewKinds(n int, groups [][]int) bool {
	const mostRepeats = 10
	distinct := n
	for _, group := range groups {
		distinct -= len(group) - 1
	}
	return distinct*mostRepeats < n
}

// crowded reports whether the rows that repeat also come close to repeating.
// Chance makes more rows that differ in a column or two than rows that are
// equal, and copying makes none. A sample of the groups settles it.
func (t table) crowded(ctx context.Context, groups [][]int) bool {
	const sampled, crowdedShare = 32, 0.25
	columns := 0
	for _, m := range t {
		columns += m.Cols
	}
	// Two, since another category moves the 1 from one column to another.
	near := min(2, max(1, columns/2))
	hasNear := make([]bool, min(sampled, len(groups)))
	work.For(ctx, len(hasNear), func(i int) {
		row := groups[i*len(groups)/len(hasNear)][0]
		for other := 0; other < t[0].Rows && !hasNear[i]; other++ {
			differences := t.differences(row, other, near+1)
			hasNear[i] = differences > 0 && differences <= near
		}
	})
	tried := len(hasNear)
	found := len(slices.DeleteFunc(hasNear, func(has bool) bool { return !has }))
	return float64(found) >= crowdedShare*float64(tried)
}

// differences counts the columns in which two rows differ, up to a limit.
func (t table) differences(a, b, limit int) (count int) {
	for _, m := range t {
		other := m.Row(b)
		for col, value := range m.Row(a) {
			if value != other[col] {
				if count++; count == limit {
					return count
				}
			}
		}
	}
	return count
}
