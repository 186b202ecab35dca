package tagger

import (
	"context"
	"slices"

	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/projection"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "2pknn", Version: "1",
			Summary: "two-pass nearest neighbours: each word's nearest images vote (cross-media paper, section 3.3.4)",
			Settings: slices.Concat(setting.Specs{
				setting.Int("m", 3, 1, 1000, "nearest images taken for each word").Tuned("1 2 3 4 6"),
				setting.Float("w", 12, 0, 1e4,
					"how fast a vote weakens with distance, in mean distances").Tuned("4 6 8 10 12 16 24"),
				setting.Float("blend", 0, 0, 1,
					"the weight, in a geometric mean with the votes, of the projection's own regression onto the tags"),
				setting.Bool("learn", false,
					"learn a weight for each feature, or each group of directions, by a large-margin "+
						"loss (2PKNN-ML); with fit none, columns learns one for each column of each feature").
					Or("columns"),
			}, NormSpecs("train")),
		},
		Needs: NeedsNeighbours, Can: Explain | LeaveOut,
		Fit: fitTwoPass,
	})
}

func fitTwoPass(ctx context.Context, in Input, s setting.Values) (Model, error) {
	var learned []float32
	var err error
	if _, projected := in.Space.(*projection.Canonical); s.Text("learn") == "columns" && !projected {
		in.Space, err = learnColumns(ctx, in, s.Int("m"))
	} else if s.Text("learn") != "false" {
		learned, err = learnMargins(ctx, in, s.Int("m"))
	}
	if err != nil {
		return nil, err
	}
	votes := neighbourVote{
		in: in,
		voters: weighted(learned, func(ctx context.Context, q neighbour.Queries) (neighbour.Lists, error) {
			return q.NearestByWord(ctx, in.Tags, in.Words, s.Int("m"))
		}),
		weigh: func(voters []neighbour.Neighbour, weights []float32) {
			var total float32
			for i, voter := range voters {
				weights[i] = voter.Distance
				total += voter.Distance
			}
			softmin(weights, float32(s.Float("w"))*float32(len(voters))/max(total, 1e-20))
		},
		finish: func(sums []float32, _ []neighbour.Neighbour) { shareOut(sums) },
	}
	return blend(votes, in, s.Float("blend"))
}
