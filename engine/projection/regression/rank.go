package regression

import (
	"context"
	"fmt"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	// AutoRank is the rank of the low-rank form where the exact one is too large.
	AutoRank = 2048
	// MostExact bounds the images of an exact fit, whose time grows with their cube, whatever the memory.
	MostExact = 40000
)

// RankSpec declares the rank of a regression on a kernel.
func RankSpec(help string) setting.Spec {
	return setting.Int("rank", 1, 1, 1e6, help+"; auto is exact where that fits in memory").
		Or("auto", "exact").WithDefault("auto")
}

// RankKey names the record of what rank=auto came to for some features.
func RankKey(features cache.Key, d *dataset.Dataset, rank int) cache.Key {
	return features.With("rank", cache.ListsKey(d.TrainingSplit()), rank)
}

// ChooseRank reads the setting of RankSpec, and returns 0 for the exact fit.
//
// A session that was saved keeps the rank that auto gave it, however much memory there is where it is opened.
func ChooseRank(ctx context.Context, features cache.Key, d *dataset.Dataset, s setting.Values) (int, error) {
	n := len(d.TrainingSplit())
	exactBytes := 8 * float64(n) * float64(n) // one feature's distances, their kernel, and its factor
	switch {
	case s.Text("rank") == "exact":
		return 0, work.Reserve(exactBytes, fmt.Sprintf("an exact fit of %d images", n), "use rank=auto")
	case s.Int("rank") > 0:
		return s.Int("rank"), nil
	case n <= AutoRank:
		return 0, nil
	}
	pinned := cache.Pinned(ctx)
	for _, rank := range []int{0, AutoRank} {
		if pinned[RankKey(features, d, rank)] != nil {
			return rank, nil
		}
	}
	rank := 0
	if n > MostExact || exactBytes > float64(work.Memory())/2 {
		rank = AutoRank
	}
	key := RankKey(features, d, rank)
	// The note is given once in a session, even if the fit is found on disk.
	_, err := cache.Memo(ctx, key.With("told"), func() (cache.Record, error) {
		if rank > 0 {
			work.Note(ctx, "an exact fit of %d images would take too much memory or time, "+
				"so this is the low-rank form, with rank=%d", n, rank)
		}
		return cache.Stored(ctx, key, func() (cache.Record, error) {
			return cache.Record{"rank": linalg.Vector([]float32{float32(rank)})}, nil
		})
	})
	return rank, err
}
