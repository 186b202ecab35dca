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

// standIns returns the rows of each fold, and the fold of each training row.
func standIns(d *dataset.Dataset) (heldOut [standInFolds][]int, foldOf map[int]int) {
	foldOf = map[int]int{}
	for i, group := range dataset.Grouped(d.Train, d.Copies, 1) {
		fold := i % standInFolds
		for _, row := range group {
			heldOut[fold], foldOf[row] = append(heldOut[fold], row), fold
		}
	}
	return heldOut, foldOf
}

// enoughJudges is how many left-out images make a further refit not worth its time.
const enoughJudges = 800

// Judges is Input.LeftOut for learning a few numbers. Where refits stand in, it takes only as many folds as it needs.
func (f *Fitted) Judges(limit int) Query {
	q, d := f.Input.LeftOut(limit), f.Input.Data
	folds := 1 + standInFolds*enoughJudges/(q.Len()+1)
	if f.Method.Can.Has(LeaveOut) || folds >= standInFolds {
		return q
	}
	_, foldOf := standIns(d)
	return Query{LeftOut: slices.DeleteFunc(slices.Clone(q.LeftOut), func(i int) bool {
		return foldOf[d.Train[i]] >= folds
	})}
}

// scoreByFolds scores some references, each by a refit that lacks its fold. Copies share a fold.
func scoreByFolds(ctx context.Context, in Input, which []int) (*linalg.Matrix, error) {
	d := in.Data
	heldOut, foldOf := standIns(d)
	if len(heldOut[1]) == 0 {
		return nil, errors.New("leaving an image out needs at least two different training images")
	}
	scores, advance := linalg.NewMatrix(len(which), in.Words), work.Track(ctx, "left-out folds", standInFolds)
	for fold, without := range heldOut {
		asked := slices.DeleteFunc(dataset.Sequence(len(which)), func(i int) bool {
			return foldOf[d.Train[which[i]]] != fold
		})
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
