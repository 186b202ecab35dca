package photo

import (
	"encoding/binary"
	"image"
	"math/bits"
	"slices"
)

// decodeApart reads a progressive JPEG with restart markers and subsampled
// chroma. In a scan of luma alone, Go's decoder counts restarts in groups of
// blocks where T.81 (A.2.2) counts single blocks. So those scans are handed to
// it as a greyscale file, in which the two agree, and the rest as another file.
func decodeApart(data []byte, frame segment) (image.Image, error) {
	lumaID := frame.body[6]
	colour, grey := []byte{0xff, 0xd8}, []byte{0xff, 0xd8}
	meansInColour := false
	for s := range segments(data) {
		switch {
		case s.marker == markerScan:
			if len(s.body) < 6 {
				return nil, errCutShort
			}
			scan := append(appendSegment(nil, s.marker, s.body), s.rest[:untilMarker(s.rest)]...)
			if components, first := s.body[0], s.body[1]; components == 1 && first == lumaID {
				grey = append(grey, scan...)
			} else {
				colour, meansInColour = append(colour, scan...), meansInColour || first == lumaID
			}
		case isFrame(s.marker):
			colour = appendSegment(colour, s.marker, s.body)
			grey = appendSegment(grey, s.marker, slices.Concat(frame.body[:5], []byte{1, lumaID, 0x11, frame.body[8]}))
		default:
			colour, grey = appendSegment(colour, s.marker, s.body), appendSegment(grey, s.marker, s.body)
		}
	}
	img, err := decodeJPEG(append(colour, 0xff, markerEnd))
	if err != nil {
		return nil, err
	}
	planes, ok := img.(*image.YCbCr)
	if !ok || frame.body[10] != 0x11 || frame.body[13] != 0x11 {
		return nil, unsupported("a progressive JPEG with restart markers and this subsampling")
	}
	if meansInColour {
		grey = appendMeans(grey, planes, lumaID, frame.body[8])
	}
	if img, err = decodeJPEG(append(grey, 0xff, markerEnd)); err != nil {
		return nil, err
	}
	planes.Y, planes.YStride = img.(*image.Gray).Pix, img.(*image.Gray).Stride
	return planes, nil
}

func appendSegment(data []byte, marker byte, body []byte) []byte {
	return append(binary.BigEndian.AppendUint16(append(data, 0xff, marker), uint16(2+len(body))), body...)
}

// appendMeans gives the greyscale file the mean of each block, which came in a
// scan shared with chroma, as a DC scan of its own.
func appendMeans(grey []byte, flat *image.YCbCr, lumaID, table byte) []byte {
	steps := lastQuantisation(grey, table)
	if steps == nil {
		return grey
	}
	// With a step of 8 for DC, the coefficient is the mean less 128.
	if steps[1] = 8; steps[0]>>4 == 1 {
		steps[1], steps[2] = 0, 8
	}
	// A difference of n bits gets a code of 16-n, so that each block takes two bytes.
	codesOfLength, sizes := []byte{0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1}, []byte{8, 7, 6, 5, 4, 3, 2, 1, 0}
	grey = appendSegment(grey, markerHuffman, slices.Concat([]byte{0}, codesOfLength, sizes))
	grey = appendSegment(grey, markerRestarts, []byte{0, 0})
	grey = appendSegment(grey, markerScan, []byte{1, lumaID, 0, 0, 0, 0})
	previous := 128
	for y := 0; y < flat.Rect.Dy(); y += 8 {
		for x := 0; x < flat.Rect.Dx(); x += 8 {
			mean := int(flat.Y[flat.YOffset(x, y)])
			difference := mean - previous
			size := bits.Len(uint(max(difference, -difference)))
			if previous = mean; difference < 0 {
				difference += 1<<size - 1
			}
			word := (1<<(9-size)-2)<<size | difference
			if grey = append(grey, byte(word>>8), byte(word)); byte(word) == 0xff {
				grey = append(grey, 0)
			}
		}
	}
	return grey
}

// lastQuantisation returns, in place, a table's precision and number followed by its steps.
func lastQuantisation(data []byte, number byte) (table []byte) {
	for s := range segments(data) {
		for rest := s.body; s.marker == markerQuantise && len(rest) > 64; rest = after(rest, 65+64*int64(rest[0]>>4)) {
			if rest[0]&15 == number {
				table = rest
			}
		}
	}
	return table
}
