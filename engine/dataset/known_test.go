package dataset

import (
	"reflect"
	"testing"
)

func TestKnown(t *testing.T) {
	// Word 0 is known everywhere, 1 and 2 in the same two images, 3 only where it is present, and 4 nowhere.
	tags := [][]int32{{0, 1}, {3}, {2}}
	k := NewKnown(tags, []Coverage{
		{Unknown: []int32{3, 4}}, {Partial: true, Absent: []int32{0}}, {Partial: true, Absent: []int32{0, 1}},
	}, 5)
	for name, c := range map[string][2]any{
		"patterns":       {k.Patterns(), [][]int32{{1, 2}}},
		"shares":         {k.Shares(), []float32{1.0 / 3, 0.5, 0.5, 1.0 / 3, 0}},
		"mentioned":      {k.Mentioned(), []bool{true, true, true, true, false}},
		"all are listed": {NewKnown(tags, nil, 5).Mentioned(), []bool{true, true, true, true, true}},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}
