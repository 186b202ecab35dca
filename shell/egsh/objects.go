package egsh

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/neighbour"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A Dataset has an entry of IDs and Tags for each image.
type Dataset struct {
	Name        string
	Words       []string
	IDs         []string
	Tags        [][]int // numbers of Words
	Train, Test []int   // numbers of images
}

// Edges are a graph's links, each given both ways. Nodes are the training images, the added ones, and then the words.
type Edges struct {
	Images, Words int
	From, To      []int
	Weight        []float64
}

// through runs do on the pipeline that ends in a named object, or on the current one if the name is empty.
func (f Functions) through(name string, stage pipeline.Stage, do func(ctx context.Context, chain session.Chain) error) {
	f.shell(func(ctx context.Context, s *session.Session) error {
		f.r.install(ctx)
		chain, err := s.Through(ctx, name, stage)
		if err != nil {
			return err
		}
		return do(ctx, chain)
	})
}

func (f Functions) matrix(
	name string, stage pipeline.Stage, get func(ctx context.Context, chain session.Chain) (*linalg.Matrix, error),
) (copied *mat.Dense) {
	f.through(name, stage, func(ctx context.Context, chain session.Chain) error {
		m, err := get(ctx, chain)
		if err == nil {
			copied, err = toGonum(m)
		}
		return err
	})
	return copied
}

// Data returns an object's dataset. Here and below, the name "" means the current object.
func (f Functions) Data(name string) (data Dataset) {
	f.through(name, pipeline.Dataset, func(_ context.Context, chain session.Chain) error {
		d := chain.Data
		data = Dataset{
			Name: d.Name, Words: slices.Clone(d.Words), Tags: intLists(d.Tags), Train: slices.Clone(d.Train),
			Test: slices.Clone(d.Test),
		}
		for _, image := range d.Images {
			data.IDs = append(data.IDs, image.ID)
		}
		return nil
	})
	return data
}

// Features returns a row for each of the dataset's images, with an object's features side by side.
func (f Functions) Features(name string) *mat.Dense {
	return f.matrix(name, pipeline.Features, func(ctx context.Context, chain session.Chain) (*linalg.Matrix, error) {
		set, err := chain.Features()
		if err != nil {
			return nil, err
		}
		views, err := set.All(ctx)
		if err != nil {
			return nil, err
		}
		var joined []float32
		for i := range chain.Data.Images {
			for _, view := range views {
				joined = append(joined, view.Row(i)...)
			}
		}
		return linalg.Wrap(views[0].Rows, len(joined)/views[0].Rows, joined), nil
	})
}

// Points returns a row for each of the dataset's images, with its coordinates under CCA or KCCA.
func (f Functions) Points(name string) *mat.Dense {
	return f.matrix(name, pipeline.Projection, func(ctx context.Context, chain session.Chain) (*linalg.Matrix, error) {
		fitted, err := chain.Coordinates(ctx)
		if err != nil {
			return nil, err
		}
		return fitted.AllPoints(ctx)
	})
}

// WordPoints returns a unit-length row for each word, in a projection's space.
func (f Functions) WordPoints(name string) *mat.Dense {
	return f.matrix(name, pipeline.Projection, func(ctx context.Context, chain session.Chain) (*linalg.Matrix, error) {
		space, err := chain.Space(ctx)
		if err != nil {
			return nil, err
		}
		return space.Words(ctx)
	})
}

// Distances returns the Euclidean distance, in a projection's space,
// from each test image to each training or added image.
func (f Functions) Distances(name string) *mat.Dense {
	return f.matrix(name, pipeline.Projection, func(ctx context.Context, chain session.Chain) (*linalg.Matrix, error) {
		rows, cols := len(chain.Data.Test), len(chain.Data.Train)
		if err := work.Reserve(12*float64(rows)*float64(cols), "the matrix of distances",
			"write a tagger, which sees a row at a time"); err != nil {
			return nil, err
		}
		space, err := chain.Space(ctx)
		if err != nil {
			return nil, err
		}
		placed, err := space.Place(ctx, dataset.Rows(chain.Data.Test))
		if err != nil {
			return nil, err
		}
		distances := linalg.NewMatrix(rows, cols)
		return distances, placed.Each(ctx, func(from int, block *linalg.Matrix) error {
			for i, d := range block.Data {
				distances.Data[from*cols+i] = neighbour.Euclidean(d)
			}
			return nil
		})
	})
}

// Graph returns a graph's links.
func (f Functions) Graph(name string) (edges Edges) {
	f.through(name, pipeline.Graph, func(ctx context.Context, chain session.Chain) error {
		g, err := chain.Graph(ctx)
		if err != nil {
			return err
		}
		edges.Images, edges.Words = g.Images, g.Words
		for node := range g.Nodes() {
			targets, weights := g.Links(node)
			edges.From = append(edges.From, slices.Repeat([]int{node}, len(targets))...)
			edges.To, edges.Weight = append(edges.To, converted[int](targets)...),
				append(edges.Weight, converted[float64](weights)...)
		}
		return nil
	})
	return edges
}

// Scores returns a tagger's score for each test image and word, or those that a result was measured on.
func (f Functions) Scores(name string) (scores *mat.Dense) {
	f.shell(func(_ context.Context, s *session.Session) (err error) {
		if r := s.Result(name); r != nil && (r.Protocol.Split != "test" || len(r.Tallies) != 1) {
			err = fmt.Errorf("%s holds no scores for the test split", name)
		} else if r != nil {
			scores, err = toGonum(r.Tallies[0].Scores)
		}
		return err
	})
	if scores != nil {
		return scores
	}
	return f.matrix(name, pipeline.Tagger, func(ctx context.Context, chain session.Chain) (*linalg.Matrix, error) {
		model, err := chain.Model(ctx)
		if err != nil {
			return nil, err
		}
		return model.Score(ctx, tagger.Query{Batch: model.Input.Test})
	})
}

// PutFeatures makes a matrix, with a row for each of the dataset's images, the current features, as import does.
func (f Functions) PutFeatures(name string, m mat.Matrix) {
	f.put(name, pipeline.Features, m, func(d *dataset.Dataset) (int, int, string) {
		return len(d.Images), 0, pipeline.ImagesKey(d)
	})
}

// PutScores makes a matrix, with a row for each test image and a column for each word, the current tagger.
func (f Functions) PutScores(name string, m mat.Matrix) {
	f.put(name, pipeline.Tagger, m, func(d *dataset.Dataset) (int, int, string) {
		return len(d.Test), len(d.Words), pipeline.ScoresKey(d)
	})
}

func (f Functions) put(
	name string, stage pipeline.Stage, m mat.Matrix, shape func(*dataset.Dataset) (rows, cols int, images string),
) {
	var rows, cols int
	imported := pipeline.Imported{Feature: dataset.Feature{Name: name}}
	f.through("", pipeline.Dataset, func(_ context.Context, chain session.Chain) error {
		rows, cols, imported.Images = shape(chain.Data)
		return session.CheckName(name)
	})
	// The matrix may be of the script's own type, so it is read in the script's turn.
	values, err := fromGonum(m, rows, cols)
	if err != nil {
		f.r.in.Halt(err)
	}
	imported.Values, imported.Key = values, cache.MatrixKey(values)
	step := pipeline.Step{Method: pipeline.ScoresMethod, Imported: []pipeline.Imported{imported}}
	if stage == pipeline.Features {
		step.Method, step.Args = "extract", []string{name}
	}
	f.shell(func(ctx context.Context, s *session.Session) error {
		_, err := s.Choose(ctx, name, stage, step)
		return err
	})
}
