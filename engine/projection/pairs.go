package projection

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/neighbour"
)

// LeftOutLengths returns the Euclidean distances among some references, which
// are ascending. Both ends of each are placed as if left out of the fit, since
// a fit draws the images that it has seen towards their own tags.
func LeftOutLengths(ctx context.Context, space Space, which []int) (*linalg.Dense[float64], error) {
	source, columns, err := leftOutSource(ctx, space, which)
	if err != nil {
		return nil, err
	}
	lengths := linalg.New[float64](len(which), len(which))
	source.Scan(ctx, 0, len(which), func(left int, tile *linalg.Matrix) {
		for j, column := range columns {
			for i := 0; i < j && column >= left && column < left+tile.Cols; i++ {
				length := float64(neighbour.Euclidean(max(tile.At(i, column-left), 0)))
				lengths.Row(i)[j], lengths.Row(j)[i] = length, length
			}
		}
	})
	return lengths, ctx.Err()
}

// leftOutSource returns distances from the references, and the columns that are those same references.
func leftOutSource(ctx context.Context, space Space, which []int) (neighbour.Source, []int, error) {
	fitted, err := Coordinates(space)
	if err != nil {
		placed, err := space.PlaceReferences(ctx, which, true)
		return placed.Source, which, err
	}
	points, err := fitted.ReferencePoints(ctx, which, true)
	if err != nil {
		return nil, nil, err
	}
	source, err := neighbour.Among(ctx, "", points, points)
	return source, dataset.Sequence(len(which)), err
}
