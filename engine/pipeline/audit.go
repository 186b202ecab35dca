package pipeline

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

// A Suspect is a training tag that may be wrong, or one that may be missing.
type Suspect struct {
	Reference int
	Word      int32
	Chance    float32 // that the image has the word, judged with the image left out
	suspicion float32
}

// Audit returns every training tag, the most doubtful first, and each image's
// two likeliest missing tags, the likeliest first.
//
// A rare word is unlikely even where it is right, so a tag is doubted by its
// chance relative to the mean chance of that word's other uses.
func (m *Model) Audit(ctx context.Context) (wrong, missing []Suspect, err error) {
	tags, untried := m.Input.Tags, m.UncalibratedWords()
	advance := work.Track(ctx, "audit", len(tags))
	for block := range slices.Chunk(dataset.Sequence(len(tags)), tagger.MaxLeftOut) {
		scores, err := m.Score(ctx, tagger.Query{LeftOut: block})
		if err != nil {
			return nil, nil, err
		}
		if scores, err = m.Probabilities(ctx, tagger.Query{LeftOut: block}, scores); err != nil {
			return nil, nil, err
		}
		for i, image := range block {
			chances := scores.Row(i)
			for _, word := range tags[image] {
				wrong, chances[word] = append(wrong, Suspect{image, word, chances[word], 0}), -1
			}
			for _, word := range untried {
				chances[word] = -1
			}
			for _, word := range metric.Top(chances, 2) {
				if chances[word] >= 0 {
					missing = append(missing, Suspect{image, word, chances[word], chances[word]})
				}
			}
		}
		advance(len(block))
	}
	totals, counts := make([]float32, m.Input.Words), dataset.WordCounts(tags, m.Input.Words)
	for _, s := range wrong {
		totals[s.Word] += s.Chance
	}
	for i, s := range wrong {
		wrong[i].suspicion = (totals[s.Word] - s.Chance) / float32(counts[s.Word]) / max(s.Chance, 1e-12)
	}
	for _, list := range [][]Suspect{wrong, missing} {
		slices.SortStableFunc(list, func(a, b Suspect) int { return cmp.Compare(b.suspicion, a.suspicion) })
	}
	return wrong, missing, ctx.Err()
}

// Corrupt returns a dataset in which a seeded share of the training tags is spoilt: half
// of them removed, and half swapped for the word of another tag drawn at random.
func Corrupt(d *dataset.Dataset, share float64, seed int) *dataset.Dataset {
	random, all := rand.New(rand.NewPCG(uint64(seed), 9)), slices.Concat(dataset.Pick(d.Tags, d.Train)...)
	spoilt := *d
	spoilt.Tags = slices.Clone(d.Tags)
	for _, row := range d.Train {
		var tags []int32
		for _, word := range d.Tags[row] {
			draw, other := random.Float64(), all[random.IntN(len(all))]
			if draw >= share {
				tags = append(tags, word)
			} else if draw < share/2 && !slices.Contains(d.Tags[row], other) {
				tags = append(tags, other)
			}
		}
		slices.Sort(tags)
		spoilt.Tags[row] = slices.Compact(tags)
	}
	return &spoilt
}
