package projection

import (
	"context"

	"egsh/engine/linalg"
	"egsh/engine/neighbour"
)

// LeftOutLengths returns the Euclidean distances among some references, which
// are ascending. Both ends of each are placed as if left out of the fit, since
// a fit draws the images that it has seen towards their own tags.
func LeftOutLengths(ctx context.Context, space Space, which []int) (*linalg.Dense[float64], error) {
	distances, err := leftOutDistances(ctx, space, which)
	if err != nil {
		return nil, err
	}
	lengths := linalg.New[float64](len(which), len(which))
	for j := range which {
		for i := range j {
			length := float64(neighbour.Euclidean(max(distances.At(i, j), 0)))
			lengths.Row(i)[j], lengths.Row(j)[i] = length, length
		}
	}
	return lengths, ctx.Err()
}

func leftOutDistances(ctx context.Context, space Space, which []int) (*linalg.Matrix, error) {
	if v, unprojected := space.(visual); unprojected {
		return v.among(ctx, which)
	}
	fitted, err := Coordinates(space)
	if err != nil {
		return nil, err
	}
	points, err := fitted.ReferencePoints(ctx, which, true)
	if err != nil {
		return nil, err
	}
	source, err := neighbour.Among(ctx, "", points, points)
	if err != nil {
		return nil, err
	}
	distances := linalg.NewMatrix(len(which), len(which))
	source.Scan(ctx, 0, len(which), func(left int, tile *linalg.Matrix) {
		for i := range tile.Rows {
			copy(distances.Row(i)[left:], tile.Row(i))
		}
	})
	return distances, nil
}
