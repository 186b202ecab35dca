package projection

import (
	"context"
	"fmt"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const kccaVersion = "2"

// quickSet is the features that a kernel gets unless the user chooses.
var quickSet = FeatureChoice{Names: []string{"fisher", "lbp", "hsv"}, Settings: map[string]string{"every": "3"}}

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "kcca", Version: kccaVersion,
			Summary: "kernel CCA between the mean kernel of the features and the tags (cross-media paper, equation 7)",
			Settings: slices.Concat(setting.Specs{
				setting.Float("kappa", 0.3, 1e-4, 1e6, "regularises the image side; auto is the paper's choice by shuffled pairs").Or("auto").Tuned("0.03 0.1 0.3 1"),
				setting.Float("kappa_text", 30, 0, 1e9, "regularises the tag side").Tuned("3 10 30 100"),
			}, kernel.Specs(1), setting.Specs{
				setting.Int("rank", 1, 1, 1e6, "pivots of the low-rank form (PGSO); auto is exact where that fits in memory").Or("auto", "exact").WithDefault("auto"),
				setting.Float("tolerance", 0, 0, 1e9, "use the low-rank form, and stop when the residual trace falls to this (the paper's T); 0 is off"),
			}, spaceSpecs("all", 0)),
		},
		Features: quickSet,
		Tagger:   "2pknn",
		Fit:      fitKCCA,
	})
}

// autoRank is the rank of the low-rank form when it is chosen for lack of memory.
const autoRank = 2048

// chooseRank returns the most pivots to take, or 0 for the exact fit.
func chooseRank(d *dataset.Dataset, s setting.Values) (rank int, forced bool, err error) {
	n := float64(len(d.TrainingSplit()))
	exactBytes := 8 * n * n // one feature's distances, their kernel, and its factor
	switch {
	case s.Text("rank") == "exact":
		return 0, false, work.Reserve(exactBytes, fmt.Sprintf("exact KCCA of %.0f images", n), "use rank=auto")
	case s.Int("rank") > 0:
		return s.Int("rank"), false, nil
	case s.Float("tolerance") > 0:
		return len(d.Train), false, nil
	case exactBytes > float64(work.Memory())/2:
		return autoRank, true, nil
	}
	return 0, false, nil
}

func fitKCCA(ctx context.Context, in Input, s setting.Values) (Space, error) {
	d := in.Data
	rank, forced, err := chooseRank(d, s)
	if err != nil {
		return nil, err
	}
	k, err := kernel.New(in.Kernels, in.Features, d, s, rank > 0)
	if err != nil {
		return nil, err
	}
	key, regress := k.Key.With(kccaVersion), exact(k, d)
	var facts []Fact
	records := k.Records()
	if rank > 0 {
		key = key.With(rank, s.Float("tolerance"))
		basis, err := cache.Stored(ctx, key.With("pivots"), func() (cache.Record, error) {
			if forced {
				work.Note(ctx, "the exact kernel of %d images would not fit in memory, so this is the low-rank form, with rank=%d", len(d.Train), rank)
			}
			return choosePivots(ctx, k, d.Train, rank, s.Float("tolerance"))
		})
		if err != nil {
			return nil, err
		}
		regress, records = lowRank(key, k, d, basis), append(records, key.With("pivots"))
		facts = append(facts, Fact{"rank", float64(basis["pivots"].Cols)}, Fact{"residual", float64(basis["residual"].Data[0])})
	}
	textRidge := func(float64) float64 { return s.Float("kappa_text") }
	key = key.With(s.Float("kappa_text"))
	kappa := s.Float("kappa")
	if s.Text("kappa") == "auto" {
		if kappa, err = chooseKappa(ctx, key, regress, dataset.Pick(d.Tags, d.Train), textRidge); err != nil {
			return nil, err
		}
		facts, records = append(facts, Fact{"kappa", kappa}), append(records, gapsKey(key, d.TrainTags()))
	}
	c, err := newCanonical(ctx, key.With(kappa), regress(kappa), in, s, textRidge, func(float64) float64 { return 1 })
	if err != nil {
		return nil, err
	}
	c.Facts, c.beneath = facts, records
	return c, nil
}

func exact(k *kernel.Kernel, d *dataset.Dataset) func(kappa float64) regression {
	gram := func(ctx context.Context) (fillFunc, error) {
		fill, err := k.Among(ctx)
		places := dataset.Batch{Rows: d.Train}.Within(d.TrainingSplit())
		return func(ctx context.Context, from int, out *linalg.Matrix) { fill(ctx, places[from:from+out.Rows], out) }, err
	}
	return func(kappa float64) regression {
		return dual{key: k.Key, n: len(d.Train), kappa: kappa, gram: gram, rows: k.Rows}
	}
}

var kappaGrid = []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30}

func gapsKey(key cache.Key, tags [][]int32) cache.Key {
	return key.With("gaps", kappaGrid, cache.ListsKey(tags...))
}

// chooseKappa returns the κ at which the correlations of the true pairs are
// farthest from those of shuffled pairs (cross-media paper, section 3.2.1).
func chooseKappa(ctx context.Context, key cache.Key, regress func(float64) regression, tags [][]int32, textRidge func(float64) float64) (float64, error) {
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
				s, err := regress(kappa).solve(work.Quietly(ctx), text, pairs)
				if err != nil {
					return nil, err
				}
				correlations, _, err := directions(ctx, s.cross)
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
