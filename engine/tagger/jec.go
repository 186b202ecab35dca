package tagger

import (
	"context"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "jec", Version: "1",
			Summary: "JEC's transfer: the nearest image's tags, then those of the next few that go with them",
			Settings: setting.Specs{
				setting.Int("k", 5, 1, 1e5, "neighbours in all, the nearest included").Tuned("2 3 5 10"),
			},
		},
		Needs: NeedsNeighbours, Can: Explain | LeaveOut,
		Fit: fitJEC,
	})
}

// fitJEC scores the nearest image's tags from 1 to 2, commonest highest, and the rest below 1.
func fitJEC(ctx context.Context, in Input, s setting.Values) (Model, error) {
	together, err := cache.Memo(ctx, in.Key.With("together"), func() (*linalg.Matrix, error) {
		if err := work.Reserve(4*float64(in.Words)*float64(in.Words), "the table of words that occur together",
			"load with a higher min_count"); err != nil {
			return nil, err
		}
		counts := linalg.NewMatrix(in.Words, in.Words)
		for _, list := range in.Tags {
			for _, a := range list {
				for _, b := range list {
					counts.Row(int(a))[b]++
				}
			}
		}
		return counts, nil
	})
	return neighbourVote{in: in, voters: nearest(s.Int("k")),
		finish: func(sums []float32, voters []neighbour.Neighbour) {
			taken := in.Tags[voters[0].Index]
			for _, word := range taken {
				sums[word] = 0
			}
			for word := range sums {
				// A word that never occurs with those taken still ranks above one that no neighbour has.
				affinity := float32(1) / float32(len(voters)+1)
				for _, other := range taken {
					affinity += together.At(int(other), word)
				}
				sums[word] *= affinity
			}
			ceiling := slices.Max(sums) + 1
			for word := range sums {
				sums[word] /= ceiling
			}
			for _, word := range taken {
				sums[word] = 1 + together.At(int(word), int(word))/float32(len(in.Tags))
			}
		}}, err
}
