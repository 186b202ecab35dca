// Package audit finds the training tags that are most likely to be wrong or missing.
//
// A left-out probability says much, but not all: a rare word is unlikely even where it is right, an image with
// few tags more often lacks one, and its neighbours speak best where they share its other tags. How much each
// clue counts differs between collections, so it is learned from each. Faults are planted in copies of the
// tags, and two logistic regressions learn to find those. An image's left-out scores owe nothing to its own
// tags, so planting needs no refit.
package audit

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/tagger/logistic"
	"egsh/engine/work"
)

// A Suspect is a training tag that may be wrong, or one that may be missing.
type Suspect struct {
	Reference int
	Word      int32
	Chance    float32 // that the image has the word, judged with the image left out

	clues     clues
	suspicion float64
}

const (
	// plantedShare of the tags is spoilt in each copy, and there are copies of about plantedImages in all.
	plantedShare  = 0.1
	plantedImages = 15000
	mostCopies    = 20
	// scoredBlock is how many images' probabilities are held at once.
	scoredBlock = 8192
)

// A finding is what one image gives: its suspects, and those of its spoilt copies with whether each was planted.
type finding struct {
	wrong, missing []Suspect
	planted        []example
}

type example struct {
	clues
	tagged, fault bool
}

// Run returns every training tag, the most doubtful first, and each image's likeliest absent words, the
// likeliest to be missing first. It passes over unknown words, and those that the user has settled.
func Run(ctx context.Context, p pipeline.Pipeline) (wrong, missing []Suspect, err error) {
	model, err := p.Model(ctx)
	if err != nil {
		return nil, nil, err
	}
	c := newCollection(model.Input.Data)
	if err := c.findNeighbours(ctx, p); err != nil {
		return nil, nil, err
	}
	images := len(c.tags)
	// Its own stream keeps the planted faults apart from those of Corrupt, whatever the seed there.
	random, copies := rand.New(rand.NewPCG(1, 10)), make([][][]int32, min(max(plantedImages/images, 1), mostCopies))
	for i := range copies {
		copies[i] = spoil(c.tags, plantedShare, random)
	}
	findings, stride := make([]finding, images), max(images/plantedImages, 1)
	advance := work.Track(ctx, "audit", images)
	for block := range slices.Chunk(dataset.Sequence(images), scoredBlock) {
		predicted, err := model.Predict(ctx, tagger.Query{LeftOut: block}, metric.Choice{Min: 0.5}, true)
		if err != nil {
			return nil, nil, err
		}
		work.For(ctx, len(block), func(at int) {
			i := block[at]
			im := image{c, i, predicted.Scores.Row(at), predicted.Probabilities.Row(at)}
			findings[i].wrong, findings[i].missing = im.suspects(c.tags[i])
			if i%stride == 0 && !c.data.Guessed(c.data.Train[i]) {
				for _, spoilt := range copies {
					findings[i].planted = append(findings[i].planted, im.examples(spoilt[i])...)
				}
			}
		})
		advance(len(block))
	}
	var planted []example
	for _, f := range findings {
		wrong, missing = append(wrong, f.wrong...), append(missing, f.missing...)
		planted = append(planted, f.planted...)
	}
	rank(ctx, wrong, planted, true)
	rank(ctx, missing, planted, false)
	return wrong, missing, ctx.Err()
}

// examples returns the suspects among an image's spoilt tags, with which of them the spoiling made.
func (im image) examples(spoilt []int32) (all []example) {
	wrong, missing := im.suspects(spoilt)
	for i, s := range slices.Concat(wrong, missing) {
		tagged := i < len(wrong)
		all = append(all, example{s.clues, tagged, tagged != slices.Contains(im.tags[im.reference], s.Word)})
	}
	return all
}

// rank sorts the suspects that are tags, or those that are not, by what the planted faults teach.
func rank(ctx context.Context, suspects []Suspect, planted []example, tagged bool) {
	// Where there is little to learn from, a tag is doubted by how far its odds fall below its word's share.
	prior := make([]float64, clueCount)
	if prior[logOdds] = 1; tagged {
		prior[logOdds], prior[logShare], prior[constant] = -1, 1, -2
	}
	var unit float32 = 1e-30 // Taggers' scores come in any.
	for _, s := range suspects {
		unit = max(unit, s.clues[score], -s.clues[score])
	}
	var examples logistic.Examples
	for _, e := range planted {
		if e.tagged == tagged {
			inputs := e.inputs(unit)
			examples.Add(e.fault, 1, inputs[:]...)
		}
	}
	weights := logistic.Fit(ctx, examples, prior, caution)
	for i, s := range suspects {
		for j, x := range s.clues.inputs(unit) {
			suspects[i].suspicion += weights[j] * x
		}
	}
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(b.suspicion, a.suspicion) })
}

// caution is the ridge that holds the weights to their prior.
const caution = 1
