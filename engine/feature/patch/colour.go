package patch

import (
	"math"
	"slices"

	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

const (
	// HueWidth is the length of a hue descriptor.
	HueWidth = 36

	// CellColours is how many values describe the colour of a cell.
	CellColours = 6

	// ColourWidth is the length of a colour descriptor.
	ColourWidth = span * span * CellColours
)

// darkest stands in for black when chroma is divided by brightness.
const darkest = 0.1

// cellCount returns how many cells cover a side, the last perhaps in part.
func cellCount(pixels int) int { return (pixels + CellSide - 1) / CellSide }

// firstCell returns the first of the cells that lie nearest to a patch's own.
func firstCell(centre int) int { return (centre+CellSide/2)/CellSide - span/2 }

// hueWeights average over the pixels of a patch's four inner cells.
var hueWeights = slices.Repeat([]float32{1.0 / (4 * CellSide * CellSide)}, 4)

// Hue fills a row of dst with the robust hue descriptor (van de Weijer and
// Schmid, ECCV 2006) of the inner cells of each patch: the square root of each
// hue's saturation. It is not normalised, so that greys lie together near zero.
func (p *Pyramid) Hue(dst *linalg.Matrix, patches []Patch) {
	for i, at := range patches {
		l, row := &p.levels[at.Level], dst.Row(i)
		if l.hues.Rows == 0 {
			l.countHues()
		}
		left, top, count := firstCell(at.X)+1, firstCell(at.Y)+1, cellCount(l.width)
		for j := range p.cells {
			p.cells[j] = int32(clamp(top+j/2, l.hues.Rows)*count + clamp(left+j%2, count))
		}
		clear(row)
		simd.WeightedRows(row, l.hues.Data, HueWidth, p.cells[:], hueWeights)
		simd.Sqrt(row, row)
	}
}

const hueSteps = 256

// hueBins stands in for an arc tangent. It is indexed by 2·(y < 0) + (x < 0),
// and by |y|/(|x|+|y|) in steps.
var hueBins = func() (bins [4][hueSteps]uint8) {
	for quadrant := range bins {
		for step := range hueSteps {
			y := (float64(step) + 0.5) / hueSteps
			angle := math.Atan2(y*float64(1-quadrant&2), (1-y)*float64(1-quadrant&1*2))
			bins[quadrant][step] = uint8(int((angle/(2*math.Pi)+1)*HueWidth) % HueWidth)
		}
	}
	return bins
}()

func (l *level) countHues() {
	plane.Reshape(&l.hues, cellCount(l.height), cellCount(l.width)*HueWidth)
	clear(l.hues.Data)
	for y := range l.height {
		cells, grey, yellowBlue := l.hues.Row(y/CellSide), l.channels[0].Row(y), l.channels[2].Row(y)
		for x, v := range l.channels[1].Row(y) {
			u := yellowBlue[x]
			step := int32(abs(v) / (abs(u) + abs(v) + 1e-9) * (hueSteps - 0.01))
			bin := hueBins[negative(v)<<1|negative(u)][uint8(step)]
			cells[uint(x)/CellSide*HueWidth+uint(bin)] += sqrt(u*u+v*v) / (darkest + (1-darkest)*grey[x])
		}
	}
}

// Colour fills a row of dst with the colours of the 16 cells of each patch.
func (p *Pyramid) Colour(dst *linalg.Matrix, patches []Patch) {
	for i, at := range patches {
		cells, row := p.Cells(at.Level), dst.Row(i)
		left, top, count := firstCell(at.X), firstCell(at.Y), cells.Cols/CellColours
		for r := range span {
			from, to := cells.Row(clamp(top+r, cells.Rows)), row[r*span*CellColours:][:span*CellColours]
			if left >= 0 && left+span <= count {
				copy(to, from[left*CellColours:])
				continue
			}
			for c := range span {
				copy(to[c*CellColours:][:CellColours], from[clamp(left+c, count)*CellColours:])
			}
		}
	}
}

// faintChroma keeps the root of an opponent colour from magnifying the noise near grey.
const faintChroma = 0.01

// Cells returns the colours of a level's cells, a row for each row of them: the
// means of the three opponent channels, then their standard deviations. All but
// the mean grey are under a square root, which spreads out the common small values.
func (p *Pyramid) Cells(level int) *linalg.Matrix {
	l := &p.levels[level]
	if l.colours.Rows > 0 {
		return &l.colours
	}
	plane.Reshape(&l.colours, cellCount(l.height), cellCount(l.width)*CellColours)
	for r := range l.colours.Rows {
		for c := range l.channels {
			row := func(i int) []float32 { return l.channels[c].Row(min(r*CellSide+i, l.height-1)) }
			top, middle, bottom, out := row(0), row(1), row(2), l.colours.Row(r)[c:]
			for cell := range cellCount(l.width) {
				// Measured from one of its pixels, a flat cell's spread is exactly 0.
				origin, sum, squares := middle[cell*CellSide], float32(0), float32(0)
				for i := range CellSide {
					x := min(cell*CellSide+i, l.width-1)
					t, m, b := top[x]-origin, middle[x]-origin, bottom[x]-origin
					sum, squares = sum+(t+m+b), squares+(t*t+m*m+b*b)
				}
				const share = 1.0 / (CellSide * CellSide)
				mean, variance := origin+sum*share, abs(squares-sum*sum*share)*share
				if c > 0 {
					mean /= sqrt(abs(mean) + faintChroma)
				}
				out[cell*CellColours], out[cell*CellColours+len(l.channels)] = mean, sqrt(sqrt(variance))
			}
		}
	}
	return &l.colours
}
