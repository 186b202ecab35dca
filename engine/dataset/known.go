package dataset

import (
	"cmp"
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
	if coverage == nil {
		return k
	}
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

// Mentioned reports, for each word, whether any image is known to have it or to lack it.
func (k Known) Mentioned() []bool {
	mentioned := make([]bool, len(k.presumed))
	for word, count := range WordCounts(k.tags, len(mentioned)) {
		mentioned[word] = count > 0 || !k.presumed[word] && len(k.tags) > 0
	}
	return mentioned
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

// WordMarks returns a hash for each word of the tag lists that hold it. It tells words apart whatever their order.
func WordMarks(tags [][]int32, words int) []uint64 {
	marks := make([]uint64, words)
	for i, list := range tags {
		for _, word := range list {
			marks[word] += priorityOf(i, 0)
		}
	}
	return marks
}

// Commonest returns, ascending, at most limit of the words that the tag lists hold most often.
func Commonest(tags [][]int32, words, limit int) (commonest []int32) {
	counts := WordCounts(tags, words)
	for word, count := range counts {
		if count > 0 {
			commonest = append(commonest, int32(word))
		}
	}
	marks := WordMarks(tags, words)
	slices.SortFunc(commonest, func(a, b int32) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(marks[a], marks[b]))
	})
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

// TrainingOn returns the dataset with only some ascending rows to learn from, and no others to judge.
func (d *Dataset) TrainingOn(rows []int) *Dataset {
	sample := *d
	sample.Train, sample.Test, sample.unfolded = rows, nil, nil
	return &sample
}

// Shares returns the share of the images that has each word, of those in which it is known.
func (k Known) Shares() []float32 {
	shares, known := make([]float32, len(k.presumed)), slices.Repeat([]int{len(k.tags)}, len(k.presumed))
	for _, words := range k.Patterns() {
		images, _ := k.Split(words[0])
		for _, word := range words {
			known[word] = len(images)
		}
	}
	for word, count := range WordCounts(k.tags, len(shares)) {
		shares[word] = float32(count) / float32(max(known[word], 1))
	}
	return shares
}
