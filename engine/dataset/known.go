package dataset

import (
	"slices"

	"egsh/engine/work/cache"
)

// Known says which words of which images a model may learn from: all but the unknown ones.
//
// A word that is never known to be absent could only be learned as "always", so its unknowns count as absent.
type Known struct {
	tags     [][]int32
	coverage []Coverage // nil if every word is known
	presumed []bool     // for each word, whether it is never known to be absent
}

// NewKnown takes some images' tags and their coverage, which may be nil.
func NewKnown(tags [][]int32, coverage []Coverage, words int) Known {
	k := Known{tags, coverage, make([]bool, words)}
	// An image that is not partial has every word absent but those that it lists.
	absences, whole := make([]int, words), 0
	for i, c := range coverage {
		change, listed := 1, c.Absent
		if !c.Partial {
			change, listed = -1, slices.Compact(slices.Sorted(slices.Values(slices.Concat(tags[i], c.Unknown))))
			whole++
		}
		for _, word := range listed {
			absences[word] += change
		}
	}
	for word, count := range absences {
		k.presumed[word] = whole+count == 0
	}
	return k
}

// Pick returns what is known of some of the images.
func (k Known) Pick(images []int) Known {
	if k.tags = Pick(k.tags, images); k.coverage != nil {
		k.coverage = Pick(k.coverage, images)
	}
	return k
}

// Complete reports whether every word of an image is known.
func (k Known) Complete(image int) bool { return k.coverage == nil || k.coverage[image].Complete() }

// Has reports whether a word of an image is known.
func (k Known) Has(image int, word int32) bool {
	return k.Complete(image) || k.presumed[word] || k.coverage[image].State(k.tags[image], word) != Unknown
}

// Split returns the images in which a word is known, and those in which it is not.
func (k Known) Split(word int32) (known, unknown []int) {
	for image := range k.tags {
		if k.Has(image, word) {
			known = append(known, image)
		} else {
			unknown = append(unknown, image)
		}
	}
	return known, unknown
}

// Patterns groups the words that are unknown somewhere by the images in which they are.
func (k Known) Patterns() (patterns [][]int32) {
	// Listing only where a word differs from the rest of its image keeps the work in proportion to the tags.
	exceptions, anyPartial := make([][]int, len(k.presumed)), false
	for image, c := range k.coverage {
		listed := c.Unknown
		if c.Partial {
			listed, anyPartial = slices.Concat(k.tags[image], c.Absent), true
		}
		for _, word := range listed {
			if k.Has(image, word) == c.Partial {
				exceptions[word] = append(exceptions[word], image)
			}
		}
	}
	places := map[cache.Key]int{}
	for word, images := range exceptions {
		if k.presumed[word] || !anyPartial && images == nil {
			continue
		}
		key := cache.ListsKey(images)
		place, seen := places[key]
		if !seen {
			place, patterns = len(patterns), append(patterns, nil)
			places[key] = place
		}
		patterns[place] = append(patterns[place], int32(word))
	}
	return slices.DeleteFunc(patterns, func(words []int32) bool {
		return !slices.ContainsFunc(Sequence(len(k.tags)), func(image int) bool { return !k.Has(image, words[0]) })
	})
}

// Commonest returns, ascending, at most limit of the words that the tag lists hold most often.
func Commonest(tags [][]int32, words, limit int) (commonest []int32) {
	counts := WordCounts(tags, words)
	for word, count := range counts {
		if count > 0 {
			commonest = append(commonest, int32(word))
		}
	}
	slices.SortStableFunc(commonest, func(a, b int32) int { return counts[b] - counts[a] })
	return slices.Sorted(slices.Values(commonest[:min(limit, len(commonest))]))
}

// Renumbered returns the places of some tags among ascending words, and drops the others.
func Renumbered(tags, words []int32) (places []int32) {
	for _, word := range tags {
		if place, found := slices.BinarySearch(words, word); found {
			places = append(places, int32(place))
		}
	}
	return places
}
