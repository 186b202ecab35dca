// Package suggest picks the images that are most worth tagging next.
package suggest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/pipeline"
)

// A Strategy is a way of picking.
type Strategy string

// The strategies.
const (
	// Auto covers the collection, and the more so where the tagger is in doubt.
	Auto Strategy = "auto"
	// Cover picks images so that every other has a tagged one near it. It never reads a tag.
	Cover Strategy = "cover"
	// Doubt picks the images that the tagger is least sure of.
	Doubt  Strategy = "doubt"
	Random Strategy = "random"
	// Seek picks the images that are likeliest to have one word.
	Seek Strategy = "seek"
)

// Strategies names those that need no word.
var Strategies = []string{string(Auto), string(Cover), string(Doubt), string(Random)}

// A Request asks for at most N images.
type Request struct {
	Strategy Strategy
	N, Seed  int
	Word     int32 // for Seek
	// Among has the ascending rows that may be picked or learned from. If nil, they are all the Learnable ones.
	Among []int
}

// A Pick is an image to tag. What its strategy does not know is 0 or NaN.
type Pick struct {
	Row int
	// Near is about how many untagged images will have it for their nearest tagged one.
	Near          int
	Doubt, Chance float32
}

var unknown = float32(math.NaN())

// Next returns the images to tag, the best first, and no two of them copies.
func Next(ctx context.Context, p pipeline.Pipeline, r Request) ([]Pick, error) {
	d := p.Data
	if r.Among == nil {
		r.Among = d.Learnable()
	}
	done := d.Described
	if r.Strategy == Seek {
		done = func(row int) bool {
			return d.State(row, r.Word) != dataset.Unknown && d.Origin(row, r.Word) != dataset.FromModel
		}
	}
	tagged, open := part(d, r.Among, done)
	if len(open) == 0 {
		return nil, nil
	}
	switch learned := canLearn(d); {
	case r.Strategy == Seek:
		return seek(ctx, p, open, r)
	case r.Strategy == Random, r.Strategy == Doubt && !learned:
		open = dataset.Shuffled(open, r.Seed)
		return best(open, r.N, func(row int) Pick { return Pick{row, 0, unknown, unknown} }), nil
	case r.Strategy == Doubt:
		doubts, err := doubtsOf(ctx, p, open)
		sortBy(open, doubts)
		return best(open, r.N, func(row int) Pick { return Pick{row, 0, doubts[row], unknown} }), err
	default:
		return cover(ctx, p, r, tagged, open, r.Strategy == Auto && learned)
	}
}

// part divides rows into those that are done, and one of each group of copies in which none is.
func part(d *dataset.Dataset, rows []int, done func(row int) bool) (tagged, open []int) {
	spare := map[int]bool{}
	for _, group := range d.Copies {
		for i, row := range group {
			spare[row] = i > 0 || slices.ContainsFunc(group, done)
		}
	}
	for _, row := range rows {
		if done(row) {
			tagged = append(tagged, row)
		} else if !spare[row] {
			open = append(open, row)
		}
	}
	return tagged, open
}

func sortBy(rows []int, values []float32) {
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
}

func best(rows []int, n int, pick func(row int) Pick) (picks []Pick) {
	for _, row := range rows[:min(n, len(rows))] {
		picks = append(picks, pick(row))
	}
	return picks
}

func seek(ctx context.Context, p pipeline.Pipeline, open []int, r Request) ([]Pick, error) {
	model, err := p.Model(ctx)
	if err != nil {
		return nil, err
	}
	values := make([]float32, len(p.Data.Images))
	keep := func(row int, all []float32) { values[row] = all[r.Word] }
	chance := func(row int) float32 { return values[row] }
	err = model.Chances(ctx, open, keep)
	if pipeline.Uncalibrated(err) || err == nil && math.IsNaN(float64(values[open[0]])) {
		err, chance = model.Scores(ctx, open, keep), func(int) float32 { return unknown }
	}
	sortBy(open, values)
	return best(open, r.N, func(row int) Pick { return Pick{row, 0, unknown, chance(row)} }), err
}
