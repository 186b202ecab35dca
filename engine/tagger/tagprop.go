package tagger

import (
	"context"
	"math"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/simd"
	"egsh/engine/tagger/logistic"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "tagprop", Version: "1",
			Summary: "TagProp: neighbours vote with weights of maximum likelihood (cross-media " +
				"paper, equations 10 to 12)",
			Settings: setting.Specs{
				setting.Int("k", 200, 1, 1e5, "neighbours that vote").Tuned("10 25 50 100 200"),
				setting.Choice("variant", []string{"sd", "rk", "ml"},
					"learn one scale for the distance, a weight for each rank, "+
						"or a weight for each feature or group of directions"),
				setting.Bool("sigmoids", true,
					"pass each word's score through a learned sigmoid, which lifts rare words").Tuned("true false"),
			},
		},
		Needs: NeedsNeighbours, Can: Explain | LeaveOut,
		Fit: fitTagProp,
	})
}

// epsilon is the chance that a neighbour's vote is wrong.
const epsilon = 1e-3

func fitTagProp(ctx context.Context, in Input, s setting.Values) (Model, error) {
	record, err := in.Learn(ctx, in.Key, func() (cache.Record, error) { return learnTagProp(ctx, in, s) })
	if err != nil {
		return nil, err
	}
	theta, sigmoids := record["theta"].Data, record["sigmoids"]
	b := neighbourVote{in: in, voters: nearest(s.Int("k"))}
	scale := theta[0]
	if s.Text("variant") == "ml" {
		// The weighted distance picks the neighbours too.
		b.voters, scale = weighted(theta, b.voters), 1
	}
	b.weigh = func(voters []neighbour.Neighbour, weights []float32) {
		if s.Text("variant") == "rk" {
			copy(weights, theta)
			shareOut(weights)
			return
		}
		for j, voter := range voters {
			weights[j] = voter.Distance
		}
		softmin(weights, scale)
	}
	b.finish = func(sums []float32, _ []neighbour.Neighbour) {
		for word, sum := range sums {
			if sums[word] = epsilon + (1-2*epsilon)*sum; sigmoids != nil {
				sums[word] = float32(logistic.Sigmoid(float64(sigmoids.At(word, 0)*sum + sigmoids.At(word, 1))))
			}
		}
	}
	return b, nil
}

func learnTagProp(ctx context.Context, in Input, s setting.Values) (cache.Record, error) {
	l, x, err := newLikelihood(ctx, in, s)
	if err != nil {
		return nil, err
	}
	rounds := 0
	if s.Bool("sigmoids") {
		rounds = 3
	}
	advance := work.Track(ctx, "tagprop", rounds+1)
	minimise(ctx, l.at, x, 30)
	advance(1)
	record := cache.Record{}
	for round := range rounds {
		l.fitSigmoids(ctx, x)
		if record["sigmoids"] = l.sigmoids; round < rounds-1 {
			minimise(ctx, l.at, x, 10)
		}
		advance(1)
	}
	record["theta"] = linalg.Vector(exponentials(x))
	return record, nil
}

// newLikelihood sets up the learning, and returns where to start it.
func newLikelihood(ctx context.Context, in Input, s setting.Values) (*likelihood, []float64, error) {
	leftOut := in.LeftOut(learningImages)
	placed, err := in.Place(ctx, leftOut)
	if err != nil {
		return nil, nil, err
	}
	l := &likelihood{in: in, images: leftOut.LeftOut}
	if l.lists, err = placed.Nearest(ctx, s.Int("k")); err != nil {
		return nil, nil, err
	}
	l.balance()
	var spread float64
	for _, list := range l.lists {
		distances := make([]float32, len(list))
		for j, n := range list {
			distances[j] = n.Distance
		}
		if l.parts = append(l.parts, linalg.Wrap(len(list), 1, distances)); len(list) > 0 {
			spread += (simd.Sum(distances)/float64(len(list)) - float64(distances[0])) / float64(len(l.lists))
		}
	}
	start := -math.Log(max(spread, 1e-6))
	switch s.Text("variant") {
	case "rk":
		l.parts = nil
		x := make([]float64, min(s.Int("k"), len(in.Tags)))
		for rank := range x {
			x[rank] = -math.Log(float64(rank + 1))
		}
		return l, x, nil
	case "ml":
		l.parts, err = placed.Split(ctx, l.lists)
		return l, slices.Repeat([]float64{start}, placed.Source.Parts()), err
	}
	return l, []float64{start}, nil
}
