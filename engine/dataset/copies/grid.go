package copies

import (
	"math"

	"egsh/engine/dataset/photo"
)

const (
	side       = 32 // cells across a grid's brightness
	colourSide = 4  // and across its colour
)

// A grid is a photo averaged over a square grid, whatever its shape, which
// resizing and recompressing leave nearly as it was.
type grid struct {
	width, height float32 // of the photo
	luma          [side * side]uint8
	chroma        [2][colourSide * colourSide]uint8 // half of red and of blue less luma, about 128
}

// set makes p the grid of some cells, which are those of a photo of width×height.
func (p *grid) set(cells *photo.Photo, width, height int) {
	p.width, p.height = float32(width), float32(height)
	const span = side / colourSide
	var sums [2][colourSide * colourSide]int
	for i := range p.luma {
		r, g, b := int(cells.Planes[0][i]), int(cells.Planes[1][i]), int(cells.Planes[2][i])
		luma := (299*r + 587*g + 114*b + 500) / 1000
		p.luma[i] = uint8(luma)
		block := i/side/span*colourSide + i%side/span
		sums[0][block] += r - luma + 256
		sums[1][block] += b - luma + 256
	}
	for c := range sums {
		for block, sum := range sums[c] {
			p.chroma[c][block] = uint8(sum / (2 * span * span))
		}
	}
}

// The limits on how far a copy is from its original, in levels of 255.
const (
	leastDetail  = 2.5 // the mean step between cells, below which a picture is flat
	colourChange = 12
	meanChange   = 4
)

// isCopyOf reports whether two grids differ by no more than saving and
// resizing explain. Both errors shrink as a cell covers more pixels, so large
// photos are held to more, and two frames of a burst stay apart.
func (p *grid) isCopyOf(q *grid) bool {
	for c := range p.chroma {
		for block, value := range p.chroma[c] {
			if 2*abs(int(value)-int(q.chroma[c][block])) > colourChange {
				return false
			}
		}
	}
	cell := math.Sqrt(float64(min(p.width*p.height, q.width*q.height))) / side // in pixels
	noise := int(min(6+56/cell, 24))
	blur, detailShare := 0.0, min(0.1+1.1/cell, 0.35)
	if p.width != q.width || p.height != q.height {
		blur, detailShare = min(2.5/cell, 0.6), min(0.1+1.1/cell, 0.55)
	}
	var change [side * side]int
	total := 0
	for i := range change {
		change[i] = int(p.luma[i]) - int(q.luma[i])
		total += change[i]
		// Blur moves a cell only towards its neighbours, so a thing that one photo lacks still shows.
		if excess := abs(change[i]) - noise; excess > 0 && float64(excess) > blur*float64(p.sharedRange(q, i)) {
			return false
		}
	}
	const rounding = 1
	return abs(total) <= meanChange*len(change) &&
		roughness(change[:]) <= rounding+detailShare*max(roughness(p.luma[:]), roughness(q.luma[:]))
}

// sharedRange is the range of brightness around a cell: that of the sharper
// grid, but at most thrice the other's.
func (p *grid) sharedRange(q *grid, cell int) int {
	a, b := p.rangeAround(cell), q.rangeAround(cell)
	return min(max(a, b), 3*min(a, b))
}

func (p *grid) rangeAround(cell int) int {
	low, high := p.luma[cell], p.luma[cell]
	for y := max(cell/side-1, 0); y <= min(cell/side+1, side-1); y++ {
		for x := max(cell%side-1, 0); x <= min(cell%side+1, side-1); x++ {
			low, high = min(low, p.luma[y*side+x]), max(high, p.luma[y*side+x])
		}
	}
	return int(high - low)
}

// roughness is the root mean square of the steps between a grid's neighbouring cells.
func roughness[T uint8 | int](cells []T) float64 {
	sum := 0
	for y := range side {
		for x := 1; x < side; x++ {
			across := int(cells[y*side+x]) - int(cells[y*side+x-1])
			down := int(cells[x*side+y]) - int(cells[(x-1)*side+y])
			sum += across*across + down*down
		}
	}
	return math.Sqrt(float64(sum) / (2 * side * (side - 1)))
}

func abs(v int) int { return max(v, -v) }
