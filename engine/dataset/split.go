package dataset

import (
	"cmp"
	"math"
	"slices"
)

// Redrawn returns the dataset with a seeded share of its tagged images for test, and the rest for
// training. If stratified, the test split also gets that share of each word's images.
func (d *Dataset) Redrawn(share float64, stratified bool, seed int) *Dataset {
	roles, tagged := d.Roles(), slices.Concat(d.Train, d.Test)
	for _, row := range d.Test {
		roles[row] = Training
	}
	groups := d.testable(tagged, seed)
	test := RandomSplit(groups, share)
	if stratified {
		test = stratifiedSplit(groups, d.TruthOf, len(d.Words), share)
	}
	for _, row := range test {
		roles[row] = Test
	}
	return d.WithRoles(roles)
}

// splitSizes returns how many of the groups' images are to train, and how many to test.
func splitSizes(groups [][]int, share float64) (train, test int) {
	images := 0
	for _, group := range groups {
		images += len(group)
	}
	if share > 0 && images > 1 {
		test = min(max(int(math.Round(share*float64(images))), 1), images-1)
	}
	return images - test, test
}

// RandomSplit returns the rows of the first whole groups that make up a share of them all.
func RandomSplit(groups [][]int, share float64) (test []int) {
	_, wanted := splitSizes(groups, share)
	for _, group := range groups {
		if len(test)+len(group) <= wanted {
			test = append(test, group...)
		}
	}
	return test
}

// stratifiedSplit is RandomSplit that also gives the test split that share of
// each word's images, by the iterative stratification of Sechidis, Tsoumakas
// and Vlahavas (2011): the word with the fewest images left is dealt first,
// each image to the side that lacks more of it.
func stratifiedSplit(all [][]int, tagsOf func(row int) []int32, words int, share float64) (tested []int) {
	holders, left := make([][]int, words), make([]int, words)
	for g, group := range all {
		for _, row := range group {
			for _, word := range tagsOf(row) {
				holders[word] = append(holders[word], g)
				left[word]++
			}
		}
	}
	const train, test = 0, 1
	var room [2]int
	room[train], room[test] = splitSizes(all, share)
	shares := [2]float64{1 - share, share}
	lacks := make([][2]float64, words)
	for word, count := range left {
		lacks[word] = [2]float64{shares[train] * float64(count), shares[test] * float64(count)}
	}
	dealt := make([]bool, len(all))
	deal := func(g int, lack [2]float64) {
		if dealt[g] {
			return
		}
		side := train
		prefersTest := cmp.Or(cmp.Compare(lack[test], lack[train]), cmp.Compare(room[test], room[train])) > 0
		if size := len(all[g]); room[test] >= size && (prefersTest || room[train] < size) {
			side, tested = test, append(tested, all[g]...)
		}
		dealt[g] = true
		for _, row := range all[g] {
			room[side]--
			for _, word := range tagsOf(row) {
				lacks[word][side]--
				left[word]--
			}
		}
	}
	waiting := Sequence(words)
	for {
		if waiting = slices.DeleteFunc(waiting, func(word int) bool { return left[word] == 0 }); len(waiting) == 0 {
			break
		}
		rarest := slices.MinFunc(waiting, func(a, b int) int { return left[a] - left[b] })
		for _, g := range holders[rarest] {
			deal(g, lacks[rarest])
		}
	}
	for g := range all { // Images with no tags fill the room that is left.
		deal(g, [2]float64{})
	}
	return tested
}
