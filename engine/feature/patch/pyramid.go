// Package patch finds square patches of a photo at several scales, on a grid or
// at corners, and describes each by its gradients, its hues or its colours.
//
// A patch is always 4×4 cells of 3×3 pixels. Larger ones come from smaller
// copies of the photo, so the work on the cells is done once for all patches.
package patch

import (
	"math"

	"egsh/engine/dataset/photo"
	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
)

const (
	// CellSide is the side of a cell, in pixels of its level.
	CellSide = 3

	span      = 4 // cells across a patch
	patchSide = span * CellSide
	maxLevels = 8
)

// Scales are the sizes of a pyramid's levels, each so many times the photo's.
type Scales []float64

var (
	// Usual sizes fall from the photo's own by a factor of √2.
	Usual = Scales{1, math.Sqrt2 / 2, 0.5, math.Sqrt2 / 4}
	// Fine sizes start above the photo's own, and fall by ∛2. They give 2.7 times the patches.
	Fine = Scales{1.4, 1.111, 0.882, 0.7, 0.556, 0.441, 0.35, 0.278}
)

// A Patch is a square of one level of a pyramid. It may overhang the edges.
type Patch struct {
	Level int
	X, Y  int // the pixel at its centre
}

// A Pyramid is a photo at several sizes. The zero value is
// ready for Reset, and whatever its methods return is valid until the next one.
type Pyramid struct {
	levels [maxLevels]level
	count  int

	filter           plane.Filter
	tensor, response linalg.Matrix
	line             []float32
	cells            [4]int32
}

// A level is one size of the photo, and whatever has been computed from it.
type level struct {
	width, height int
	// channels are the opponent colours: grey, red less green, and yellow less blue.
	channels [3]linalg.Matrix

	gradients     linalg.Matrix // by orientation, at each pixel
	pooled        linalg.Matrix // their roots, over the cell around each pixel
	rowPooled     []bool        // empty until gradients are computed
	hues, colours linalg.Matrix // of each cell; no rows until computed
}

func (l *level) reset(width, height int) {
	l.width, l.height = width, height
	l.rowPooled, l.hues.Rows, l.colours.Rows = l.rowPooled[:0], 0, 0
}

// Reset makes p the pyramid of another photo.
func (p *Pyramid) Reset(from *photo.Photo, scales Scales) {
	base := &p.levels[0]
	base.reset(from.Width, from.Height)
	for c := range base.channels {
		plane.Reshape(&base.channels[c], from.Height, from.Width)
	}
	n := from.Width * from.Height
	green, blue := from.Planes[1][:n], from.Planes[2][:n]
	grey, redGreen, yellowBlue := base.channels[0].Data[:n], base.channels[1].Data[:n], base.channels[2].Data[:n]
	for i, red := range from.Planes[0][:n] {
		r, g, b := int32(red), int32(green[i]), int32(blue[i])
		grey[i] = float32(r+g+b) * (1.0 / 3 / 255)
		redGreen[i] = float32(r-g) * (1 / math.Sqrt2 / 255)
		yellowBlue[i] = float32(r+g-2*b) * (1 / sqrt6 / 255)
	}

	size := func(level int) (width, height int) {
		return int(math.Round(float64(from.Width) * scales[level])),
			int(math.Round(float64(from.Height) * scales[level]))
	}
	if scales[0] != 1 {
		base.reset(size(0))
		for c := range base.channels {
			p.filter.Resize(&p.tensor, &base.channels[c], base.height, base.width)
			base.channels[c], p.tensor = p.tensor, base.channels[c]
		}
	}
	for p.count = 1; p.count < len(scales); p.count++ {
		width, height := size(p.count)
		if min(width, height) < patchSide {
			break
		}
		l := &p.levels[p.count]
		l.reset(width, height)
		for c := range l.channels {
			p.filter.Resize(&l.channels[c], &p.levels[p.count-1].channels[c], height, width)
		}
	}
}

const sqrt6 = 2.449489742783178

// Grey returns the photo's brightness, from 0 to 1, at full size.
func (p *Pyramid) Grey() *linalg.Matrix { return &p.levels[0].channels[0] }

// Band returns which of several equal horizontal bands holds the centre of a patch.
func (p *Pyramid) Band(at Patch, bands int) int { return at.Y * bands / p.levels[at.Level].height }

// Grid appends the patches of every level that are a cell apart. There is at least one.
func (p *Pyramid) Grid(patches []Patch) []Patch { return p.grid(patches, 1) }

// Chequer appends half of the grid: the black squares of a chessboard.
func (p *Pyramid) Chequer(patches []Patch) []Patch { return p.grid(patches, 2) }

func (p *Pyramid) grid(patches []Patch, every int) []Patch {
	const half = patchSide / 2
	for i := range p.count {
		l := &p.levels[i]
		left, top := min(half, l.width/2), min(half, l.height/2)
		for row, y := 0, top; y <= max(l.height-half, top); row, y = row+1, y+CellSide {
			for x := left + row%every*CellSide; x <= max(l.width-half, left); x += every * CellSide {
				patches = append(patches, Patch{i, x, y})
			}
		}
	}
	return patches
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// negative returns x's sign bit, without a branch.
func negative(x float32) uint32 { return math.Float32bits(x) >> 31 }
