// Package copies finds the images that are one picture under several names: by
// their pixels, however resized or recompressed, or by their rows of features.
//
// A group lists two or more image numbers in ascending order, and groups are
// ordered by their first.
package copies

import "slices"

// Merge joins the groups, among n images, that share an image.
func Merge(n int, lists ...[][]int) [][]int {
	if !slices.ContainsFunc(lists, func(groups [][]int) bool { return len(groups) > 0 }) {
		return nil
	}
	parent := make([]int, n)
	for i := range parent {
		parent[i] = i
	}
	first := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for _, group := range slices.Concat(lists...) {
		for _, member := range group {
			a, b := first(group[0]), first(member)
			parent[max(a, b)] = min(a, b)
		}
	}
	return Equal(n, func(i int) (int, bool) { return first(i), true })
}

// Equal groups the images, among n, that have a key and share it.
func Equal[Key comparable](n int, keyOf func(i int) (key Key, ok bool)) [][]int {
	firstWith, groupOf := make(map[Key]int, n), map[int]int{}
	var groups [][]int
	for i := range n {
		key, ok := keyOf(i)
		if !ok {
			continue
		}
		first, seen := firstWith[key]
		if !seen {
			firstWith[key] = i
			continue
		}
		if _, started := groupOf[first]; !started {
			groupOf[first], groups = len(groups), append(groups, []int{first})
		}
		groups[groupOf[first]] = append(groups[groupOf[first]], i)
	}
	slices.SortFunc(groups, func(a, b []int) int { return a[0] - b[0] })
	return groups
}
