package scene

import (
	"image"
	"image/draw"
	"math"

	"golang.org/x/image/vector"

	"egsh/engine/dataset/photo"
)

const longSide, shortSide = 192, 128

// A canvas is a scene being drawn. Its y runs downwards.
type canvas struct {
	*photo.Photo
	plan
	dice
	light
	w, h, horizon float64
	sunX          float64 // where the sun or moon stands, seen or not

	raster vector.Rasterizer
	mask   []uint8
}

func newCanvas(seed uint64, into *photo.Photo) *canvas {
	c := &canvas{
		Photo: into, plan: newPlan(seed), dice: newDice(seed, drawStream), mask: make([]uint8, longSide*shortSide),
	}
	if c.chance(0.15) {
		into.Reset(shortSide, longSide)
	} else {
		into.Reset(longSide, shortSide)
	}
	c.w, c.h = float64(into.Width), float64(into.Height)
	c.horizon = math.Floor(c.h * c.between(0.46, 0.7))
	c.sunX = c.across()
	c.light = c.chooseLight()
	return c
}

// across returns an x clear of the edges.
func (c *canvas) across() float64 { return c.w * c.between(0.12, 0.88) }

// ground returns the y at a depth from 0, the horizon, to 1, the bottom edge.
func (c *canvas) ground(depth float64) float64 { return c.horizon + depth*(c.h-c.horizon) }

// A paint runs from one colour at the top of a shape to another at its bottom.
type paint struct {
	top, bottom colour
	clearness   int // from 0, opaque, to 255
	texture
}

// A texture varies the brightness of a paint.
type texture struct {
	billow, grain int // the strength of each noise
	across, down  int // how tightly the billows are packed
}

func flat(a colour) paint { return paint{top: a, bottom: a} }

func shaded(a colour, t texture) paint {
	return paint{top: a.times(1.12), bottom: a.times(0.72), texture: t}
}

func veil(a colour, clearness int) paint { return paint{top: a, bottom: a, clearness: clearness} }

// An outline is a polygon: x and y in turn.
type outline []float64

// fill paints the inside of an outline, with smooth edges.
func (c *canvas) fill(p paint, o outline) {
	box := c.cover(o)
	noise, shiftX, shiftY := noises(), c.IntN(noiseSide), c.IntN(noiseSide)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		rgb := p.top.mix(p.bottom, float64(y-box.Min.Y)/float64(box.Dy())).whole()
		billows, specks := &noise.billow[uint8(y*p.down+shiftY)], &noise.grain[uint8(y+shiftY)]
		for i, covered := range c.mask[(y-box.Min.Y)*box.Dx():][:box.Dx()] {
			if covered == 0 {
				continue
			}
			x := box.Min.X + i
			gain := 256 + (int(billows[uint8(x*p.across+shiftX)])*p.billow+int(specks[uint8(x+shiftX)])*p.grain)>>7
			c.blend(y*c.Width+x, rgb[0]*gain>>8, rgb[1]*gain>>8, rgb[2]*gain>>8, (int(covered)+1)*(256-p.clearness)>>8)
		}
	}
}

// cover puts in c.mask how much of each pixel of the returned box an outline covers.
func (c *canvas) cover(o outline) image.Rectangle {
	const steps = 16 // to a pixel
	corner := func(i int) image.Point { return image.Pt(int(o[i]*steps+nudge), int(o[i+1]*steps+nudge)) }
	low, high := corner(0), corner(0)
	for i := 2; i < len(o); i += 2 {
		p := corner(i)
		low, high = image.Pt(min(low.X, p.X), min(low.Y, p.Y)), image.Pt(max(high.X, p.X), max(high.Y, p.Y))
	}
	box := image.Rectangle{low.Div(steps),
		high.Div(steps).Add(image.Pt(1, 1))}.Intersect(image.Rect(0, 0, c.Width, c.Height))
	if box.Empty() {
		return box
	}
	c.raster.Reset(box.Dx(), box.Dy())
	c.raster.DrawOp = draw.Src
	for i := 0; i < len(o); i += 2 {
		p := corner(i).Sub(box.Min.Mul(steps))
		if x, y := float32(p.X)/steps, float32(p.Y)/steps; i == 0 {
			c.raster.MoveTo(x, y)
		} else {
			c.raster.LineTo(x, y)
		}
	}
	c.raster.ClosePath()
	mask := image.Alpha{Pix: c.mask[:box.Dx()*box.Dy()], Stride: box.Dx(), Rect: c.raster.Bounds()}
	c.raster.Draw(&mask, mask.Rect, image.Opaque, image.Point{})
	return box
}

// blend moves pixel i towards a colour, by a share out of 256.
func (c *canvas) blend(i, r, g, b, share int) {
	red, green, blue := &c.Planes[0][i], &c.Planes[1][i], &c.Planes[2][i]
	*red += uint8((min(r, 255) - int(*red)) * share >> 8)
	*green += uint8((min(g, 255) - int(*green)) * share >> 8)
	*blue += uint8((min(b, 255) - int(*blue)) * share >> 8)
}

// glow spreads a colour from a point, with a strength out of 256 at its centre.
func (c *canvas) glow(a colour, centreX, centreY float64, radius, strength int) {
	rgb, x0, y0, falloff := a.whole(), int(centreX), int(centreY), 1<<24/square(radius)
	for y := max(0, y0-radius); y < min(c.Height, y0+radius); y++ {
		for x := max(0, x0-radius); x < min(c.Width, x0+radius); x++ {
			if near := 256 - (square(x-x0)+square(y-y0))*falloff>>16; near > 0 {
				c.blend(y*c.Width+x, rgb[0], rgb[1], rgb[2], (near*near*near>>16)*strength>>8)
			}
		}
	}
}
