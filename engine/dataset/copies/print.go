package copies

import (
	"unsafe"

	"egsh/engine/dataset/photo"
)

// Version changes whenever prints, or the groups found from them, do.
const Version = 2

// A Print is what is kept of a photo to find its copies by. A program that resizes
// a photo often drops its colour profile or its orientation, so it has bare pixels too.
type Print struct {
	shown, bare grid // the second is set only if it differs
	orientation int32
}

// PrintValues is how many float32s hold a print's bytes in a cache.
const PrintValues = int(unsafe.Sizeof(Print{}) / 4)

// PrintIn returns the print that is kept in a row of PrintValues values.
func PrintIn(row []float32) *Print { return (*Print)(unsafe.Pointer((*[PrintValues]float32)(row))) }

// IsSet tells a photo's print from the zero value.
func (p *Print) IsSet() bool { return p.shown.width > 0 }

// Set makes p the print of a photo, given the pixels of a photo.Request, which may be reduced.
func (p *Print) Set(header photo.Header, shown, bare *photo.Photo) {
	var cells photo.Photo
	cells.SetStretched(shown, side, side)
	if p.shown.set(&cells, header.Width, header.Height); header.Converted || header.Orientation > 1 {
		cells.SetStretched(bare, side, side)
		p.bare.set(&cells, header.Width, header.Height)
		p.orientation = int32(header.Orientation)
	}
}

// grids returns the ways that a copy may look: as the photo is shown, bare, or bare but upright.
func (p *Print) grids() []*grid {
	if p.bare.width == 0 {
		return []*grid{&p.shown}
	}
	if p.orientation <= 1 {
		return []*grid{&p.shown, &p.bare}
	}
	upright := p.bare
	turn := func(cells []uint8, side int) {
		square := photo.New(side, side)
		square.Planes[0] = cells
		square.Turn(int(p.orientation))
	}
	turn(upright.luma[:], side)
	turn(upright.chroma[0][:], colourSide)
	turn(upright.chroma[1][:], colourSide)
	return []*grid{&p.shown, &p.bare, &upright}
}
