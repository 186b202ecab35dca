package pipeline

import (
	"context"
	"errors"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

// ImportedScores is the method of a tagger step that only holds another
// program's scores for the test split, as its one Imported matrix.
const ImportedScores = "scores"

// ScoresKey identifies the rows and columns of a dataset's test scores.
func ScoresKey(d *dataset.Dataset) string {
	return string(cache.NewKey(ImagesKey(d), d.Test, d.Words))
}

type givenScores struct {
	scores *linalg.Matrix
	test   []int
}

// ErrOnlyTest is the error for asking imported scores about any other image.
var ErrOnlyTest = errors.New("imported scores cover only the test split that they were imported for")

func (p Pipeline) importedModel() (*Model, error) {
	given := p.Steps[Tagger].Imported
	if len(given) != 1 || given[0].Images != ScoresKey(p.Data) {
		return nil, ErrOnlyTest
	}
	return &Model{givenScores{given[0].Values, p.Data.Test}, p.tags(), given[0].Key}, nil
}

func (g givenScores) Score(_ context.Context, q tagger.Query) (*linalg.Matrix, error) {
	places := q.Batch.Within(g.test)
	if places == nil {
		return nil, ErrOnlyTest
	}
	return g.scores.Pick(places).Clone(), nil
}

func (givenScores) Explain(context.Context, tagger.Query, int) ([]tagger.Reason, error) {
	return nil, errors.New("imported scores come with no explanation")
}
