package demo

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/dataset/scene"
)

func TestRowsCarryTheirScenesTags(t *testing.T) {
	for _, count := range []int{5, 23, DefaultCount} {
		d := Dataset(count, 0)
		if len(d.Images) != count || len(d.Test) != count/5 || !slices.Equal(d.TrainingSplit(), d.Train) ||
			!d.HasPhotos() {
			t.Fatalf("%d scenes gave %d images and %d for test", count, len(d.Images), len(d.Test))
		}
		distinct := map[string]bool{}
		for i, row := range slices.Concat(d.Train, d.Test) {
			im := d.Images[row]
			distinct[im.ID], distinct[string(im.Hash)] = true, true
			var words []string
			for _, word := range d.Tags[row] {
				words = append(words, d.Words[word])
			}
			if row != i || im.Scene == 0 || !slices.Equal(words, scene.Tags(im.Scene)) {
				t.Fatalf("place %d holds row %d: %+v with %v", i, row, im, words)
			}
		}
		if len(distinct) != 2*count {
			t.Errorf("%d scenes share ids or hashes", count)
		}
	}
}

func TestTheSeedDecides(t *testing.T) {
	d := Dataset(50, 1)
	if !reflect.DeepEqual(d, Dataset(50, 1)) ||
		dataset.PhotosKey(d.Images) == dataset.PhotosKey(Dataset(50, 2).Images) {
		t.Error("the scenes do not follow the seed")
	}
	if !strings.Contains(d.Description, "synthetic") {
		t.Errorf("described as %q", d.Description)
	}
}

func TestWordsAreCommonAndRare(t *testing.T) {
	d := Dataset(DefaultCount, 1)
	uses := make([]int, len(d.Words))
	for _, row := range d.Train {
		for _, word := range d.Tags[row] {
			uses[word]++
		}
	}
	if len(uses) < 30 || slices.Min(uses) < 5 || slices.Max(uses) < 10*slices.Min(uses) {
		t.Errorf("%v are used %v times", d.Words, uses)
	}
}
