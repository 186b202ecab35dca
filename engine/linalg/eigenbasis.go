package linalg

import (
	"context"

	"egsh/engine/simd"
	"egsh/engine/work"
)

const basisCols = simd.PanelWidth / 2

// basis holds the eigenvectors in the making as rows, cut into panels that are turned in parallel.
type basis struct {
	panels    [][]float64
	sweeps    []sweep
	rotations []simd.Rotation // the memory of the sweeps
}

// sweep is a run of rotations that starts at row first.
type sweep struct {
	first     int
	rotations []simd.Rotation
}

// newBasis multiplies out the reflections that tridiagonalise left.
func newBasis(ctx context.Context, reflectors *Dense[float64]) *basis {
	n := reflectors.Rows
	b := &basis{panels: make([][]float64, ceilDiv(n, basisCols)),
		rotations: make([]simd.Rotation, 0, max(n, min(n*n, rotationBatch)))}
	work.Blocks(ctx, n, basisCols, func(from, to int) {
		panel, along := aligned[float64](n*basisCols), aligned[float64](basisCols)
		for i := from; i < to; i++ {
			panel[i*basisCols+i-from] = 1
		}
		for i := n - 1; i > 0 && ctx.Err() == nil; i-- {
			v := reflectors.Row(i)
			simd.Tile(1, basisCols, i, 1, v, 0, 1, panel, along, 0, true)
			simd.Tile(i, basisCols, 1, -1, v, 1, 0, along, panel, basisCols, false)
		}
		b.panels[from/basisCols] = panel
	})
	return b
}

// plan returns room for a sweep, which a later turn applies.
func (b *basis) plan(ctx context.Context, first, count int) []simd.Rotation {
	if len(b.rotations)+count > cap(b.rotations) {
		b.turn(ctx)
	}
	used := len(b.rotations)
	b.rotations = b.rotations[:used+count]
	b.sweeps = append(b.sweeps, sweep{first, b.rotations[used:]})
	return b.rotations[used:]
}

func (b *basis) turn(ctx context.Context) {
	work.For(ctx, len(b.panels), func(i int) {
		for _, s := range b.sweeps {
			simd.Rotate(b.panels[i][s.first*basisCols:], s.rotations)
		}
	})
	b.sweeps, b.rotations = b.sweeps[:0], b.rotations[:0]
}

func (b *basis) copyRow(dst []float64, row int) {
	for i, panel := range b.panels {
		copy(dst[i*basisCols:], panel[row*basisCols:][:basisCols])
	}
}
