package dataset

import (
	"fmt"
	"slices"
	"testing"

	"egsh/engine/work/cache"
)

func TestAFoldHasNoAddedCopyOfItsTestPhotos(t *testing.T) {
	d := &Dataset{Train: Sequence(20)}
	for i := range d.Train {
		d.Images = append(d.Images, Image{Hash: cache.Key(fmt.Sprint(i))})
	}
	d.Added, d.AddedTags = []Image{d.Images[7], {Hash: "new"}}, [][]int32{{0}, {1}}
	for index := range MaxFolds {
		fold, err := d.Fold(index, 1)
		if err != nil {
			t.Fatal(err)
		}
		want := d.AddedTags
		if slices.Contains(fold.Test, 7) {
			want = want[1:]
		}
		if len(fold.Added) != len(want) || !slices.EqualFunc(fold.AddedTags, want, slices.Equal) {
			t.Errorf("fold %d keeps the added tags %v, want %v", index, fold.AddedTags, want)
		}
	}
}
