package metric

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"egsh/engine/linalg"
	"egsh/engine/method/setting"
)

// A Choice says how an image's tags are chosen from its scores.
type Choice struct {
	N int // the most tags for an image, or 0 for no limit
	// Min is the least probability of a tag, or 0 for none. With LearnedMin each word has its own.
	Min        float64
	LearnedMin bool
	// FirstTies gives a tie to the word that comes first in the vocabulary, as published code does. That
	// heaps spare tags on a few words, and flatters the precision of all others. Otherwise ties are drawn.
	FirstTies bool
}

// UsualTags is how many tags the field gives each image.
const UsualTags = 5

// ChoiceSpecs declares the settings of a Choice.
var ChoiceSpecs = setting.Specs{
	setting.Int("n", UsualTags, 1, 1e6, "tags for each image; with min, the most"),
	setting.Float("min", 0, 0, 1,
		"give every tag whose probability is at least this; auto learns thresholds on left-out images, and 0 is off").
		Or("auto"),
	setting.Choice("ties", []string{"random", "first"},
		"draw among words of equal score, or take the first in the vocabulary, as published code does"),
}

// NewChoice reads the settings of ChoiceSpecs. Under a min, n limits the tags only if it was asked for.
func NewChoice(s setting.Values, askedForN bool) Choice {
	c := Choice{
		N: s.Int("n"), Min: s.Float("min"), LearnedMin: s.Text("min") == "auto", FirstTies: s.Text("ties") == "first",
	}
	if c.Thresholded() && !askedForN {
		c.N = 0
	}
	return c
}

// Thresholded reports whether tags must be likely enough, so that images get different numbers of them.
func (c Choice) Thresholded() bool { return c.Min > 0 || c.LearnedMin }

// MinText returns the setting min, or "" if it is off.
func (c Choice) MinText() string {
	switch {
	case c.LearnedMin:
		return "auto"
	case c.Min > 0:
		return setting.FormatFloat(c.Min)
	}
	return ""
}

// A Prediction is what a tagger says of some images.
type Prediction struct {
	Words []string
	// Seeds has a text for each image that, with a word's own, decides ties: never a place in any list.
	Seeds  []string
	Scores *linalg.Matrix `json:"-"` // images × words
	// Probabilities is like Scores, and Thresholds has each word's learned least probability. Either may be nil.
	Probabilities *linalg.Matrix `json:"-"`
	Thresholds    []float32
	// ByProbability ranks words by Probabilities even where no threshold is asked for.
	ByProbability bool
}

// CanChoose reports whether the prediction holds all that a choice reads.
func (p Prediction) CanChoose(c Choice) bool {
	return (!c.Thresholded() || p.Probabilities != nil) && (!c.LearnedMin || p.Thresholds != nil)
}

// Passes reports whether a word is likely enough in an image.
func (p Prediction) Passes(c Choice, image int, word int32) bool {
	switch {
	case c.LearnedMin:
		return p.Probabilities.At(image, int(word)) >= p.Thresholds[word]
	case c.Min > 0:
		return p.Probabilities.At(image, int(word)) >= float32(c.Min)
	}
	return true
}

// Choose returns an image's tags, best first.
func (p Prediction) Choose(c Choice, image int) []int32 {
	scores := p.Scores.Row(image)
	values, limit := scores, min(cmp.Or(c.N, len(scores)), len(scores))
	if p.ByProbability || c.Thresholded() {
		values = p.Probabilities.Row(image)
	}
	var seed uint64
	if !c.FirstTies {
		seed = xxh3.HashString(p.Seeds[image])
	}
	better := func(a, b int32) int {
		if order := cmp.Or(cmp.Compare(values[b], values[a]),
			cmp.Compare(scores[b], scores[a])); order != 0 || c.FirstTies {
			return cmp.Or(order, cmp.Compare(a, b))
		}
		return cmp.Compare(xxh3.HashStringSeed(p.Words[a], seed), xxh3.HashStringSeed(p.Words[b], seed))
	}
	var top []int32
	for at, value := range values {
		word, full := int32(at), len(top) == limit
		if full && (value < values[top[limit-1]] || better(word, top[limit-1]) > 0) || !p.Passes(c, image, word) {
			continue
		}
		if full {
			top = top[:limit-1]
		}
		place, _ := slices.BinarySearchFunc(top, word, better)
		top = slices.Insert(top, place, word)
	}
	return top
}

// Top returns the places of the n highest values, highest first, and the earlier first among equals.
// Tags are chosen by Choose, whose ties owe nothing to the order of the words.
func Top(values []float32, n int) []int32 {
	top := make([]int32, 0, min(n, len(values)))
	for place, value := range values {
		if len(top) < cap(top) {
			top = append(top, 0)
		} else if value <= values[top[len(top)-1]] {
			continue
		}
		at := len(top) - 1
		for ; at > 0 && values[top[at-1]] < value; at-- {
			top[at] = top[at-1]
		}
		top[at] = int32(place)
	}
	return top
}
