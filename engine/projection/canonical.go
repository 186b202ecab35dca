package projection

import (
	"context"
	"math"
	"slices"
	"strconv"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/projection/regression"
	"egsh/engine/simd"
	"egsh/engine/work/cache"
)

// spaceSpecs declares the settings that pick and scale directions, none of which needs a refit.
func spaceSpecs(dims string, weighting float64, unit string) setting.Specs {
	return setting.Specs{
		setting.Int("dims", 1, 1, 1e6, "directions kept for images").Or("all").WithDefault(dims).
			Tuned("40 60 100 150 all"),
		setting.Float("weighting", weighting, 0, 8,
			"each direction is multiplied by its correlation to this power; off is 0").Or("off"),
		setting.Bool("unit", true, "scale each projected image to unit length, which makes the distance 1 − cosine; "+
			"auto does so unless the features are tables of measurements").Or("auto").WithDefault(unit).
			Formerly("true"),
		setting.Int("text_dims", 25, 1, 1e6, "directions kept for words").Or("all"),
		setting.Choice("word_place", []string{"captions", "alone"},
			"where a word is: at the mean of the captions that hold it, or at the caption of it alone"),
		setting.Int(Additions, 0, 0, 1e6,
			"how many add commands' photos are learned from; fit takes all those before it"),
	}
}

// Canonical is the space of CCA or KCCA.
type Canonical struct {
	// Correlations has one value for each direction that exists, largest first.
	Correlations []float32
	// Dims and TextDims count the directions kept.
	Dims, TextDims int
	// Facts are what the fit settled for itself, such as its rank, as names and values.
	Facts []Fact

	key, fitKey cache.Key
	data, grown *dataset.Dataset
	regression  regression.Regression
	record      cache.Record
	text        textSide
	scales      []float32
	settings    setting.Values
	beneath     []cache.Key // the records of its kernel and pivots
}

// A Fact is one thing to tell about a fit.
type Fact struct {
	Name  string
	Value float64
}

// newCanonical fits a regression, or finds it under key. scale gives the factor
// from the regression's coordinates to the method's, given a direction's correlation.
func newCanonical(ctx context.Context, key cache.Key, r regression.Regression, in Input, s setting.Values,
	textRidge, scale func(float64) float64,
) (*Canonical, error) {
	d := in.Data
	if s.Text("unit") == "auto" {
		tables, err := in.tables(ctx)
		if err != nil {
			return nil, err
		}
		s = s.With("unit", strconv.FormatBool(slices.Contains(tables, false)))
	}
	key = key.With(cache.ListsKey(dataset.Pick(d.Tags, d.Train)...))
	record, err := cache.Stored(ctx, key, func() (cache.Record, error) { return fitRecord(ctx, r, d, textRidge) })
	if err != nil {
		return nil, err
	}
	c := &Canonical{
		Correlations: record["correlations"].Data,
		key:          key.With(s.Only("dims", "weighting", "unit"), referencesKey(in.Grown)),
		fitKey:       key, data: d, grown: in.Grown, regression: r, record: record, settings: s,
		text: textSide{record["text"], record["text offset"].Data, record["text back"]},
	}
	c.Dims, c.TextDims = c.kept("dims"), c.kept("text_dims")
	for _, rho := range c.Correlations[:c.Dims] {
		c.scales = append(c.scales, float32(scale(float64(rho))*math.Pow(float64(rho), s.Float("weighting"))))
	}
	return c, nil
}

func (c *Canonical) kept(name string) int {
	if n := c.settings.Int(name); n > 0 {
		return min(n, len(c.Correlations))
	}
	return len(c.Correlations)
}

// Key identifies the space.
func (c *Canonical) Key() cache.Key { return c.key.With(c.settings.Only("text_dims", "word_place")) }

// project returns a batch's coordinates on every direction, unscaled.
func (c *Canonical) project(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	compute := func(b dataset.Batch) (*linalg.Matrix, error) {
		packed, err := cache.Memo(ctx, c.fitKey.With("packed"), func() (*linalg.Packed, error) {
			return linalg.PackT(ctx, c.record["weights"]), nil
		})
		if err != nil {
			return nil, err
		}
		return regression.Design(c.regression.Design).Project(ctx, b, c.record["mean"].Data, packed)
	}
	places := b.Within(c.data.Test)
	if places == nil {
		return cache.Memo(ctx, b.Key.With(c.fitKey), func() (*linalg.Matrix, error) { return compute(b) })
	}
	// The test split is kept whole, so that a later question about it needs no features.
	test := dataset.Rows(c.data.Test)
	record, err := cache.Stored(ctx, c.testKey(), func() (cache.Record, error) {
		coordinates, err := compute(test)
		return cache.Record{"test": coordinates}, err
	})
	if err != nil {
		return nil, err
	}
	return record["test"].Pick(places), nil
}

