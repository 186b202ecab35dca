package tagger

import (
	"context"
	"errors"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// standInFolds is how many refits stand in for leaving each image out.
const standInFolds = 5

// scoreByFolds scores some references, each by a refit that lacks its fold. Copies share a fold.
func scoreByFolds(ctx context.Context, in Input, which []int) (*linalg.Matrix, error) {
	d := in.Data
	groups := dataset.Grouped(d.Train, d.Copies, 1)
	if len(groups) < 2 {
		return nil, errors.New("leaving an image out needs at least two different training images")
	}
	heldOut, foldOf := make([][]int, standInFolds), map[int]int{}
	for i, group := range groups {
		fold := i % standInFolds
		for _, row := range group {
			heldOut[fold], foldOf[row] = append(heldOut[fold], row), fold
		}
	}
	scores, advance := linalg.NewMatrix(len(which), in.Words), work.Track(ctx, "left-out folds", standInFolds)
	for fold, without := range heldOut {
		asked := slices.DeleteFunc(dataset.Sequence(len(which)), func(i int) bool { return foldOf[d.Train[which[i]]] != fold })
		if len(asked) > 0 {
			model, err := in.Refit(ctx, without)
			if err != nil {
				return nil, err
			}
			part, err := model.Score(ctx, Query{Batch: in.Images(Query{LeftOut: dataset.Pick(which, asked)})})
			if err != nil {
				return nil, err
			}
			for at, i := range asked {
				copy(scores.Row(i), part.Row(at))
			}
		}
		advance(1)
	}
	return scores, nil
}
