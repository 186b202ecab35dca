package photo

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/webp"
)

func readWebP(data []byte, f *file) error {
	config, err := webp.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return err
	}
	var frame []byte
	for rest := after(data, 12); len(rest) >= 8; {
		size := int64(binary.LittleEndian.Uint32(rest[4:]))
		switch name, body := string(rest[:4]), rest[8:min(8+size, int64(len(rest)))]; {
		case name == "EXIF" && f.exif == nil:
			f.exif = body
		case name == "XMP ":
			f.xmp = body
		case name == "ICCP":
			f.profile = body
		case name == "ANMF" && frame == nil:
			frame = body
		}
		rest = after(rest, (9+size)&^1)
	}
	f.Width, f.Height = config.Width, config.Height
	f.memory = 8 * f.pixels()
	f.decode = func() (image.Image, error) { return decodeStillWebP(data) }
	if canvas := image.Rect(0, 0, f.Width, f.Height); frame != nil {
		f.decode = func() (image.Image, error) { return decodeWebPFrame(frame, canvas) }
	}
	return nil
}

func decodeStillWebP(data []byte) (image.Image, error) {
	img, err := webp.Decode(bytes.NewReader(data))
	if err == nil {
		expandVideoRange(img)
	}
	return img, err
}

// decodeWebPFrame wraps the chunks of an ANMF frame as a still file, so that the other frames cost nothing.
func decodeWebPFrame(frame []byte, canvas image.Rectangle) (image.Image, error) {
	const headerSize, hasAlpha = 16, 0x10
	if len(frame) < headerSize {
		return nil, errCutShort
	}
	field := func(i int) int { return int(binary.LittleEndian.Uint32(frame[3*i:]) & 0xffffff) }
	place := image.Rect(0, 0, field(2)+1, field(3)+1).Add(image.Pt(2*field(0), 2*field(1)))
	if !place.In(canvas) {
		return nil, errNoPixels
	}
	var flags [4]byte
	if bytes.HasPrefix(frame[headerSize:], []byte("ALPH")) {
		flags[0] = hasAlpha
	}
	chunks := slices.Concat([]byte("WEBPVP8X\x0a\x00\x00\x00"), flags[:], frame[6:12], frame[headerSize:])
	start := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(chunks)))
	img, err := decodeStillWebP(append(start, chunks...))
	if err != nil {
		return nil, err
	}
	return onCanvas(img, place.Min, canvas, color.Transparent), nil
}
