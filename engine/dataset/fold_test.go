package dataset

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNoFoldOrSplitPartsCopiesOrTestsWhatItCannotJudge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, seed := rapid.IntRange(40, 90).Draw(t, "images"), rapid.IntRange(0, 99).Draw(t, "seed")
		d := &Dataset{
			Images: make([]Image, n), Tags: make([][]int32, n), Train: Sequence(n)[2:], Untagged: []int{0, 1},
			Unjudged: []int{2, 3}, Additions: []int{n - 3}, Copies: [][]int{{4, n - 1}},
		}
		for row := 5; row < n-6; row += 4 {
			d.Copies = append(d.Copies, []int{row, row + 1, row + 2})
		}
		parts, heldOut := []*Dataset{d.Redrawn(0.3, false, seed), d.Redrawn(0.3, true, seed)}, 0
		for index := range MaxFolds {
			fold, err := d.Fold(index, seed)
			if err != nil {
				t.Fatal(err)
			}
			parts, heldOut = append(parts, fold), heldOut+len(fold.Test)
		}
		if heldOut != n-8 {
			t.Errorf("the folds hold out %d of %d images", heldOut, n)
		}
		for _, part := range parts {
			for _, group := range d.Copies {
				if slices.ContainsFunc(group, func(row int) bool { return part.RoleOf(row) != part.RoleOf(group[0]) }) {
					t.Errorf("the copies %v are parted", group)
				}
			}
			if part.Test[0] < 5 || slices.Max(part.Test) >= n-3 || len(part.Train)+len(part.Test) != n-2 {
				t.Errorf("train is %v, and test %v", part.Train, part.Test)
			}
		}
	})
}

func TestStateOfAWord(t *testing.T) {
	d := &Dataset{
		Tags: [][]int32{{0}, {0}, {0}, nil}, Train: []int{0, 1, 2}, Untagged: []int{3},
		Coverage: []Coverage{{}, {Unknown: []int32{1}}, {Absent: []int32{1}, Partial: true}, {}},
	}
	for row, want := range [][]State{
		{Present, Absent, Absent}, {Present, Unknown, Absent}, {Present, Absent, Unknown}, {Unknown, Unknown, Unknown},
	} {
		if got := []State{d.State(row, 0), d.State(row, 1), d.State(row, 2)}; !slices.Equal(got, want) {
			t.Errorf("row %d has %v, want %v", row, got, want)
		}
	}
}
