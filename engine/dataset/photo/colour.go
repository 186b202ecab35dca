package photo

import (
	"image"
	"math"
	"sync"

	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// A conversion takes a file's colours to sRGB, clipping those that sRGB lacks.
type conversion struct {
	// Nearly every profile is a curve for each channel and then a matrix. So in
	// linear light a colour is the sum of what each channel's value adds to black.
	sums *[3][256][3]float32

	// The others, those of CMYK among them, are tables that are followed pixel by pixel.
	pipeline *icc.Pipeline
	channels int
}

func toLinear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

const linearSteps = 1 << 14

// levels holds the sRGB level of each step of linear light.
var levels = sync.OnceValue(func() *[linearSteps + 1]uint8 {
	var table [linearSteps + 1]uint8
	level, next := 0, toLinear(0.5/255)
	for step := range table {
		if float64(step)/linearSteps > next {
			level++
			next = toLinear((float64(level) + 0.5) / 255)
		}
		table[step] = uint8(level)
	}
	return &table
})

func level(v float64) uint8 { return uint8(min(max(255*v+0.5, 0), 255)) }

// summed tabulates a function from a file's values, between 0 and 1, to linear sRGB.
func summed(linear func(r, g, b float64) [3]float64) *conversion {
	sums, black := new([3][256][3]float32), linear(0, 0, 0)
	for channel := range sums {
		for value := range 256 {
			var in [3]float64
			in[channel] = float64(value) / 255
			for c, light := range linear(in[0], in[1], in[2]) {
				sums[channel][value][c] = float32(linearSteps * (light - black[c]*2/3))
			}
		}
	}
	return &conversion{sums: sums}
}

// fromPrimaries converts from primaries with sRGB's curve, given the matrix between them in linear light.
func fromPrimaries(m [3][3]float64) *conversion {
	return summed(func(r, g, b float64) (out [3]float64) {
		for c := range out {
			out[c] = m[c][0]*toLinear(r) + m[c][1]*toLinear(g) + m[c][2]*toLinear(b)
		}
		return out
	})
}

// convert converts p, which is img at a size. That costs far less than converting img.
func (c *conversion) convert(p *Photo, img image.Image, size int) {
	if inks, ok := img.(*image.CMYK); ok && c != nil && c.channels == 4 {
		var black Photo
		p.setRows(inkRows(inks, 0, 1, 2), inks.Rect, size)
		black.setRows(inkRows(inks, 3, 3, 3), inks.Rect, size)
		c.follow(p, black.Planes[0])
	} else if c != nil && c.channels != 4 {
		c.applied(p)
	}
}

func inkRows(img *image.CMYK, first, second, third int) rowReader {
	return func(y int, a, b, c []uint8) {
		for x := range a {
			pixel := img.Pix[y*img.Stride+4*x:]
			a[x], b[x], c[x] = pixel[first], pixel[second], pixel[third]
		}
	}
}

// applied converts p in place, and returns it.
func (c *conversion) applied(p *Photo) *Photo {
	if c.sums == nil {
		c.follow(p, nil)
		return p
	}
	levels := levels()
	for i := range p.Planes[0] {
		r, g, b := &c.sums[0][p.Planes[0][i]], &c.sums[1][p.Planes[1][i]], &c.sums[2][p.Planes[2][i]]
		for out, plane := range p.Planes {
			plane[i] = levels[min(max(int(r[out]+g[out]+b[out]+0.5), 0), linearSteps)]
		}
	}
	return p
}

func (c *conversion) follow(p *Photo, black []uint8) {
	in, out := make([]float64, 4), make([]float64, 4)
	for i := range p.Planes[0] {
		for channel, plane := range p.Planes {
			in[channel] = float64(plane[i]) / 255
		}
		if black != nil {
			in[3] = float64(black[i]) / 255
		}
		c.pipeline.TransformGeneral(out, in)
		for channel, plane := range p.Planes {
			plane[i] = level(out[channel])
		}
	}
}
