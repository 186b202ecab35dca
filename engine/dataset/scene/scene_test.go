package scene

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset/photo"
)

func TestPixelsChangeOnlyWithTheVersion(t *testing.T) {
	pinned := map[int]string{2: "23a14b02e7a6bfe6"}
	hash, p := sha256.New(), &photo.Photo{}
	for seed := range uint64(300) {
		Draw(seed, p)
		hash.Write(slices.Concat(p.Planes[:]...))
	}
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != pinned[Version] {
		t.Errorf("the scenes hash to %s; if that is meant, raise Version and pin it", got)
	}
}

func TestScenesDependOnlyOnTheSeed(t *testing.T) {
	reused := &photo.Photo{}
	rapid.Check(t, func(t *rapid.T) {
		seed, fresh := rapid.Uint64().Draw(t, "seed"), &photo.Photo{}
		Draw(seed, fresh)
		Draw(seed, reused)
		if !reflect.DeepEqual(fresh, reused) || min(fresh.Width, fresh.Height) != 128 ||
			max(fresh.Width, fresh.Height) != 192 {
			t.Fatalf("a %d×%d scene is the wrong size, or depends on the one before", fresh.Width, fresh.Height)
		}
	})
}

func TestTagsAreTrueButIncomplete(t *testing.T) {
	planned, tagged := map[string]int{}, map[string]int{}
	for seed := range uint64(3000) {
		contents, tags := newPlan(seed), Tags(seed)
		if len(tags) < 2 || len(tags) > 5 || !slices.IsSorted(tags) {
			t.Fatalf("seed %d has tags %v", seed, tags)
		}
		for _, word := range contents {
			planned[word]++
		}
		for _, word := range tags {
			if tagged[word]++; !contents.has(word) {
				t.Fatalf("seed %d is tagged %s but holds %v", seed, word, contents)
			}
		}
	}
	if len(tagged) != len(things) || len(planned) != len(things) {
		t.Errorf("of %d things, %d are planned and %d tagged", len(things), len(planned), len(tagged))
	}
	if tagged["clouds"] > planned["clouds"]*9/10 {
		t.Errorf("clouds are tagged in %d of %d scenes", tagged["clouds"], planned["clouds"])
	}
}

func BenchmarkDraw(b *testing.B) {
	p := &photo.Photo{}
	b.ReportAllocs()
	for seed := uint64(0); b.Loop(); seed++ {
		Draw(seed, p)
	}
}
