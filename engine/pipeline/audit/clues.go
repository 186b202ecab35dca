package audit

import (
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/metric"
)

// The clues about one word in one image. None of them counts the word itself among the image's tags.
const (
	constant = iota
	logOdds
	logOddsIfLikely // the part above −3
	score
	logShare // of the other images that have the word
	oddsByShare
	otherTags
	soundTags // the other tags, each by the chance that it is no random word
	logSoundTags
	taggedMass      // the probabilities of the other tags, summed
	logUntaggedMass // likewise for the other words
	logVotes        // by the nearest images
	logKindredVotes // the same, but louder from those that share the other tags
	clueCount
)

type clues [clueCount]float32

func (c clues) inputs(scoreUnit float32) (inputs [clueCount]float64) {
	for i, x := range c {
		inputs[i] = float64(x)
	}
	inputs[score] /= float64(scoreUnit)
	return inputs
}

// A collection is the training images, numbered by their place among them.
type collection struct {
	data       *dataset.Dataset
	tags       [][]int32
	counts     []int
	neighbours [][]voter // nil if there are no features
}

func newCollection(d *dataset.Dataset) *collection {
	tags := d.TrainTags()
	return &collection{data: d, tags: tags, counts: dataset.WordCounts(tags, len(d.Words))}
}

// An image is a training image, with what the tagger says of it when it is left out.
type image struct {
	*collection
	reference       int
	scores, chances []float32
}

// mostMissing is how many of an image's absent words are suspected.
const mostMissing = 8

// suspects returns the image's words that are worth a look, were it to have some tags.
func (im image) suspects(tags []int32) (wrong, missing []Suspect) {
	row := im.data.Train[im.reference]
	coverage, absent := im.data.CoverageOf(row), slices.Clone(im.chances)
	var total float32
	for word, chance := range im.chances {
		if !(chance >= 0) || slices.Contains(tags, int32(word)) { // A word that nothing is known of has no probability.
			absent[word] = -1
			continue
		}
		total += chance
		if !coverage.Complete() && coverage.State(im.tags[im.reference], int32(word)) == dataset.Unknown {
			absent[word] = -1
		}
	}
	poll := im.poll(tags)
	suspect := func(word int32, untaggedMass float32) Suspect {
		return Suspect{im.reference, word, im.chances[word], im.clues(word, tags, untaggedMass, poll), 0}
	}
	for _, word := range tags {
		if im.chances[word] >= 0 && !im.data.Settled(row, word) {
			wrong = append(wrong, suspect(word, total))
		}
	}
	for _, word := range metric.Top(absent, mostMissing) {
		if absent[word] >= 0 && !im.data.Settled(row, word) {
			missing = append(missing, suspect(word, total-absent[word]))
		}
	}
	return wrong, missing
}

// share is that of the other training images that have a word.
func (im image) share(word int32) float32 {
	count := im.counts[word]
	if slices.Contains(im.tags[im.reference], word) {
		count--
	}
	return (float32(count) + 0.5) / float32(len(im.tags))
}

func (im image) clues(word int32, tags []int32, untaggedMass float32, votes poll) (c clues) {
	const least = 1e-6
	chance, share := min(max(im.chances[word], least), 1-least), im.share(word)
	c[constant], c[score], c[logShare] = 1, im.scores[word], log(share)
	c[logOdds] = log(chance / (1 - chance))
	c[logOddsIfLikely], c[oddsByShare] = max(c[logOdds]+3, 0), c[logOdds]*c[logShare]
	for _, other := range tags {
		if p := im.chances[other]; other != word && p >= 0 {
			c[otherTags]++
			c[soundTags] += p / (p + plantedShare*im.share(other))
			c[taggedMass] += p
		}
	}
	c[logSoundTags], c[logUntaggedMass] = log(1+c[soundTags]), log(max(untaggedMass, 0)+0.05)
	plain, kindred := votes.of(word, slices.Contains(tags, word), share)
	c[logVotes], c[logKindredVotes] = log(plain), log(kindred)
	return c
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }
