package projection

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/neighbour"
)

// AllPoints returns a row of coordinates for each of the dataset's images, the training ones as they were fitted.
func (c *Canonical) AllPoints(ctx context.Context) (*linalg.Matrix, error) {
	d := c.grown
	all := linalg.NewMatrix(len(d.Images), c.Dims)
	scatter := func(rows []int, points neighbour.Points) {
		for i, row := range rows {
			points.Fill(i, all.Row(row))
		}
	}
	points, err := c.ReferencePoints(ctx, dataset.Sequence(len(d.Train)), false)
	if err != nil {
		return nil, err
	}
	scatter(d.Train, points)
	if unseen := slices.Concat(d.Test, d.Untagged); len(unseen) > 0 {
		if points, err = c.Points(ctx, dataset.Rows(unseen)); err != nil {
			return nil, err
		}
		scatter(unseen, points)
	}
	return all, nil
}
