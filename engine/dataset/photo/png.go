package photo

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"image/png"
	"io"
)

func readPNG(data []byte, f *file) error {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return err
	}
	// The first chunk is IHDR, which DecodeConfig has checked.
	const hasColour, indexed = 2, 3
	depth, colourType, interlaced := data[24], data[25], data[28] == 1
	samples := 4
	if colourType == 0 || colourType == indexed {
		samples = 1
	}
	if colourType&hasColour == 0 {
		f.channels = 1
	}
	for rest := after(data, 8); len(rest) >= 12; {
		size := int64(binary.BigEndian.Uint32(rest))
		name, body := string(rest[4:8]), rest[8:min(8+size, int64(len(rest)))]
		switch keyword, text, _ := bytes.Cut(body[:min(len(body), maxMetadata)], []byte{0}); {
		case name == "eXIf" && f.exif == nil:
			f.exif = body
		case name == "iCCP":
			f.profile = inflate(after(text, 1))
		case name == "iTXt" && string(keyword) == "XML:com.adobe.xmp":
			if f.xmp = text; bytes.HasPrefix(text, []byte("\x01\x00\x00\x00")) {
				f.xmp = inflate(text[4:])
			}
		case name == "tRNS" && colourType == 0:
			samples = 4
		}
		rest = after(rest, 12+size)
	}
	f.Width, f.Height = config.Width, config.Height
	if f.memory = f.pixels() * float64(samples*max(int(depth), 8)/8); interlaced {
		f.memory *= 2
	}
	f.decode = func() (image.Image, error) {
		img, err := png.Decode(bytes.NewReader(data))
		if err == png.FormatError("not enough pixel data") { //nolint:errorlint // It is not wrapped.
			err = errCutShort
		}
		return img, err
	}
	return nil
}

const maxMetadata = 16 << 20

// inflate returns what can be read of compressed metadata, whose damage does not harm the pixels.
func inflate(data []byte) []byte {
	r, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(r, maxMetadata))
	return text
}
