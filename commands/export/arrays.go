package export

import (
	"context"
	"errors"
	"io"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
)

// ArrayWriters has the writer for each extension. NPY holds only the first variable.
var ArrayWriters = map[string]func(io.Writer, ...format.Variable) error{
	".npz": format.WriteNPZ, ".mat": format.WriteMAT,
	".npy": func(w io.Writer, variables ...format.Variable) error { return format.WriteNPY(w, variables[0]) },
}

// byImage names a matrix that has a row for each of a dataset's images.
func byImage(d *dataset.Dataset, values *linalg.Matrix) []format.Variable {
	ids, split := make([]string, len(d.Images)), make([]string, len(d.Images))
	for row, role := range d.Roles() {
		ids[row], split[row] = d.Images[row].ID, role.String()
	}
	return []format.Variable{
		format.MatrixVariable("values", values), format.TextVariable("ids", ids), format.TextVariable("split", split),
	}
}

// Features returns a pipeline's features side by side, with the name and width of each.
func Features(ctx context.Context, p pipeline.Pipeline) ([]format.Variable, error) {
	set, err := p.Features()
	if err != nil {
		return nil, err
	}
	views, err := set.All(ctx)
	if err != nil {
		return nil, err
	}
	values, widths, total := views[0], make([]float64, len(views)), 0
	for i, view := range views {
		widths[i], total = float64(view.Cols), total+view.Cols
	}
	if len(views) > 1 {
		if values, err = format.Allocate[float32](len(p.Data.Images), total); err != nil {
			return nil, err
		}
		for i := range values.Rows {
			row := values.Row(i)
			for _, view := range views {
				row = row[copy(row, view.Row(i)):]
			}
		}
	}
	return append(byImage(p.Data, values), format.TextVariable("views", set.Names()),
		format.MatrixVariable("widths", linalg.Vector(widths))), nil
}

// Projection returns the places of the images and words, as neighbours are sought among them.
func Projection(ctx context.Context, p pipeline.Pipeline) ([]format.Variable, error) {
	fitted, err := p.Coordinates(ctx)
	if err != nil {
		return nil, err
	}
	d := p.Data
	values, err := fitted.AllPoints(ctx)
	if err != nil {
		return nil, err
	}
	words, err := fitted.Words(ctx)
	if err != nil {
		return nil, err
	}
	return append(byImage(d, values), format.TextVariable("words", d.Words),
		format.MatrixVariable("word_values", words),
		format.MatrixVariable("correlations", linalg.Vector(fitted.Correlations[:fitted.Dims]))), nil
}

// Scores returns some outcomes' scores, perhaps their probabilities, and their 0/1 truth, one below another.
// Several are numbered in "fold", from 0. Where some of the truth is unknown, "known" is 0.
func Scores(withProbabilities bool, outcomes ...metric.Outcome) ([]format.Variable, error) {
	var scores, probabilities, truth, known []*linalg.Matrix
	var ids []string
	var folds []float64
	for fold, o := range outcomes {
		ids, folds = append(ids, o.IDs...), append(folds, slices.Repeat([]float64{float64(fold)}, len(o.IDs))...)
		scores, probabilities = append(scores, o.Scores), append(probabilities, o.Probabilities)
		truth = append(truth, indicator(o, func(i int, word int32) bool { return slices.Contains(o.Truth[i], word) }))
	}
	variables := []format.Variable{format.MatrixVariable("scores", linalg.Stack(scores...))}
	if withProbabilities {
		if slices.Contains(probabilities, nil) {
			return nil, errors.New("these scores have no probabilities; name a tagger that gives p in annotate, " +
				"or a result of eval min=auto")
		}
		variables = append(variables, format.MatrixVariable("p", linalg.Stack(probabilities...)))
	}
	variables = append(variables, format.TextVariable("ids", ids), format.TextVariable("words", outcomes[0].Words),
		format.MatrixVariable("truth", linalg.Stack(truth...)))
	if slices.ContainsFunc(outcomes, func(o metric.Outcome) bool { return o.Coverage != nil }) {
		for _, o := range outcomes {
			known = append(known, indicator(o, func(i int, word int32) bool { return !o.Unknown(i, word) }))
		}
		variables = append(variables, format.MatrixVariable("known", linalg.Stack(known...)))
	}
	if len(outcomes) > 1 {
		variables = append(variables, format.MatrixVariable("fold", linalg.Wrap(len(folds), 1, folds)))
	}
	return variables, nil
}

// indicator returns an outcome's images × words, with 1 wherever something holds.
func indicator(o metric.Outcome, holds func(image int, word int32) bool) *linalg.Matrix {
	m := linalg.NewMatrix(o.Scores.Rows, o.Scores.Cols)
	for i := range m.Rows {
		for word := range m.Cols {
			if holds(i, int32(word)) {
				m.Set(i, word, 1)
			}
		}
	}
	return m
}
