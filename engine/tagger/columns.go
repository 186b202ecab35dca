package tagger

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/neighbour"
	"egsh/engine/projection"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A columnSpace measures distance with a learned weight for each column of each feature, as
// 2PKNN-ML does (Verma and Jawahar, 2012). The distance is squared Euclidean, of histograms
// under a square root, which stays a matrix product and is within a factor of two of χ².
type columnSpace struct {
	projection.Space
	in      Input
	key     cache.Key
	scalers []*scaling.Scaler // nil for a histogram
	factors []float32         // the root of each column's weight
}

func learnColumns(ctx context.Context, in Input, m int) (projection.Space, error) {
	c := &columnSpace{Space: in.Space, in: in, key: in.DataKey.With("columns", 1, m)}
	for view := range in.Features.Views {
		source := scaling.Source{Features: in.Features, View: view, Train: dataset.Rows(in.Data.Train)}
		in.Keep(source.Records(scaling.Auto)...)
		name, err := source.Settle(ctx, scaling.Auto)
		if err != nil {
			return nil, err
		}
		signed, err := in.Features.Signed(ctx, view)
		if err != nil {
			return nil, err
		}
		scaler, err := source.Learn(ctx, name)
		if err != nil {
			return nil, err
		}
		if c.scalers = append(c.scalers, &scaler); !signed && name == scaling.Unit {
			c.scalers[view] = nil
		}
	}
	record, err := in.Learn(ctx, c.key, func() (cache.Record, error) {
		factors, err := c.learn(ctx, m)
		return cache.Record{"factors": linalg.Vector(factors)}, err
	})
	if err != nil {
		return nil, err
	}
	c.factors = record["factors"].Data
	return c, nil
}

// points returns a batch's features side by side, times the factors once there are any, and each feature's width.
func (c *columnSpace) points(ctx context.Context, b dataset.Batch) (p neighbour.Points, widths []int, err error) {
	views, err := c.in.Features.Of(ctx, b)
	for _, view := range views {
		p.Dims, widths = p.Dims+view.Cols, append(widths, view.Cols)
	}
	p.Count, p.Fill = b.Len(), func(i int, point []float32) {
		rest := point
		for v, view := range views {
			part := rest[:view.Cols]
			copy(part, view.Row(i))
			if rest = rest[view.Cols:]; c.scalers[v] != nil {
				c.scalers[v].ScaleRow(part)
				continue
			}
			shareOut(part)
			simd.Sqrt(part, part)
		}
		for j, factor := range c.factors {
			point[j] *= factor
		}
	}
	return p, widths, err
}

const (
	// Each step follows the gradient of columnBatch images, and moves a log weight by about columnRate.
	columnBatch, columnRate = 32, 0.04
	// columnDecay is how much of a gradient's mean square each step keeps.
	columnDecay = 0.98
	// The images are passed over until about columnVisits have been seen. More passes only fit their noise.
	columnVisits, mostColumnPasses = 4000, 4
)

// learn minimises the large-margin loss by RMSProp, in a seeded order. It starts with every feature equally spread.
func (c *columnSpace) learn(ctx context.Context, m int) ([]float32, error) {
	leftOut, _, lists, overlaps, err := marginNeighbours(ctx, c.in, m)
	if err != nil {
		return nil, err
	}
	points, widths, err := c.points(ctx, dataset.Rows(c.in.Data.Train))
	if err == nil {
		err = work.Reserve(8*float64(points.Count)*float64(points.Dims), "a weight for each column", "use learn=true")
	}
	if err != nil {
		return nil, err
	}
	x := points.Matrix(ctx)
	weights, squares := equalSpreads(ctx, x, widths), make([]float64, x.Cols)
	order := dataset.Shuffled(dataset.Sequence(leftOut.Len()), 1)
	order = slices.Repeat(order, min(max(columnVisits/len(order), 1), mostColumnPasses))
	advance, unseen := work.Track(ctx, "weights of columns", len(order)), 1.0
	for batch := range slices.Chunk(order, columnBatch) {
		gradients := linalg.NewMatrix(len(batch), x.Cols)
		work.For(ctx, len(batch), func(at int) {
			i := batch[at]
			addColumnGradient(x, leftOut.LeftOut[i], lists[i], overlaps[i], weights, gradients.Row(at))
		})
		for at := 1; at < len(batch); at++ {
			simd.Axpy(1, gradients.Row(at), gradients.Row(0))
		}
		unseen *= columnDecay
		for j, slope := range gradients.Row(0) {
			g := float64(slope) * float64(weights[j])
			squares[j] = columnDecay*squares[j] + (1-columnDecay)*g*g
			weights[j] *= float32(math.Exp(-columnRate * g / (math.Sqrt(squares[j]/(1-unseen)) + 1e-9)))
		}
		advance(len(batch))
	}
	simd.Sqrt(weights, weights)
	return weights, ctx.Err()
}

// equalSpreads returns the weights under which each feature adds as much to a distance, and those are about 1.
func equalSpreads(ctx context.Context, x *linalg.Matrix, widths []int) (weights []float32) {
	_, deviations := scaling.Moments(ctx, x)
	for _, width := range widths {
		own := deviations[len(weights):][:width]
		weight := 1 / max(simd.Dot(own, own)*float64(len(widths)), 1e-12)
		weights = append(weights, slices.Repeat([]float32{float32(weight)}, width)...)
	}
	return weights
}

func addColumnGradient(x *linalg.Matrix, query int, list []neighbour.Neighbour, overlap, weights, gradient []float32) {
	terms, distances := linalg.NewMatrix(len(list), x.Cols), make([]float64, len(list))
	for at, n := range list {
		own, other, row := x.Row(query), x.Row(int(n.Index)), terms.Row(at)
		for j := range row {
			row[j] = (own[j] - other[j]) * (own[j] - other[j])
		}
		distances[at] = float64(simd.Dot(weights, row))
	}
	_, slopes := hinge(distances, overlap)
	for at, slope := range slopes {
		simd.Axpy(float32(slope), terms.Row(at), gradient)
	}
}

// Key implements projection.Space.
func (c *columnSpace) Key() cache.Key { return c.key }

// Place implements projection.Space.
func (c *columnSpace) Place(ctx context.Context, b dataset.Batch) (neighbour.Queries, error) {
	queries, _, err := c.points(ctx, b)
	if err != nil {
		return neighbour.Queries{}, err
	}
	references, _, err := c.points(ctx, dataset.Rows(c.in.Data.Train))
	if err != nil {
		return neighbour.Queries{}, err
	}
	source, err := neighbour.Among(ctx, c.key, queries, references)
	return neighbour.Queries{Key: b.Key.With(c.key), Source: source}, err
}

// PlaceReferences implements projection.Space. The weights are not learned again without each image.
func (c *columnSpace) PlaceReferences(ctx context.Context, which []int, _ bool) (neighbour.Queries, error) {
	placed, err := c.Place(ctx, c.in.Images(Query{LeftOut: which}))
	placed.Key, placed.Excluded = placed.Key.With("references"), dataset.Pick(c.in.Data.TrainGroups(), which)
	return placed, err
}
