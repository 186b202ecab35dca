package suggest

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/pipeline"
)

// Offered returns the training images that a seed offers to every strategy: nine in ten of them,
// so that seeds also vary a strategy that draws nothing.
func Offered(d *dataset.Dataset, seed int) []int {
	rows := slices.DeleteFunc(slices.Clone(d.Train), func(row int) bool { return !d.Described(row) })
	// Random takes rows in the order of the seed, so another order leaves some out.
	return slices.Sorted(slices.Values(dataset.Shuffled(rows, -1-seed)[len(rows)/10:]))
}

// Replay hides the training tags, and reveals those of the images that a strategy asks for, r.N at a time.
// On reaching each of the ascending budgets, it calls reached with the pipeline on the tags revealed.
// It stops early if the images run out.
func Replay(ctx context.Context, p pipeline.Pipeline, r Request, budgets []int,
	reached func(pipeline.Pipeline) error,
) error {
	whole, batch := p.Data, r.N
	r.Among = Offered(whole, r.Seed)
	var revealed []int
	for _, budget := range budgets {
		for len(revealed) < budget {
			ask, now := r, revealing(whole, revealed)
			// A revealed image in which the word is unknown would be sought for ever.
			if r.Strategy == Seek {
				ask.Among = slices.DeleteFunc(slices.Clone(r.Among), func(row int) bool {
					return now.RoleOf(row) == dataset.Training && now.TrueState(row, r.Word) == dataset.Unknown
				})
			}
			if ask.N = min(batch, budget-len(revealed)); r.Strategy == Seek && !hasWord(now, r.Word) {
				ask.Strategy = Cover // There is nothing to seek more of yet.
			}
			picks, err := Next(ctx, p.On(now), ask)
			if err != nil || len(picks) == 0 {
				return err
			}
			for _, pick := range picks {
				revealed = append(revealed, pick.Row)
			}
		}
		if err := reached(p.On(revealing(whole, revealed))); err != nil {
			return err
		}
	}
	return nil
}

func hasWord(d *dataset.Dataset, word int32) bool {
	return slices.ContainsFunc(d.Train, func(row int) bool { return d.State(row, word) == dataset.Present })
}

// revealing returns the dataset with no training image but some, and nothing left of the others' tags.
func revealing(d *dataset.Dataset, rows []int) *dataset.Dataset {
	roles := d.Roles()
	for _, row := range d.Train {
		roles[row] = dataset.Untagged
	}
	for _, row := range rows {
		roles[row] = dataset.Training
	}
	part := d.WithRoles(roles)
	part.Tags, part.Coverage, part.Additions = slices.Clone(d.Tags), slices.Clone(d.Coverage), nil
	for _, row := range part.Untagged {
		if part.Tags[row] = nil; part.Coverage != nil {
			part.Coverage[row] = dataset.Coverage{}
		}
	}
	return part
}
