package audit

import (
	"context"
	"errors"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

const (
	// An image has so many voters, from among at most so many training images.
	voters, mostEligible = 200, 8000
	// A vote weighs the voter's kernel value, relative to the nearest's, to the power of sharpness.
	sharpness = 12
	// kinship multiplies a vote for each tag that the voter shares with the image.
	kinship = 4.5
)

type voter struct {
	reference int32
	weight    float32
}

// findNeighbours gives each image its voters, of which it and its copies are none.
func (c *collection) findNeighbours(ctx context.Context, p pipeline.Pipeline) error {
	d := c.data
	eligible := dataset.Subset(len(d.Train), mostEligible)
	k, err := p.KernelOn(dataset.Pick(d.Train, eligible), 1)
	if errors.Is(err, pipeline.ErrNoFeatures) {
		return nil
	} else if err != nil {
		return err
	}
	c.neighbours = make([][]voter, len(d.Train))
	groups, advance := d.TrainGroups(), work.Track(ctx, "neighbours", len(d.Train))
	for block := range slices.Chunk(dataset.Sequence(len(d.Train)), 1024) {
		similarity, err := k.Rows(ctx, dataset.Batch{Rows: dataset.Pick(d.Train, block)})
		if err != nil {
			return err
		}
		work.For(ctx, len(block), func(at int) {
			i, row, nearest := block[at], similarity.Row(at), 0.0
			c.neighbours[i] = make([]voter, 0, min(voters, len(row)))
			for _, place := range metric.Top(row, voters) {
				if other := eligible[place]; !slices.Contains(groups[i], other) && row[place] > 0 {
					nearest = max(nearest, float64(row[place]))
					weight := math.Pow(float64(row[place])/nearest, sharpness)
					c.neighbours[i] = append(c.neighbours[i], voter{int32(other), float32(weight)})
				}
			}
		})
		advance(len(block))
	}
	return ctx.Err()
}

// A poll has the votes for each word, and then those of all voters.
type poll struct{ plain, kindred []float32 }

func (im image) poll(tags []int32) poll {
	all := len(im.counts)
	p := poll{make([]float32, all+1), make([]float32, all+1)}
	if im.neighbours == nil {
		return p
	}
	for _, v := range im.neighbours[im.reference] {
		const mostShared = 8 // Images with dozens of tags would otherwise overflow a float32.
		kindred, shared := v.weight, 0
		for _, word := range im.tags[v.reference] {
			if shared < mostShared && slices.Contains(tags, word) {
				kindred, shared = kindred*kinship, shared+1
			}
		}
		for _, word := range im.tags[v.reference] {
			p.plain[word] += v.weight
			p.kindred[word] += kindred
		}
		p.plain[all] += v.weight
		p.kindred[all] += kindred
	}
	return p
}

// of returns a word's shares of the two votes, both above 0. A tag makes no kin of its own voters.
func (p poll) of(word int32, tagged bool, share float32) (plain, kindred float32) {
	const doubt = 0.02 // a voter who knows only how common the word is
	all := len(p.plain) - 1
	in, out := p.kindred[word], max(p.kindred[all]-p.kindred[word], 0)
	if tagged {
		in /= kinship
	}
	return p.plain[word]/max(p.plain[all], 1) + 1e-4, (in + doubt*share) / (in + out + doubt)
}
