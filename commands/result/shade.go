package result

import (
	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
)

// dimmest is the brightness of a wholly shaded pixel, at which the scene can still be made out.
const dimmest = 0.22

// tint is added to what is shaded, to tell it from what is merely dark.
var tint = [3]float32{8, 16, 48}

// Draw puts the tile's picture into a photo, with a longer side of at most size.
func (t Tile) Draw(into *photo.Photo, size int) error {
	err := t.Image.Thumbnail(into, size)
	if err == nil && t.Light != nil {
		shade(into, t.Light)
	}
	return err
}

// shade fades a photo to dark blue except where it is lit, interpolating between the centres of the light's cells.
func shade(p *photo.Photo, light *linalg.Matrix) {
	for y := range p.Height {
		top, bottom, down := between(y, p.Height, light.Rows)
		for x := range p.Width {
			left, right, across := between(x, p.Width, light.Cols)
			lit := mix(
				mix(light.At(top, left), light.At(top, right), across),
				mix(light.At(bottom, left), light.At(bottom, right), across), down)
			at := y*p.Width + x
			grey := (float32(p.Planes[0][at]) + float32(p.Planes[1][at]) + float32(p.Planes[2][at])) / 3
			for c, plane := range p.Planes {
				plane[at] = uint8(mix(dimmest*grey+tint[c], float32(plane[at]), lit) + 0.5)
			}
		}
	}
}

// between returns the cells whose centres are on either side of a pixel's, and how far it is from the first.
func between(pixel, pixels, cells int) (first, second int, fraction float32) {
	at := max(0, (float32(pixel)+0.5)*float32(cells)/float32(pixels)-0.5)
	return int(at), min(int(at)+1, cells-1), at - float32(int(at))
}

func mix(a, b, fraction float32) float32 { return a + (b-a)*fraction }
