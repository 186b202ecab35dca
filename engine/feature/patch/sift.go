package patch

import (
	"math"

	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

const (
	orientations = 8

	// SIFTWidth is the length of a SIFT descriptor.
	SIFTWidth = span * span * orientations
)

// faintGradient is added to the total that a descriptor is divided by, so
// that the noise of a flat patch is not blown up into texture.
const faintGradient = 1

// cellTaps share each pixel between the nearest cells, as SIFT's bilinear weights do.
var cellTaps = []float32{1.0 / 9, 2.0 / 9, 3.0 / 9, 2.0 / 9, 1.0 / 9}

// SIFT fills a row of dst with the upright RootSIFT descriptor of each patch: the
// square root of each orientation's share, in each cell, of the patch's gradient.
func (p *Pyramid) SIFT(dst *linalg.Matrix, patches []Patch) {
	var (
		l    *level
		rows [span][]float32
	)
	for i, at := range patches {
		if i == 0 || at.Y != patches[i-1].Y || at.Level != patches[i-1].Level {
			l = &p.levels[at.Level]
			for r := range rows {
				rows[r] = p.pooledRow(l, clamp(at.Y+cellOffset(r), l.height))
			}
		}
		row := dst.Row(i)
		cells := (*[SIFTWidth]float32)(row)
		for c := range span {
			x := clamp(at.X+cellOffset(c), l.width) * orientations
			for r := range span {
				cell := [orientations]float32(rows[r][x:]) // A copy by way of a variable is inlined.
				*(*[orientations]float32)(cells[(r*span+c)*orientations:]) = cell
			}
		}
		simd.Scale(1/sqrt(simd.Dot(row, row)+faintGradient), row)
	}
}

// cellOffset is how far the centre of a patch's i-th cell lies from the patch's.
func cellOffset(i int) int { return i*CellSide - (patchSide-CellSide+1)/2 }

// pooledRow is computed on demand, since the grid needs only one row in three.
func (p *Pyramid) pooledRow(l *level, y int) []float32 {
	if len(l.rowPooled) == 0 {
		orient(&l.gradients, &l.channels[0])
		plane.Reshape(&l.pooled, l.height, l.width*orientations)
		l.rowPooled = plane.Sized(l.rowPooled, l.height)
		clear(l.rowPooled)
	}
	row := l.pooled.Row(y)
	if !l.rowPooled[y] {
		p.filter.BlurRow(row, &l.gradients, y, cellTaps, orientations)
		simd.Sqrt(row, row)
		l.rowPooled[y] = true
	}
	return row
}

// The axis and the diagonal on either side of a gradient, as eighths of a turn
// from +x towards +y. The index is 4·(steep) + 2·(dy < 0) + (dx < 0).
var (
	nearestAxis     = [8]uint8{0, 4, 0, 4, 2, 2, 6, 6}
	nearestDiagonal = [8]uint8{1, 3, 7, 5, 1, 3, 7, 5}
)

// orient writes each pixel's gradient as a sum of the two unit vectors beside
// it, which shares it between orientations with no arc tangent.
func orient(dst, grey *linalg.Matrix) {
	plane.Reshape(dst, grey.Rows, grey.Cols*orientations)
	for y := range grey.Rows {
		row, out := grey.Row(y), dst.Row(y)
		above, below := grey.Row(max(y-1, 0))[:len(row)], grey.Row(min(y+1, grey.Rows-1))[:len(row)]
		clear(out)
		for x := range row {
			dx, dy := row[min(x+1, len(row)-1)]-row[max(x-1, 0)], below[x]-above[x]
			across, down := abs(dx), abs(dy)
			octant := negative(across-down)<<2 | negative(dy)<<1 | negative(dx)
			axial := abs(across - down)
			bins := (*[orientations]float32)(out[x*orientations:])
			bins[nearestAxis[octant]%orientations] = axial
			bins[nearestDiagonal[octant]%orientations] = (across + down - axial) * (1 / math.Sqrt2)
		}
	}
}

// TextureWidth is how many values describe the texture of a cell.
const TextureWidth = orientations

// Texture fills dst with the root gradient around one of the full-size level's
// cells along each of four axes, and then the same at half the size.
func (p *Pyramid) Texture(dst []float32, col, row int) {
	const axes = orientations / 2
	base := &p.levels[0]
	for i, l := range [...]*level{base, &p.levels[min(2, p.count-1)]} {
		x := clamp((col*CellSide+CellSide/2)*l.width/base.width, l.width)
		y := clamp((row*CellSide+CellSide/2)*l.height/base.height, l.height)
		cell := p.pooledRow(l, y)[x*orientations:][:orientations]
		for axis := range axes {
			dst[i*axes+axis] = sqrt(cell[axis]*cell[axis] + cell[axes+axis]*cell[axes+axis])
		}
	}
}
