package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"sync"

	// The decoders are chosen here and nowhere else.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	// These are the formats that the standard library lacks.
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

// The limits on a photo, which are checked before memory is taken.
const (
	MaxPixels   = 200_000_000
	MaxSide     = 65_535
	MaxFileSize = 512 << 20
)

// ErrNotPhoto marks a file that is no picture at all, as opposed to a picture
// that is damaged, too large or in a format that cannot be read.
var ErrNotPhoto = errors.New("not a JPEG, PNG, WebP, TIFF, BMP or GIF photo")

// Photos above hugePixels are decoded one at a time, so that the memory they
// take does not grow with the number of cores.
const hugePixels = 40_000_000

var decodingHuge sync.Mutex

// Check reports whether a file's header is that of a photo within the limits.
// The header may be sound and the pixels damaged, which only Decode finds.
func Check(data []byte) error {
	_, err := countPixels(data)
	return err
}

// Decode reads a file's contents into a photo, reusing its memory. The photo is
// upright, on white where it was transparent, and reduced as by SetImage.
// Of an animation or a file of several pages, it is the first.
func Decode(data []byte, into *Photo, size int) (err error) {
	pixels, err := countPixels(data)
	if err != nil {
		return err
	}
	if pixels > hugePixels {
		decodingHuge.Lock()
		defer decodingHuge.Unlock()
	}
	defer recoverDamage(&err)
	img, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return damaged(err)
	}
	if img.Bounds().Empty() {
		return damaged(errNoPixels)
	}
	if format == "webp" {
		expandVideoRange(img)
	}
	into.SetImage(img, size)
	into.turn(orientation(findEXIF(format, data)))
	return nil
}

// Size returns a photo's width and height as stored, from its header.
func Size(data []byte) (width, height int, err error) {
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	return header.Width, header.Height, err
}

var errNoPixels = errors.New("it has no pixels")

func countPixels(data []byte) (pixels int, err error) {
	defer recoverDamage(&err)
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	width, height := header.Width, header.Height
	switch {
	case errors.Is(err, image.ErrFormat):
		return 0, unknownFormat(data)
	case err != nil:
		return 0, damaged(err)
	case width < 1 || height < 1:
		return 0, damaged(errNoPixels)
	case max(width, height) > MaxSide || int64(width)*int64(height) > MaxPixels:
		return 0, fmt.Errorf("%d×%d pixels is past the limit of %d megapixels and %d a side; save a smaller copy",
			width, height, MaxPixels/1_000_000, MaxSide)
	}
	return width * height, nil
}

// unknownFormat tells the photos that phones save from files that are no pictures.
func unknownFormat(data []byte) error {
	if len(data) >= 12 && string(data[4:8]) == "ftyp" {
		switch string(data[8:12]) {
		case "heic", "heix", "heim", "heis", "hevc", "hevx", "mif1", "msf1", "avif", "avis":
			return errors.New("HEIC and AVIF photos cannot be read; convert it to JPEG or PNG")
		}
	}
	return ErrNotPhoto
}

func damaged(cause error) error {
	return fmt.Errorf("the photo is damaged or of a kind that cannot be read (%w); save it again as JPEG or PNG", cause)
}

func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}
