package photo

import (
	"bytes"
	"errors"
	"image"

	"golang.org/x/image/bmp"
)

func readBMP(data []byte, f *file) error {
	config, err := bmp.DecodeConfig(bytes.NewReader(data))
	if startsWith(after(data, 18), "\x00\x00\x00\x00") {
		return errNoPixels
	}
	if errors.Is(err, bmp.ErrUnsupported) {
		return unsupported("a BMP that is run-length coded, 16-bit, or from OS/2")
	}
	f.Width, f.Height = config.Width, config.Height
	f.memory = 4 * f.pixels()
	f.decode = func() (image.Image, error) { return bmp.Decode(bytes.NewReader(data)) }
	return err
}
