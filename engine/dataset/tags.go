package dataset

import "slices"

// A State is what is known of one word in one image.
type State uint8

// The states. An unknown word is neither learned from nor judged.
const (
	Absent State = iota
	Present
	Unknown
)

func (s State) String() string { return [...]string{"absent", "present", "unknown"}[s] }

// Coverage says what is known of the words that an image is not tagged with.
// The zero value takes them all for absent, as benchmarks do.
type Coverage struct {
	Absent  []int32 // ascending words that were looked for and not found
	Unknown []int32 // ascending words that were left open
	Partial bool    // words in no list are unknown, not absent
	By      Origins `json:",omitzero"`
}

// Complete reports whether every word is either present or absent.
func (c Coverage) Complete() bool { return !c.Partial && len(c.Unknown) == 0 }

// State returns what is known of a word, given the image's ascending tags.
func (c Coverage) State(tags []int32, word int32) State {
	switch {
	case holds(tags, word):
		return Present
	case holds(c.Unknown, word), c.Partial && !holds(c.Absent, word):
		return Unknown
	}
	return Absent
}

// CoverageOf returns what is known of the words that a row is not tagged with.
func (d *Dataset) CoverageOf(row int) (c Coverage) {
	if d.Coverage != nil {
		c = d.Coverage[row]
	}
	c.Partial = c.Partial || holds(d.Untagged, row)
	return c
}

// State returns what the tags to learn from say of a word in a row.
func (d *Dataset) State(row int, word int32) State { return d.CoverageOf(row).State(d.Tags[row], word) }

// TrainCoverage returns the coverage of each training image, or nil if all their words are known.
func (d *Dataset) TrainCoverage() []Coverage {
	if d.Coverage == nil {
		return nil
	}
	for _, row := range d.Train {
		if !d.CoverageOf(row).Complete() {
			return Pick(d.Coverage, d.Train)
		}
	}
	return nil
}

// TruthOf returns the tags that an image is judged by, which no guess is among.
func (d *Dataset) TruthOf(row int) []int32 {
	if d.Truth != nil {
		return d.Truth[row]
	}
	return d.withoutGuesses(row)
}

// TrueState is State for the tags that an image is judged by.
func (d *Dataset) TrueState(row int, word int32) State {
	switch {
	case d.Truth == nil && d.Origin(row, word) == FromModel:
		return Unknown
	case d.Truth == nil:
		return d.State(row, word)
	case holds(d.Unjudged, row), holds(d.Untagged, row), !holds(d.Judged, word):
		return Unknown
	}
	return Coverage{}.State(d.Truth[row], word)
}

// TrueCoverage is CoverageOf for the tags that an image is judged by, in which what a model said is unknown.
func (d *Dataset) TrueCoverage(row int) Coverage {
	if d.Truth != nil {
		return Coverage{}
	}
	c := d.CoverageOf(row)
	unknown := slices.Sorted(slices.Values(slices.Concat(c.Unknown, c.By.Model)))
	return Coverage{Absent: c.Absent, Unknown: unknown, Partial: c.Partial || c.By.Rest == FromModel}
}

// WordCounts returns how many of the tag lists hold each of so many words.
func WordCounts(tags [][]int32, words int) []int {
	counts := make([]int, words)
	for _, list := range tags {
		for _, word := range list {
			counts[word]++
		}
	}
	return counts
}

// WithoutTestTags returns the dataset as a learner may see it: only training images have tags, and none has a truth.
func (d *Dataset) WithoutTestTags() *Dataset {
	blind := *d
	blind.Tags, blind.Truth, blind.Judged = make([][]int32, len(d.Tags)), nil, nil
	if d.Coverage != nil {
		blind.Coverage = make([]Coverage, len(d.Coverage))
	}
	for _, row := range d.Train {
		if blind.Tags[row] = d.Tags[row]; d.Coverage != nil {
			blind.Coverage[row] = d.Coverage[row]
		}
	}
	return &blind
}
