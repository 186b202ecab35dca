package dataset

import (
	"cmp"
	"math"
	"slices"

	"egsh/engine/work/cache"
)

// groups gathers the rows of identical photos, in a seeded order, so that no
// split can part them.
func groups(images []Image, seed int) [][]int {
	rows := make([]int, len(images))
	for row := range rows {
		rows[row] = row
	}
	var (
		all    [][]int
		byHash = map[cache.Key]int{}
	)
	for _, row := range Shuffled(rows, seed) {
		hash := images[row].Hash
		if at, seen := byHash[hash]; seen && hash != "" {
			all[at] = append(all[at], row)
			continue
		}
		byHash[hash] = len(all)
		all = append(all, []int{row})
	}
	return all
}

func testCount(images int, share float64) int {
	return min(max(int(math.Round(share*float64(images))), 1), images-1)
}

// RandomSplit marks a seeded share of the images for test. Identical photos stay on one side.
func RandomSplit(images []Image, share float64, seed int) (isTest []bool) {
	isTest = make([]bool, len(images))
	wanted := testCount(len(images), share)
	for _, group := range groups(images, seed) {
		if len(group) <= wanted {
			wanted -= len(group)
			for _, row := range group {
				isTest[row] = true
			}
		}
	}
	return isTest
}

// StratifiedSplit is RandomSplit that also gives the test split that share of
// each word's images, by the iterative stratification of Sechidis, Tsoumakas
// and Vlahavas (2011): the word with the fewest images left is dealt first,
// each image to the side that lacks more of it.
func StratifiedSplit(images []Image, tags [][]int32, words int, share float64, seed int) (isTest []bool) {
	all := groups(images, seed)
	holders, left := make([][]int, words), make([]int, words)
	for g, group := range all {
		for _, row := range group {
			for _, word := range tags[row] {
				holders[word] = append(holders[word], g)
				left[word]++
			}
		}
	}
	const train, test = 0, 1
	wanted := testCount(len(images), share)
	room, shares := [2]int{len(images) - wanted, wanted}, [2]float64{1 - share, share}
	lacks := make([][2]float64, words)
	for word, count := range left {
		lacks[word] = [2]float64{shares[train] * float64(count), shares[test] * float64(count)}
	}
	isTest = make([]bool, len(images))
	dealt := make([]bool, len(all))
	deal := func(g int, lack [2]float64) {
		if dealt[g] {
			return
		}
		side := train
		prefersTest := cmp.Or(cmp.Compare(lack[test], lack[train]), cmp.Compare(room[test], room[train])) > 0
		if size := len(all[g]); room[test] >= size && (prefersTest || room[train] < size) {
			side = test
		}
		dealt[g] = true
		for _, row := range all[g] {
			isTest[row] = side == test
			room[side]--
			for _, word := range tags[row] {
				lacks[word][side]--
				left[word]--
			}
		}
	}
	waiting := make([]int, words)
	for word := range waiting {
		waiting[word] = word
	}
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
	return isTest
}

// WithSplit returns the dataset with the marked images for test and the rest for training.
func (d *Dataset) WithSplit(isTest []bool) *Dataset {
	split := *d
	split.Train, split.Test = nil, nil
	for row, test := range isTest {
		if test {
			split.Test = append(split.Test, row)
		} else {
			split.Train = append(split.Train, row)
		}
	}
	split.Pool = split.Train
	return &split
}
