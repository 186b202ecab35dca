package photo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"iter"
	"maps"
	"slices"

	flexible "github.com/kovidgoyal/imaging/jpeg"
)

// JPEG's markers (ITU-T T.81, table B.1).
const (
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerQuantise    = 0xdb
	markerRestarts    = 0xdd
	markerApp1        = 0xe1
	markerApp2        = 0xe2
)

func isFrame(marker byte) bool {
	return marker >= 0xc0 && marker <= 0xcf && marker != markerHuffman && marker != 0xc8 && marker != 0xcc
}

// A segment is a marker and its parameters.
type segment struct {
	marker byte
	body   []byte
	rest   []byte // of the file, which after a scan's parameters starts with its coded data
}

// segments passes over anything between segments, as decoders do.
func segments(data []byte) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for rest := after(data, 2); ; {
			if rest = rest[untilMarker(rest):]; len(rest) < 4 || rest[1] == markerEnd {
				return
			}
			end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
			if end < 4 || end > len(rest) || !yield(segment{rest[1], rest[4:end], rest[end:]}) {
				return
			}
			rest = rest[end:]
		}
	}
}

// untilMarker counts the bytes before the next marker, other than a restart.
func untilMarker(data []byte) int {
	for at := 0; ; at++ {
		skip := bytes.IndexByte(data[at:], 0xff)
		if at += skip; skip < 0 || at+1 == len(data) {
			return len(data)
		}
		if next := data[at+1]; next != 0 && next != 0xff && next&0xf8 != 0xd0 {
			return at
		}
	}
}

var (
	xmpPrefix = []byte("http://ns.adobe.com/xap/1.0/\x00")
	iccPrefix = []byte("ICC_PROFILE\x00")
)

func readJPEG(data []byte, f *file) error {
	var frame segment
	profileParts, restarts := map[byte][]byte{}, false
	for s := range segments(data) {
		if s.marker == markerScan {
			break
		}
		switch {
		case isFrame(s.marker):
			frame = s
		case s.marker == markerRestarts:
			restarts = true
		case s.marker == markerApp1 && f.exif == nil && bytes.HasPrefix(s.body, exifPrefix):
			f.exif = s.body
		case s.marker == markerApp1 && bytes.HasPrefix(s.body, xmpPrefix):
			f.xmp = s.body
		case s.marker == markerApp2 && bytes.HasPrefix(s.body, iccPrefix) && len(s.body) > len(iccPrefix)+2:
			profileParts[s.body[len(iccPrefix)]] = s.body[len(iccPrefix)+2:]
		}
	}
	for _, number := range slices.Sorted(maps.Keys(profileParts)) {
		f.profile = append(f.profile, profileParts[number]...)
	}
	switch {
	case len(frame.body) < 9:
		return errCutShort
	case frame.marker > 0xc8:
		return unsupported("an arithmetic-coded JPEG")
	case frame.marker > markerProgressive:
		return unsupported("a lossless or hierarchical JPEG")
	case frame.body[0] != 8:
		return unsupported("a %d-bit JPEG", frame.body[0])
	}
	f.Height, f.Width = int(binary.BigEndian.Uint16(frame.body[1:])), int(binary.BigEndian.Uint16(frame.body[3:]))
	f.channels = int(frame.body[5])
	lumaSampling := frame.body[7]
	f.memory = f.pixels() * jpegBytesPerPixel(frame)
	f.decode = func() (image.Image, error) { return decodeJPEG(data) }
	if frame.marker == markerProgressive && restarts && f.channels > 1 && lumaSampling != 0x11 {
		f.decode = func() (image.Image, error) { return decodeApart(data, frame) }
	}
	return nil
}

func jpegBytesPerPixel(frame segment) float64 {
	blocks, most := 0, 1
	for component := range slices.Chunk(frame.body[6:], 3) {
		if len(component) == 3 {
			count := int(component[1]>>4) * int(component[1]&15)
			blocks, most = blocks+count, max(most, count)
		}
	}
	samples := float64(blocks) / float64(most)
	if frame.marker == markerProgressive {
		samples *= 5 // Each has a 32-bit coefficient until the last scan.
	}
	if frame.body[5] == 4 || frame.body[6] == 'R' {
		samples += 4 // CMYK and RGB are interleaved afterwards.
	}
	return samples
}

func decodeJPEG(data []byte) (image.Image, error) {
	// A file that lacks only its end marker has all its pixels. Zeros are not left
	// to be decoded, since a download that stopped may be filled with them.
	if trimmed := len(bytes.TrimRight(data, "\x00")); !bytes.HasSuffix(data[:trimmed], []byte{0xff, markerEnd}) {
		const lastZero = 1 // Coded data may end with one.
		data = slices.Concat(data[:min(trimmed+lastZero, len(data))], []byte{0xff, markerEnd})
	}
	img, err := jpeg.Decode(bytes.NewReader(data))
	switch {
	case errors.Is(err, jpeg.UnsupportedError("luma/chroma subsampling ratio")):
		if img, flexErr := flexible.Decode(bytes.NewReader(data)); flexErr == nil {
			return img, nil
		}
	case errors.Is(err, jpeg.FormatError("missing 0xff00 sequence")),
		errors.Is(err, jpeg.FormatError("short Huffman data")):
		return nil, errCutShort
	}
	return img, err
}
