package photo

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"sync"
)

// Only one EXIF field matters, so it is looked up in place. A general EXIF
// parser allocates what a damaged file tells it to, and fails on fields that
// have no bearing on the picture.

var exifPrefix = []byte("Exif\x00\x00")

// orientation returns the value of EXIF's Orientation field, or 0.
func orientation(exif []byte) int {
	const orientationTag, longType, entrySize = 0x112, 4, 12
	exif = bytes.TrimPrefix(exif, exifPrefix)
	if len(exif) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.LittleEndian
	if exif[0] == 'M' {
		order = binary.BigEndian
	}
	directory := after(exif, int64(order.Uint32(exif[4:])))
	if len(directory) < 2 {
		return 0
	}
	entries := directory[2:]
	for i := range min(int(order.Uint16(directory)), len(entries)/entrySize) {
		if entry := entries[i*entrySize:]; order.Uint16(entry) == orientationTag {
			if order.Uint16(entry[2:]) == longType {
				return int(order.Uint32(entry[8:]))
			}
			return int(order.Uint16(entry[8:]))
		}
	}
	return 0
}

var xmpOrientationField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^tiff:Orientation\s*(?:=\s*["']|>)\s*([1-8])`)
})

// xmpOrientation returns the same field from XMP, where it is an attribute or an element.
func xmpOrientation(xmp []byte) int {
	if at := bytes.Index(xmp, []byte("tiff:Orientation")); at >= 0 {
		if match := xmpOrientationField().FindSubmatch(xmp[at:]); match != nil {
			return int(match[1][0] - '0')
		}
	}
	return 0
}

func after(data []byte, offset int64) []byte { return data[min(offset, int64(len(data))):] }

// Turn makes upright a photo that was stored in each of some EXIF orientations, from 1 to 8.
func (p *Photo) Turn(orientations ...int) {
	for _, orientation := range orientations {
		p.turn(orientation)
	}
}

func (p *Photo) turn(orientation int) {
	if orientation < 2 || orientation > 8 {
		return
	}
	// The stored pixel at the top left, and the steps to its right and below it.
	first, right, down := 0, 1, p.Width
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		first, right = first+p.Width-1, -right
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		first, down = first+(p.Height-1)*p.Width, -down
	}
	if orientation >= 5 {
		p.Width, p.Height, right, down = p.Height, p.Width, down, right
	}
	stored := make([]uint8, p.Width*p.Height)
	for _, plane := range p.Planes {
		copy(stored, plane)
		for y := range p.Height {
			for x := range p.Width {
				plane[y*p.Width+x] = stored[first+y*down+x*right]
			}
		}
	}
}
