// Package photo turns image files into the planes that features are computed from.
package photo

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
