package projection

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/projection/regression"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const kccaVersion = "3"

// quickSet is the features that a kernel gets unless the user chooses.
var quickSet = FeatureChoice{Names: []string{"fisher", "lbp", "hsv"}, Settings: map[string]string{"every": "3"}}

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "kcca", Version: kccaVersion,
			Summary: "kernel CCA between the mean kernel of the features and the tags (cross-media paper, equation 7)",
			Settings: slices.Concat(setting.Specs{
				setting.Float("kappa", 0.3, 1e-4, 1e6,
					"regularises the image side; auto is the paper's choice by shuffled pairs").
					Or("auto").Tuned("0.03 0.1 0.3 1"),
				setting.Float("kappa_text", 10, 0, 1e9, "regularises the tag side").Tuned("3 10 30 100"),
			}, kernel.Specs(1), setting.Specs{
				regression.RankSpec("pivots of the low-rank form (PGSO)"),
				setting.Float("tolerance", 0, 0, 1e9,
					"use the low-rank form, and stop when the residual trace falls to this (the paper's T); 0 is off"),
			}, spaceSpecs("all", 0, "true")),
		},
		Features: quickSet,
		Tagger:   "2pknn",
		Fit:      fitKCCA,
	})
}

// kccaKernel returns the kernel to regress on, and what there is to tell of its rank.
func kccaKernel(ctx context.Context, in Input, s setting.Values) (regression.Kernel, []Fact, error) {
	d := in.Data
	rank, tolerance := len(d.Train), s.Float("tolerance")
	if tolerance == 0 || s.Text("rank") != "auto" {
		var err error
		if rank, err = regression.ChooseRank(ctx, in.Features.Key, d, s); err != nil {
			return regression.Kernel{}, nil, err
		}
	}
	k, err := kernel.New(in.Kernels, in.Features, d, s, rank > 0)
	if err != nil {
		return regression.Kernel{}, nil, err
	}
	if rank == 0 {
		return regression.Exact(k, d), nil, nil
	}
	low, residual, err := regression.PGSO(ctx, k, d, rank, tolerance)
	return low, []Fact{{"rank", float64(low.Rank())}, {"residual", residual}}, err
}

func fitKCCA(ctx context.Context, in Input, s setting.Values) (Space, error) {
	k, facts, err := kccaKernel(ctx, in, s)
	if err != nil {
		return nil, err
	}
	tags, records := in.Data.TrainTags(), append(k.Records(), regression.RankKey(in.Features.Key, in.Data, k.Rank()))
	textRidge := func(float64) float64 { return s.Float("kappa_text") }
	key, kappa := k.Key.With(kccaVersion, s.Float("kappa_text")), s.Float("kappa")
	if s.Text("kappa") == "auto" {
		if kappa, err = chooseKappa(ctx, key, k, tags, textRidge); err != nil {
			return nil, err
		}
		facts, records = append(facts, Fact{"kappa", kappa}), append(records, gapsKey(key, tags))
	}
	c, err := newCanonical(ctx, key.With(kappa), k.WithRidge(kappa), in, s, textRidge, func(float64) float64 {
		return 1
	})
	if err != nil {
		return nil, err
	}
	c.Facts, c.beneath = facts, records
	return c, nil
}

var kappaGrid = []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30}

func gapsKey(key cache.Key, tags [][]int32) cache.Key {
	return key.With("gaps", kappaGrid, cache.ListsKey(tags...))
}

// chooseKappa returns the κ at which the correlations of the true pairs are
// farthest from those of shuffled pairs (cross-media paper, section 3.2.1).
func chooseKappa(ctx context.Context, key cache.Key, k regression.Kernel, tags [][]int32,
	textRidge func(float64) float64,
) (float64, error) {
	record, err := cache.Stored(ctx, gapsKey(key, tags), func() (cache.Record, error) {
		text, err := whitenTags(ctx, tags, textRidge)
		if err != nil {
			return nil, err
		}
		shuffled := dataset.Pick(tags, dataset.Shuffled(dataset.Sequence(len(tags)), 1))
		gaps, advance := linalg.NewMatrix(1, len(kappaGrid)), work.Track(ctx, "choose kappa", len(kappaGrid))
		for i, kappa := range kappaGrid {
			difference := make([]float32, text.weights.Cols)
			for sign, pairs := range map[float32][][]int32{1: tags, -1: shuffled} {
				s, err := k.WithRidge(kappa).Solve(work.Quietly(ctx), text.targets(pairs))
				if err != nil {
					return nil, err
				}
				correlations, _, err := directions(ctx, s.Cross)
				if err != nil {
					return nil, err
				}
				for j, rho := range correlations {
					difference[j] += sign * rho
				}
			}
			gaps.Data[i] = float32(math.Sqrt(float64(simd.Dot(difference, difference))))
			advance(1)
		}
		return cache.Record{"gaps": gaps}, nil
	})
	if err != nil {
		return 0, err
	}
	gaps := record["gaps"].Data
	return kappaGrid[slices.Index(gaps, slices.Max(gaps))], nil
}
