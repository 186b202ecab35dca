package egsh

import (
	"context"
	"fmt"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/neighbour"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

// A Query is one image among the references: the training images, then the added ones.
type Query struct {
	Words  int     // how many there are
	Tags   [][]int // of each reference
	Counts []int   // the number of references that hold each word

	distances []float32
}

// A Neighbour is a reference, with its Euclidean distance from a query.
type Neighbour struct {
	Index    int
	Distance float64
	Tags     []int
}

// Distances returns the Euclidean distance to each reference. That from a left-out image to itself is +Inf.
func (q Query) Distances() []float64 {
	distances := make([]float64, len(q.distances))
	for i, d := range q.distances {
		distances[i] = float64(neighbour.Euclidean(d))
	}
	return distances
}

// Nearest returns the k nearest references, nearest first.
func (q Query) Nearest(k int) (nearest []Neighbour) {
	if k <= 0 {
		return nil
	}
	closeness := make([]float32, len(q.distances))
	for i, d := range q.distances {
		closeness[i] = -d
	}
	for _, i := range metric.Top(closeness, k) {
		if d := float64(neighbour.Euclidean(q.distances[i])); !math.IsInf(d, 0) {
			nearest = append(nearest, Neighbour{int(i), d, q.Tags[i]})
		}
	}
	return nearest
}

// Tagger registers a tagger. score returns a score for each word. The tagger
// also gets the settings norm and quantile, which scale each word's scores.
func (f Functions) Tagger(name, summary string, score func(q Query, s Settings) []float64, settings ...Setting) {
	r, norm := f.r, tagger.NormSpecs("none")
	f.register(family{"tagger", append(tagger.Builtins.Names(), pipeline.ScoresMethod), norm, false}, name, summary,
		settings, func(info method.Info) {
			own := info.Settings.Names()
			info.Settings = slices.Concat(info.Settings, norm)
			fit := func(_ context.Context, in tagger.Input, s setting.Values) (tagger.Model, error) {
				given := Settings{s.Only(own...)}
				return scriptedModel{r, name, in, func(q Query) []float64 { return score(q, given) }}, nil
			}
			r.session.Methods.Taggers.Add(tagger.Method{
				Info: info, Needs: tagger.NeedsNeighbours, Can: tagger.Explain | tagger.LeaveOut, Fit: fit,
			})
		})
}

type scriptedModel struct {
	r     *Runner
	name  string
	in    tagger.Input
	score func(q Query) []float64
}

// each calls visit, in a turn of the interpreter, for each image of a query.
func (m scriptedModel) each(ctx context.Context, q tagger.Query, visit func(image int, q Query) error) error {
	placed, err := m.in.Place(ctx, q)
	if err != nil {
		return err
	}
	query := Query{Words: m.in.Words, Tags: intLists(m.in.Tags), Counts: dataset.WordCounts(m.in.Tags, m.in.Words)}
	advance := work.Track(ctx, m.name, q.Len())
	return placed.Each(ctx, func(from int, block *linalg.Matrix) error {
		defer advance(block.Rows)
		return m.r.call(ctx, "tagger", m.name, func() error {
			for i := range block.Rows {
				query.distances = block.Row(i)
				if err := visit(from+i, query); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (m scriptedModel) scoreInto(row []float32, q Query) error {
	scores := m.score(q)
	if len(scores) != len(row) {
		return fmt.Errorf("it gave %d scores for %d words", len(scores), len(row))
	}
	return narrow(row, scores)
}

func (m scriptedModel) Score(ctx context.Context, q tagger.Query) (*linalg.Matrix, error) {
	scores := linalg.NewMatrix(q.Len(), m.in.Words)
	if err := m.each(ctx, q, func(image int, q Query) error { return m.scoreInto(scores.Row(image), q) }); err != nil {
		return nil, err
	}
	return scores, nil
}

// explained bounds the references that Explain tries.
const explained = 100

// Explain credits each of the nearest references that hold the word with what the score loses when it does not.
func (m scriptedModel) Explain(ctx context.Context, q tagger.Query, word int) ([]tagger.Reason, error) {
	var reasons []tagger.Reason
	err := m.each(ctx, q, func(_ int, q Query) error {
		with, without := make([]float32, q.Words), make([]float32, q.Words)
		if err := m.scoreInto(with, q); err != nil {
			return err
		}
		holders := slices.DeleteFunc(q.Nearest(len(q.Tags)), func(n Neighbour) bool {
			return !slices.Contains(n.Tags, word)
		})
		for _, n := range holders[:min(len(holders), explained)] {
			q.Tags[n.Index] = slices.DeleteFunc(slices.Clone(n.Tags), func(tag int) bool { return tag == word })
			if err := m.scoreInto(without, q); err != nil {
				return err
			}
			if q.Tags[n.Index] = n.Tags; without[word] < with[word] {
				voter := neighbour.Neighbour{Index: int32(n.Index), Distance: q.distances[n.Index]}
				reasons = append(reasons, tagger.Reason{
					Neighbour: voter, Amount: float64(with[word] - without[word]), Word: word, Image: -1,
				})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return reasons, nil
}
