package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/projection"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

// summarise computes an object if need be, and says in brief what it is.
func summarise(
	ctx context.Context, s *session.Session, chain session.Chain, stage pipeline.Stage,
) (*result.Table, error) {
	o := chain.Objects[stage]
	switch stage {
	case pipeline.Dataset:
		return dataTable(o), nil
	case pipeline.Features:
		return featuresTable(ctx, chain)
	case pipeline.Projection:
		return projectionTable(ctx, chain)
	case pipeline.Graph:
		return graphTable(ctx, chain)
	}
	if o.Step.Method == tagger.Auto {
		return autoTable(ctx, s, chain)
	}
	specs, err := s.SpecsOf(o)
	var settings []string
	for _, spec := range specs {
		settings = append(settings, spec.Name+"="+o.Step.Settings[spec.Name])
	}
	return result.NewTable("name", "method", "on", "settings").
		Add(o.Name, o.Step.Method, s.ByID(o.Input).Name, strings.Join(settings, " ")), err
}

// autoTable says what the auto tagger amounts to, once there are tags to choose by.
func autoTable(ctx context.Context, s *session.Session, chain session.Chain) (*result.Table, error) {
	o, command := chain.Objects[pipeline.Tagger], ""
	model, err := chain.Model(ctx)
	if err == nil {
		if chooser, ok := model.Model().(tagger.Chooser); ok {
			command = chooser.Command()
		}
	} else if !errors.Is(err, pipeline.ErrNoTags) {
		return nil, err
	}
	return result.NewTable("name", "method", "on", "command").
		Add(o.Name, o.Step.Method, s.ByID(o.Input).Name, command), nil
}

func dataTable(o session.Object) *result.Table {
	d := o.Data
	added, tags := len(d.Images)-d.Loaded(), 0
	t := result.NewTable("name", "train", "test", "untagged", "words", "tags per image:%.1f", "added")
	t.Columns[t.Index("untagged")].Hidden, t.Columns[t.Index("added")].Hidden = len(d.Untagged) == 0, added == 0
	t.Caption = d.Description
	for _, list := range d.TrainTags() {
		tags += len(list)
	}
	perImage := float64(tags) / float64(max(len(d.Train), 1))
	return t.Add(o.Name, len(d.Train)-added, len(d.Test), len(d.Untagged), len(d.Words), perImage, added)
}

func featuresTable(ctx context.Context, chain session.Chain) (*result.Table, error) {
	set, err := chain.Features()
	if err != nil {
		return nil, err
	}
	views, err := set.All(ctx)
	t := result.NewTable("name", "feature", "images", "dims")
	for i, view := range views {
		t.Add(chain.Objects[pipeline.Features].Name, set.Views[i].Name, view.Rows, view.Cols)
	}
	return t, err
}

func projectionTable(ctx context.Context, chain session.Chain) (*result.Table, error) {
	o := chain.Objects[pipeline.Projection]
	space, err := chain.Space(ctx)
	if err != nil {
		return nil, err
	}
	t := result.NewTable("name", "features", "dims", "correlations:%.3f")
	row := []any{o.Name, chain.Objects[pipeline.Features].Name, 0, []float64{}}
	fitted, err := projection.Coordinates(space)
	if errors.Is(err, projection.ErrNoCoordinates) {
		t.Columns[2].Hidden, t.Columns[3].Hidden, t.Caption = true, true, "No projection: the distance is 1 − K."
		return t.Add(row...), nil
	}
	// Placing the test split now leaves the first question nothing to wait for.
	if test := chain.Data.Test; len(test) > 0 {
		if _, err := fitted.Points(ctx, dataset.Rows(test)); err != nil {
			return nil, err
		}
	}
	row[2], row[3] = fitted.Dims, fitted.Correlations[:fitted.Dims]
	specs, _ := chain.Methods.SpecsOf(pipeline.Projection, o.Step, chain.Data)
	for _, name := range []string{"dims", "text_dims"} {
		spec, _ := specs.Find(name)
		if asked := o.Step.Settings.Int(name); asked > len(fitted.Correlations) &&
			o.Step.Settings[name] != spec.Default {
			work.Note(ctx, "%s=%d, but only %d directions exist, so those are kept", name, asked,
				len(fitted.Correlations))
		}
	}
	for _, fact := range fitted.Facts {
		t.Columns, row = append(t.Columns, result.Column{Name: fact.Name}), append(row, fact.Value)
	}
	return t.Add(row...), nil
}

func graphTable(ctx context.Context, chain session.Chain) (*result.Table, error) {
	g, err := chain.Graph(ctx)
	if err != nil {
		return nil, err
	}
	s := g.Summarise()
	t := result.NewTable("name", "nodes", "links", "mean degree:%.1f", "min degree", "max degree", "components",
		"-isolated", "-image links", "-tag links", "-word links")
	t.Caption = fmt.Sprintf("Links: %d image–image, %d image–word, %d word–word. Isolated nodes: %d.", s.ImageLinks,
		s.TagLinks, s.WordLinks, s.Isolated)
	return t.Add(chain.Objects[pipeline.Graph].Name, g.Nodes(), s.ImageLinks+s.TagLinks+s.WordLinks, s.MeanDegree,
		s.MinDegree, s.MaxDegree,
		s.Components, s.Isolated, s.ImageLinks, s.TagLinks, s.WordLinks), nil
}

// loadingWords is how many words are shown for each direction.
const loadingWords = 5

// directionsTable shows the words that load most on the first directions, or nil if there is no projection.
func directionsTable(ctx context.Context, chain session.Chain, n int) (*result.Table, error) {
	fitted, err := chain.Coordinates(ctx)
	if errors.Is(err, projection.ErrNoCoordinates) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	t, loadings := result.NewTable("direction", "correlation:%.3f", "words"), fitted.Loadings(min(n, fitted.Dims))
	t.Title = "the words that load most on each direction"
	for j := range loadings.Cols {
		strengths := make([]float32, loadings.Rows)
		for word := range strengths {
			strengths[word] = float32(math.Abs(float64(loadings.At(word, j))))
		}
		var words []string
		for _, word := range metric.Top(strengths, loadingWords) {
			words = append(words, fmt.Sprintf("%s %+.2f", chain.Data.Words[word], loadings.At(int(word), j)))
		}
		t.Add(j+1, fitted.Correlations[j], words)
	}
	return t, nil
}

// commonWordsTable counts the commonest words in the training split.
func commonWordsTable(d *dataset.Dataset, n int) *result.Table {
	counts, order := dataset.WordCounts(d.TrainTags(), len(d.Words)), dataset.Sequence(len(d.Words))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	t := result.NewTable("word", "training images")
	for _, word := range order[:min(n, len(order))] {
		t.Add(d.Words[word], counts[word])
	}
	return t
}
