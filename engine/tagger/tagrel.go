package tagger

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "tagrel", Version: "1",
			Summary:  "TagRelevance: votes, less those that chance would give (cross-media paper, equation 9)",
			Settings: setting.Specs{setting.Int("k", 10, 1, 1e5, "neighbours that vote").Tuned("2 3 5 10 20 50")},
		},
		Needs: NeedsNeighbours, Can: Explain | LeaveOut,
		Fit: func(_ context.Context, in Input, s setting.Values) (Model, error) {
			counts := dataset.WordCounts(in.Tags, in.Words)
			return neighbourVote{in: in, voters: nearest(s.Int("k")),
				finish: func(sums []float32, voters []neighbour.Neighbour) {
					for word, count := range counts {
						sums[word] -= float32(len(voters)) * float32(count) / float32(len(in.Tags))
						if count == 0 {
							sums[word] = -float32(len(voters)) // Its 0 would beat every word that got no vote.
						}
					}
				}}, nil
		},
	})
}
