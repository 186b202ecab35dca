package patch

import (
	"math"

	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
)

const (
	cornerSigma   = 1.2 // the integration scale, in pixels of a level
	cornerRadius  = 3
	harrisK       = 0.04
	weakestCorner = 1e-8
)

var cornerTaps = plane.Gaussian(cornerSigma, cornerRadius)

// Corners appends Harris-Laplace patches (Mikolajczyk and Schmid, IJCV 2004).
// They are the local maxima of the Harris response on each level, each moved to
// the level that the Laplacian prefers.
func (p *Pyramid) Corners(patches []Patch) []Patch {
	for i := range p.count {
		p.harris(&p.levels[i].channels[0])
		for y := 1; y < p.response.Rows-1; y++ {
			above, row, below := p.response.Row(y-1), p.response.Row(y), p.response.Row(y+1)
			for x := 1; x < len(row)-1; x++ {
				v := row[x]
				if v > weakestCorner && v > row[x-1] && v >= row[x+1] &&
					v > above[x-1] && v > above[x] && v > above[x+1] &&
					v >= below[x-1] && v >= below[x] && v >= below[x+1] {
					patches = append(patches, p.characteristic(Patch{i, x, y}))
				}
			}
		}
	}
	return patches
}

// harris computes the response det M − k·(trace M)² of the smoothed second-moment matrix M.
func (p *Pyramid) harris(grey *linalg.Matrix) {
	width := grey.Cols
	plane.Reshape(&p.tensor, grey.Rows, 3*width)
	for y := range grey.Rows {
		row, out := grey.Row(y), p.tensor.Row(y)
		above, below := grey.Row(max(y-1, 0))[:len(row)], grey.Row(min(y+1, grey.Rows-1))[:len(row)]
		for x := range row {
			dx, dy := row[min(x+1, len(row)-1)]-row[max(x-1, 0)], below[x]-above[x]
			m := (*[3]float32)(out[3*x:])
			m[0], m[1], m[2] = dx*dx, dy*dy, dx*dy
		}
	}
	plane.Reshape(&p.response, grey.Rows, width)
	p.line = plane.Sized(p.line, 3*width)
	for y := range grey.Rows {
		p.filter.BlurRow(p.line, &p.tensor, y, cornerTaps, 3)
		line, out := p.line, p.response.Row(y)
		for x := range out {
			m := (*[3]float32)(line[3*x:])
			out[x] = m[0]*m[1] - m[2]*m[2] - harrisK*(m[0]+m[1])*(m[0]+m[1])
		}
	}
}

// characteristic moves a corner to the level, its own or one beside it, where the Laplacian is strongest.
func (p *Pyramid) characteristic(corner Patch) Patch {
	own, best, strongest := &p.levels[corner.Level], corner, float32(-1)
	for i := max(corner.Level-1, 0); i < min(corner.Level+2, p.count); i++ {
		l := &p.levels[i]
		at := Patch{i, (2*corner.X + 1) * l.width / (2 * own.width), (2*corner.Y + 1) * l.height / (2 * own.height)}
		if strength := scaleFactor(i) * abs(laplacian(&l.channels[0], at.X, at.Y)); strength > strongest {
			best, strongest = at, strength
		}
	}
	return best
}

// scaleFactor normalises a level's Laplacian for scale. In the level's own pixels
// the scale is cornerSigma together with the blur of each resizing so far.
func scaleFactor(level int) float32 {
	return cornerSigma*cornerSigma + (1-1/float32(int(1)<<level))/3
}

// laplacianTaps is a Laplacian of Gaussian that gives 0 on flat ground.
var laplacianTaps = func() (taps [2*cornerRadius + 1][2*cornerRadius + 1]float32) {
	var variance float64
	for i, tap := range cornerTaps {
		variance += float64(tap) * math.Pow(float64(i-cornerRadius), 2)
	}
	for y := range taps {
		for x := range taps[y] {
			dx, dy := x-cornerRadius, y-cornerRadius
			taps[y][x] = cornerTaps[x] * cornerTaps[y] * float32(float64(dx*dx+dy*dy)-2*variance)
		}
	}
	return taps
}()

func laplacian(grey *linalg.Matrix, x, y int) float32 {
	var sum float32
	for i := range laplacianTaps {
		row, part := grey.Row(clamp(y+i-cornerRadius, grey.Rows)), float32(0)
		for j, tap := range &laplacianTaps[i] {
			part += tap * row[clamp(x+j-cornerRadius, len(row))]
		}
		sum += part
	}
	return sum
}
