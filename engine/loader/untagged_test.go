package loader

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"egsh/engine/dataset"
)

// archive has photos 0.png, 1.png…, and a tag file in which so many have a tag and two more a blank cell.
func archive(t *testing.T, photos, tagged int) string {
	files := map[string]string{"tags.csv": "image,tags\n", "truth.csv": "image,tags\n"}
	for i := range photos {
		files[fmt.Sprintf("img/%d.png", i)] = fmt.Sprint("#", i)
		if i < tagged {
			files["tags.csv"] += fmt.Sprintf("%d.png,%s\n", i, []string{"sky", "sea"}[i%2])
		} else if i < tagged+2 {
			files["tags.csv"] += fmt.Sprintf("%d.png,\n", i)
		}
		if i%2 == 0 {
			files["truth.csv"] += fmt.Sprintf("%d.png,sea\n", i)
		}
	}
	return folderOf(t, files)
}

func roleCounts(d *dataset.Dataset) []int { return []int{len(d.Train), len(d.Test), len(d.Untagged)} }

func TestBlankAndUnlistedPhotosAreUntagged(t *testing.T) {
	root := archive(t, 14, 10)
	for seed := range 5 {
		d, _ := mustLoad(t, root, "tags=tags.csv", fmt.Sprint("seed=", seed))
		equal(t, roleCounts(d), "[8 2 4]")
		equal(t, idsOf(dataset.Pick(d.Images, d.Untagged)), "[10 11 12 13]")
		split, err := Split(d, parse(t, SplitSettings, "test_share=0.5"))
		equal(t, []any{roleCounts(split), split.Untagged, err}, "[[5 5 4] [10 11 12 13] <nil>]")
	}
	d, _ := mustLoad(t, root, "tags=tags.csv", "keep_untagged=false")
	equal(t, roleCounts(d), "[8 2 0]")
}

func TestFewTagsOrNone(t *testing.T) {
	root := archive(t, 20, 6)
	d, notes := mustLoad(t, root, "tags=tags.csv")
	equal(t, roleCounts(d), "[6 0 14]")
	mentions(t, notes, "test_share=0")
	d, _ = mustLoad(t, root, "tags=tags.csv", "test_share=0.5")
	equal(t, roleCounts(d), "[3 3 14]")
	d, err := Split(d, parse(t, SplitSettings, "test_share=0"))
	equal(t, []any{roleCounts(d), err}, "[[6 0 14] <nil>]")

	d, _ = mustLoad(t, root+"/img")
	equal(t, []any{roleCounts(d), d.Words}, "[[0 0 20] []]")
	_, err = Split(d, parse(t, SplitSettings))
	mentions(t, err, "tag more")
	d, _ = mustLoad(t, "demo", "images=20", "test_share=0")
	equal(t, roleCounts(d), "[20 0 0]")
}

func TestOnlyImagesWithATruthAreJudged(t *testing.T) {
	d, _ := mustLoad(t, archive(t, 40, 40), "tags=tags.csv", "truth=truth.csv")
	split, errSplit := Split(d, parse(t, SplitSettings))
	fold, errFold := d.Fold(0, 1)
	if errSplit != nil || errFold != nil {
		t.Fatal(errSplit, errFold)
	}
	equal(t, slices.Equal(d.Test, split.Test), "true")
	for _, part := range []*dataset.Dataset{d, split, fold} {
		_, judged, _ := strings.Cut(outline(part), "|")
		if len(part.Test) == 0 || strings.Count(judged, "=sea") != len(part.Test) {
			t.Errorf("judged by%s", judged)
		}
		for _, row := range part.Test {
			equal(t, row%2, "0")
		}
	}
}
