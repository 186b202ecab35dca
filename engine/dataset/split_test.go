package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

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
		for _, isTest := range [][]bool{RandomSplit(images, share, seed), StratifiedSplit(images, tags, 5, share, seed)} {
			for row, photo := range photos {
				if first := slices.Index(photos, photo); isTest[first] != isTest[row] {
					t.Fatalf("rows %d and %d are one photo, on two sides", first, row)
				}
			}
		}
	})
}

func TestStratifiedSplitBalancesEveryWord(t *testing.T) {
	const count, words, share = 1000, 40, 0.25
	random := rand.New(rand.NewPCG(1, 2))
	d := &Dataset{Images: make([]Image, count), Tags: make([][]int32, count)}
	for row := range count {
		for word := range int32(words) {
			if random.Float64() < 0.4/float64(word+1) {
				d.Tags[row] = append(d.Tags[row], word)
			}
		}
	}
	worstMiss := func(isTest []bool) (worst float64) {
		if got := len(d.WithSplit(isTest).Test); got != count*share {
			t.Errorf("%d test images", got)
		}
		var surplus [words]float64
		for row, tags := range d.Tags {
			for _, word := range tags {
				if surplus[word] -= share; isTest[row] {
					surplus[word]++
				}
			}
		}
		for _, s := range surplus {
			worst = max(worst, math.Abs(s))
		}
		return worst
	}
	stratified := StratifiedSplit(d.Images, d.Tags, words, share, 1)
	if got, chance := worstMiss(stratified), worstMiss(RandomSplit(d.Images, share, 1)); got > 1 || chance < 3 {
		t.Errorf("a word misses its share by %v images, and by %v in a random split", got, chance)
	}
	if !slices.Equal(stratified, StratifiedSplit(d.Images, d.Tags, words, share, 1)) || slices.Equal(stratified, StratifiedSplit(d.Images, d.Tags, words, share, 2)) {
		t.Error("the seed does not decide the split")
	}
}
