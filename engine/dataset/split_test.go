package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset/copies"
	"egsh/engine/work/cache"
)

func TestSplitsKeepCopiesTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		photos := rapid.SliceOfN(rapid.IntRange(0, 60), 2, 80).Draw(t, "photos")
		share, seed := rapid.Float64Range(0.05, 0.95).Draw(t, "share"), rapid.IntRange(0, 99).Draw(t, "seed")
		images, tags := make([]Image, len(photos)), make([][]int32, len(photos))
		for row, photo := range photos {
			images[row].Hash = cache.Key(strconv.Itoa(photo))
			tags[row] = rapid.SliceOfDistinct(rapid.Int32Range(0, 4), rapid.ID).Draw(t, "tags")
		}
		d := &Dataset{Images: images, Tags: tags, Words: make([]string, 5), Train: Sequence(len(images))}
		d.Copies = copies.Equal(len(images), func(row int) (cache.Key, bool) {
			return images[row].Hash, images[row].Hash != ""
		})
		for _, stratified := range []bool{false, true} {
			roles := d.Redrawn(share, stratified, seed).Roles()
			for row, photo := range photos {
				if first := slices.Index(photos, photo); roles[first] != roles[row] {
					t.Fatalf("rows %d and %d are one photo, on two sides", first, row)
				}
			}
		}
	})
}

func TestStratifiedSplitBalancesEveryWord(t *testing.T) {
	const count, words, share = 1000, 40, 0.25
	random := rand.New(rand.NewPCG(1, 2))
	d := &Dataset{Images: make([]Image, count), Tags: make([][]int32, count), Train: Sequence(count)}
	d.Words = make([]string, words)
	for row := range count {
		for word := range int32(words) {
			if random.Float64() < 0.4/float64(word+1) {
				d.Tags[row] = append(d.Tags[row], word)
			}
		}
	}
	worstMiss := func(split *Dataset) (worst float64) {
		if got := len(split.Test); got != count*share {
			t.Errorf("%d test images", got)
		}
		var surplus [words]float64
		for row, tags := range d.Tags {
			for _, word := range tags {
				if surplus[word] -= share; split.RoleOf(row) == Test {
					surplus[word]++
				}
			}
		}
		for _, s := range surplus {
			worst = max(worst, math.Abs(s))
		}
		return worst
	}
	stratified := d.Redrawn(share, true, 1)
	if got, chance := worstMiss(stratified), worstMiss(d.Redrawn(share, false, 1)); got > 1 || chance < 3 {
		t.Errorf("a word misses its share by %v images, and by %v in a random split", got, chance)
	}
	again, other := d.Redrawn(share, true, 1), d.Redrawn(share, true, 2)
	if !slices.Equal(stratified.Test, again.Test) || slices.Equal(stratified.Test, other.Test) {
		t.Error("the seed does not decide the split")
	}
}
