package dataset

import (
	"slices"
)

// Grouped gathers rows with their copies among them. The groups come in the
// seeded order of Shuffled, and an image with no copy is a group of one.
func Grouped(rows []int, copies [][]int, seed int) (groups [][]int) {
	family, place := map[int]int{}, map[int]int{}
	for number, group := range copies {
		for _, row := range group {
			family[row] = number
		}
	}
	for _, row := range Shuffled(rows, seed) {
		number, copied := family[row]
		if at, begun := place[number]; copied && begun {
			groups[at] = append(groups[at], row)
			continue
		}
		if copied {
			place[number] = len(groups)
		}
		groups = append(groups, []int{row})
	}
	return groups
}

// testable returns the Grouped rows that may be held out: a group with an
// added image, or with one that has no truth, always trains.
func (d *Dataset) testable(rows []int, seed int) [][]int {
	return slices.DeleteFunc(Grouped(rows, d.Copies, seed), func(group []int) bool {
		return slices.ContainsFunc(group, func(row int) bool {
			return row >= d.Loaded() || holds(d.Unjudged, row) || d.Guessed(row)
		})
	})
}

// TrainGroups returns, for each training image, the ascending places in Train of
// itself and its copies: all that must be left out for it to be unseen.
func (d *Dataset) TrainGroups() [][]int {
	places, groups := Sequence(len(d.Train)), make([][]int, len(d.Train))
	for i := range groups {
		groups[i] = places[i : i+1 : i+1]
	}
	for _, rows := range d.Copies {
		var group []int
		for _, row := range rows {
			if place, trains := slices.BinarySearch(d.Train, row); trains {
				group = append(group, place)
			}
		}
		for _, place := range group {
			groups[place] = group
		}
	}
	return groups
}

// TrainingCopiesOfTest returns the ascending training rows that are in a group with a test row.
func (d *Dataset) TrainingCopiesOfTest(groups [][]int) (rows []int) {
	for _, group := range groups {
		if slices.ContainsFunc(group, func(row int) bool { return holds(d.Test, row) }) {
			rows = append(rows, group...)
		}
	}
	slices.Sort(rows)
	return slices.DeleteFunc(rows, func(row int) bool { return !holds(d.Train, row) })
}
