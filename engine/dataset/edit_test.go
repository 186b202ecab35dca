package dataset

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// album has two training photos, a test photo, and three untagged ones, of which f is a copy of the test photo.
func album() *Dataset {
	d := &Dataset{
		Words: []string{"sea", "sky", "dog"}, Tags: [][]int32{{0}, {0, 1}, {1}, nil, nil, nil},
		Train: []int{0, 1}, Test: []int{2}, Untagged: []int{3, 4, 5}, Copies: [][]int{{2, 5}},
	}
	for _, id := range "abcdef" {
		d.Images = append(d.Images, Image{ID: string(id)})
	}
	return d
}

func say(origin Origin, others Others, s Statement) Edit {
	return Edit{Statements: []Statement{s}, Origin: origin, Others: others}
}

func describe(d *Dataset, row int) string {
	text := d.RoleOf(row).String()
	for word, name := range d.Words {
		if state := d.State(row, int32(word)); state != Unknown {
			text += fmt.Sprintf(" %c%s/%s", "-+"[state], name, d.Origin(row, int32(word)))
		}
	}
	return text
}

func TestWhatAnEditSays(t *testing.T) {
	dog, sea := []string{"dog"}, []string{"sea"}
	guess := say(FromModel, OthersAbsent, Statement{Image: "d", Present: dog, Unknown: sea})
	for _, c := range []struct {
		row   int
		edits []Edit
		want  string
	}{
		{3, []Edit{say(FromUser, OthersAuto, Statement{Image: "d", Present: dog})},
			"train -sea/user -sky/user +dog/user"},
		{3, []Edit{say(FromUser, OthersKept, Statement{Image: "d", Present: dog})}, "train +dog/user"},
		{3, []Edit{say(FromUser, OthersAuto, Statement{Image: "d", Absent: dog})}, "train -dog/user"},
		{3, []Edit{say(FromUser, OthersAbsent, Statement{Image: "d"})}, "train -sea/user -sky/user -dog/user"},
		{3, []Edit{guess}, "train -sky/model +dog/model"},
		{3, []Edit{guess, say(FromUser, OthersAbsent, Statement{Image: "d"})}, "train -sea/user -sky/user +dog/model"},
		{3, []Edit{
			say(FromUser, OthersKept, Statement{Image: "d", Present: dog}),
			say(FromUser, OthersAuto, Statement{Image: "d", Unknown: dog}),
		}, "untagged"},
		{5, []Edit{say(FromUser, OthersKept, Statement{Image: "f", Present: dog})}, "test +dog/user"},
		{1, []Edit{say(FromUser, OthersAuto, Statement{Image: "b", Absent: sea})},
			"train -sea/user +sky/file -dog/file"},
		{1, []Edit{{From: sea, To: "ocean"}}, "train +ocean/file +sky/file -dog/file"},
		{0, []Edit{{From: sea, To: "dog"}}, "train -sky/file +dog/file"},
		{3, []Edit{guess, {From: sea, To: "sky"}}, "train +dog/model"},
		{3, []Edit{guess, {From: dog, To: "sky"}}, "train +sky/model"},
	} {
		if got := describe(album().Edited(c.edits...), c.row); got != c.want {
			t.Errorf("%+v\ngot  %s\nwant %s", c.edits, got, c.want)
		}
	}
}

func anyEdit(t *rapid.T) Edit {
	word := rapid.SampledFrom([]string{"sea", "sky", "dog", "cat", "elk"})
	if rapid.IntRange(0, 4).Draw(t, "kind") == 0 {
		return Edit{From: []string{word.Draw(t, "from")}, To: word.Draw(t, "to")}
	}
	words := rapid.SliceOfN(word, 0, 2)
	return say(
		rapid.SampledFrom([]Origin{FromUser, FromModel}).Draw(t, "origin"),
		rapid.SampledFrom([]Others{OthersAuto, OthersAbsent, OthersKept}).Draw(t, "others"),
		Statement{
			rapid.StringMatching("[a-g]").Draw(t, "image"),
			words.Draw(t, "present"), words.Draw(t, "absent"), words.Draw(t, "unknown"),
		})
}

// Undo and a reload replay edits all at once, so that must give what they gave one at a time.
func TestEditsReplayAndGuessesNeverJudge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original, edits := album(), rapid.SliceOfN(rapid.Custom(anyEdit), 1, 12).Draw(t, "edits")
		together, singly := original.Edited(edits...), original
		for _, edit := range edits {
			singly = singly.Edited(edit)
		}
		if !reflect.DeepEqual(original, album()) {
			t.Fatal("an edit wrote to the original")
		}
		if slices.Contains(together.Train, 5) {
			t.Fatal("the copy of a test photo trains")
		}
		for row := range together.Images {
			if a, b := describe(together, row), describe(singly, row); a != b {
				t.Fatalf("row %d is %q at once, and %q one at a time", row, a, b)
			}
			for word := range int32(len(together.Words)) {
				judges := together.TrueState(row, word) != Unknown || slices.Contains(together.TruthOf(row), word)
				if judges && together.Origin(row, word) == FromModel {
					t.Fatalf("a guess judges word %d of row %d", word, row)
				}
			}
		}
	})
}
