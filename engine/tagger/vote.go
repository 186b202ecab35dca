package tagger

import (
	"context"

	"egsh/engine/method"
	"egsh/engine/method/setting"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "vote", Version: "1",
			Summary:  "counts each tag among the nearest images (cross-media paper, section 3.3.1)",
			Settings: setting.Specs{setting.Int("k", 5, 1, 1e5, "neighbours that vote").Tuned("2 3 5 10 20 50")},
		},
		Needs: NeedsNeighbours, Can: Explain | LeaveOut,
		Fit: func(_ context.Context, in Input, s setting.Values) (Model, error) {
			return neighbourVote{in: in, voters: nearest(s.Int("k"))}, nil
		},
	})
}
