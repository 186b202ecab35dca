package export

import (
	"context"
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
	return []format.Variable{format.MatrixVariable("values", values), format.TextVariable("ids", ids), format.TextVariable("split", split)}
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
	return append(byImage(p.Data, values), format.TextVariable("views", set.Names()), format.MatrixVariable("widths", linalg.Vector(widths))), nil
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
	return append(byImage(d, values), format.TextVariable("words", d.Words), format.MatrixVariable("word_values", words),
		format.MatrixVariable("correlations", linalg.Vector(fitted.Correlations[:fitted.Dims]))), nil
}

// Scores returns some outcomes' scores and 0/1 truth, one below another. Several are numbered in "fold", from 0.
func Scores(outcomes ...metric.Outcome) []format.Variable {
	var parts []*linalg.Matrix
	var ids []string
	var tags [][]int32
	var folds []float64
	for fold, o := range outcomes {
		parts, ids, tags = append(parts, o.Scores), append(ids, o.IDs...), append(tags, o.Truth...)
		folds = append(folds, slices.Repeat([]float64{float64(fold)}, len(o.IDs))...)
	}
	scores := linalg.Stack(parts...)
	truth := linalg.NewMatrix(scores.Rows, scores.Cols)
	for i, list := range tags {
		for _, word := range list {
			truth.Set(i, int(word), 1)
		}
	}
	variables := []format.Variable{
		format.MatrixVariable("scores", scores), format.TextVariable("ids", ids), format.TextVariable("words", outcomes[0].Words), format.MatrixVariable("truth", truth),
	}
	if len(outcomes) > 1 {
		variables = append(variables, format.MatrixVariable("fold", linalg.Wrap(len(folds), 1, folds)))
	}
	return variables
}
