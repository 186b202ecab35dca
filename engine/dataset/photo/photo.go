// Package photo turns image files into the planes that features are computed from.
package photo

import "image"

// A Photo is an upright, opaque image in 8-bit sRGB.
type Photo struct {
	Width, Height int
	Planes        [3][]uint8 // red, green and blue, each row-major with no gaps
}

// New returns a black photo.
func New(width, height int) *Photo {
	p := &Photo{}
	p.Reset(width, height)
	return p
}

// Reset gives p a new size and unspecified pixels, reusing its memory.
func (p *Photo) Reset(width, height int) {
	p.Width, p.Height = width, height
	for c := range p.Planes {
		if cap(p.Planes[c]) < width*height {
			p.Planes[c] = make([]uint8, width*height)
		}
		p.Planes[c] = p.Planes[c][:width*height]
	}
}

// Image returns a copy of p for drawing or encoding.
func (p *Photo) Image() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, p.Width, p.Height))
	for i := range p.Width * p.Height {
		pixel := img.Pix[4*i : 4*i+4]
		pixel[0], pixel[1], pixel[2], pixel[3] = p.Planes[0][i], p.Planes[1][i], p.Planes[2][i], 255
	}
	return img
}

// row returns row y of each plane.
func (p *Photo) row(y int) (r, g, b []uint8) {
	from, to := y*p.Width, (y+1)*p.Width
	return p.Planes[0][from:to], p.Planes[1][from:to], p.Planes[2][from:to]
}
