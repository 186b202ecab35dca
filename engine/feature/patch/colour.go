package patch

import (
	"math"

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

// faintColour does for grey patches what faintGradient does for flat ones.
const faintColour = 10

// cellCount returns how many cells cover a side, the last perhaps in part.
func cellCount(pixels int) int { return (pixels + CellSide - 1) / CellSide }

// firstCell returns the first of the cells that lie nearest to a patch's own.
func firstCell(centre int) int { return (centre+CellSide/2)/CellSide - span/2 }

// hueWindow weighs a patch's cells.
var hueWindow = []float32{
	1, 2, 2, 1,
	2, 4, 4, 2,
	2, 4, 4, 2,
	1, 2, 2, 1,
}

// Hue fills dst with the robust hue descriptor of each patch (van de Weijer and
// Schmid, ECCV 2006): the square root of each hue's share of the saturation.
func (p *Pyramid) Hue(dst *linalg.Matrix, patches []Patch) {
	cells := p.cells[:]
	for i, at := range patches {
		l, row := &p.levels[at.Level], dst.Row(i)
		if l.hues.Rows == 0 {
			l.countHues()
		}
		left, top, count := firstCell(at.X), firstCell(at.Y), cellCount(l.width)
		for r := range span {
			for c := range span {
				cells[r*span+c] = int32(clamp(top+r, l.hues.Rows)*count + clamp(left+c, count))
			}
		}
		clear(row)
		simd.WeightedRows(row, l.hues.Data, HueWidth, cells, hueWindow)
		simd.Sqrt(row, row)
		simd.Scale(1/sqrt(simd.Dot(row, row)+faintColour), row)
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
		cells, yellowBlue := l.hues.Row(y/CellSide), l.channels[2].Row(y)
		for x, v := range l.channels[1].Row(y) {
			u := yellowBlue[x]
			step := int32(abs(v) / (abs(u) + abs(v) + 1e-9) * (hueSteps - 0.01))
			bin := hueBins[negative(v)<<1|negative(u)][uint8(step)]
			cells[uint(x)/CellSide*HueWidth+uint(bin)] += sqrt(u*u + v*v)
		}
	}
}

// Colour fills dst with the colours of the 16 cells of each patch.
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

// Cells returns the colours of a level's cells, a row for each row of them: for
// each opponent channel, the signed square roots of its mean and of its standard
// deviation. The roots spread out the dull colours, which are the common ones.
func (p *Pyramid) Cells(level int) *linalg.Matrix {
	l := &p.levels[level]
	if l.colours.Rows > 0 {
		return &l.colours
	}
	plane.Reshape(&l.colours, cellCount(l.height), cellCount(l.width)*CellColours)
	for r := range l.colours.Rows {
		out := l.colours.Row(r)
		for c := range l.channels {
			var rows [CellSide][]float32
			for i := range rows {
				rows[i] = l.channels[c].Row(min(r*CellSide+i, l.height-1))
			}
			for cell := range cellCount(l.width) {
				var sum, squares float32
				for i := range CellSide {
					x := min(cell*CellSide+i, l.width-1)
					a, b, c, d := rows[0][x], rows[1][x], rows[2][x], rows[3][x]
					sum += (a + b) + (c + d)
					squares += (a*a + b*b) + (c*c + d*d)
				}
				mean := sum / (CellSide * CellSide)
				spread := sqrt(abs(squares/(CellSide*CellSide) - mean*mean))
				if c > 0 {
					mean /= sqrt(abs(mean) + 0.01)
				}
				out[cell*CellColours+c], out[cell*CellColours+len(l.channels)+c] = mean, sqrt(spread)
			}
		}
	}
	return &l.colours
}
