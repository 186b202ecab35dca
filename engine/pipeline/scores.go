package pipeline

import (
	"context"
	"errors"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

// ScoresMethod is the name of the tagger that holds another program's scores, which no other may take.
const ScoresMethod = "scores"

// ScoresStep returns the recipe of a tagger that only holds some scores for a dataset's test split.
func ScoresStep(d *dataset.Dataset, scores Imported) Step {
	scores.Key, scores.Images = cache.MatrixKey(scores.Values), ScoresKey(d)
	return Step{Method: ScoresMethod, Imported: []Imported{scores}}
}

// ScoresKey identifies the rows and columns of a dataset's test scores.
func ScoresKey(d *dataset.Dataset) string {
	return string(cache.NewKey(ImagesKey(d), d.Test, d.Words))
}

// ErrOnlyTest is the error for asking imported scores about any other image.
var ErrOnlyTest = errors.New("imported scores cover only the test split that they were imported for")

// TaggerOf returns the method of a tagger's step.
func (m Methods) TaggerOf(s Step) (tagger.Method, error) {
	switch {
	case s.Method != ScoresMethod:
		return m.Taggers.Find(s.Method)
	case len(s.Imported) != 1:
		return tagger.Method{}, errors.New("scores come from a file: import FILE as=scores")
	}
	given := s.Imported[0]
	return tagger.Method{
		Info: method.Info{Name: s.Method, Version: string(given.Key) + given.Images},
		// Asked to leave an image out, it refuses; folds could do no better.
		Can: tagger.LeaveOut | tagger.NameUnseenWords,
		Fit: func(_ context.Context, in tagger.Input, _ setting.Values) (tagger.Model, error) {
			if given.Images != ScoresKey(in.Data) {
				return nil, ErrOnlyTest
			}
			return givenScores{given.Values, in.Data.Test}, nil
		},
	}, nil
}

type givenScores struct {
	scores *linalg.Matrix
	test   []int
}

func (g givenScores) Score(_ context.Context, q tagger.Query) (*linalg.Matrix, error) {
	places := q.Batch.Within(g.test)
	if places == nil {
		return nil, ErrOnlyTest
	}
	return g.scores.Pick(places).Clone(), nil
}