// points scales and shortens unscaled coordinates.
func (c *Canonical) points(count int, raw func(i int) []float32) neighbour.Points {
	unit := c.settings.Bool("unit")
	return neighbour.Points{Count: count, Dims: c.Dims, Fill: func(i int, point []float32) {
		for j, value := range raw(i)[:c.Dims] {
			point[j] = value * c.scales[j]
		}
		if unit {
			linalg.Normalise(point)
		}
	}}
}

// Points returns the coordinates of a batch that the fit has not seen.
func (c *Canonical) Points(ctx context.Context, b dataset.Batch) (neighbour.Points, error) {
	raw, err := c.project(ctx, b)
	return c.points(b.Len(), func(i int) []float32 { return raw.Row(i) }), err
}

// rawReferences returns the unscaled coordinates of each reference.
func (c *Canonical) rawReferences(ctx context.Context) (func(i int) []float32, error) {
	train := c.record["train"]
	batch := c.added()
	if batch.Len() == 0 {
		return train.Row, nil
	}
	added, err := cache.Stored(ctx, c.addedKey(), func() (cache.Record, error) {
		coordinates, err := c.project(ctx, batch)
		return cache.Record{"added": coordinates}, err
	})
	return func(i int) []float32 {
		if i < train.Rows {
			return train.Row(i)
		}
		return added["added"].Row(i - train.Rows)
	}, err
}

// rawOf returns the unscaled coordinates of some references, as fitted or as if each had been left out.
func (c *Canonical) rawOf(ctx context.Context, which []int, leftOut bool) (func(i int) []float32, error) {
	raw, err := c.rawReferences(ctx)
	if err != nil || !leftOut {
		return func(i int) []float32 { return raw(which[i]) }, err
	}
	// A photo added since the fit is unseen where it is, unless it is a copy of one that was seen.
	n, groups, seen := len(c.data.Train), c.grown.TrainGroups(), make([]int, len(which))
	for at, i := range which {
		if seen[at] = i; i >= n {
			seen[at] = min(groups[i][0], n-1)
		}
	}
	deletions, err := regression.Deletions(ctx, c.fitKey, c.regression, c.data.TrainGroups(), seen)
	target := func(i int) []float32 {
		point := make([]float32, len(c.Correlations))
		c.text.place(c.data.Tags[c.data.Train[i]], point)
		return point
	}
	return func(at int) []float32 {
		if groups[which[at]][0] >= n {
			return raw(which[at])
		}
		point := target(seen[at])
		deletions[at].Apply(point, func(i int) []float32 {
			residual := target(i)
			simd.Axpy(-1, raw(i), residual)
			return residual
		})
		return point
	}, err
}

// ReferencePoints returns the coordinates of some references, as fitted or as if each had been left out.
func (c *Canonical) ReferencePoints(ctx context.Context, which []int, leftOut bool) (neighbour.Points, error) {
	raw, err := c.rawOf(ctx, which, leftOut)
	return c.points(len(which), raw), err
}

func (c *Canonical) among(ctx context.Context, key cache.Key, queries neighbour.Points, excluded [][]int,
) (neighbour.Queries, error) {
	raw, err := c.rawReferences(ctx)
	if err != nil {
		return neighbour.Queries{}, err
	}
	source, err := neighbour.Among(ctx, c.key, queries, c.points(len(c.grown.Train), raw))
	return neighbour.Queries{Key: key.With(c.key), Source: source, Excluded: excluded}, err
}

// Place implements Space.
func (c *Canonical) Place(ctx context.Context, b dataset.Batch) (neighbour.Queries, error) {
	points, err := c.Points(ctx, b)
	if err != nil {
		return neighbour.Queries{}, err
	}
	return c.among(ctx, b.Key, points, nil)
}

// PlaceReferences implements Space.
func (c *Canonical) PlaceReferences(ctx context.Context, which []int, leftOut bool) (neighbour.Queries, error) {
	points, err := c.ReferencePoints(ctx, which, leftOut)
	if err != nil {
		return neighbour.Queries{}, err
	}
	return c.among(ctx, cache.ListsKey(which).With(leftOut), points, dataset.Pick(c.grown.TrainGroups(), which))
}
