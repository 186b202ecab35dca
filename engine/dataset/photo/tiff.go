package photo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"math/bits"
	"slices"

	"github.com/hhrutter/tiff"
)

// The values of tagPhotometric.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgbSamples  = 2
	paletted    = 3
	inkSamples  = 5
	ycbcr       = 6
)

var (
	tiffCompressions = []int{1, 2, 3, 4, 5, 6, 7, 8, 32773, 32946}
	lackedCodecs     = map[int]string{
		34712: "JPEG 2000", 34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL",
	}
)

func (d directory) isCCITT() bool { c := d.number(tagCompression, 1); return c >= 2 && c <= 4 }
func (d directory) isJPEG() bool  { c := d.number(tagCompression, 1); return c == 6 || c == 7 }

func readTIFF(data []byte, f *file) error {
	d, err := readDirectory(data)
	if err != nil {
		return err
	}
	if err := d.refuse(data); err != nil {
		return err
	}
	f.Width, f.Height, f.Revision = d.number(tagWidth, 0), d.number(tagHeight, 0), 1
	f.profile, f.channels = d.fields[tagProfile].values, d.channels()
	f.Orientation, f.xmp = d.number(tagOrientation, 0), d.fields[tagXMP].values
	depth := float64(max(d.number(tagBits, 1), 8) / 8)
	perPixel, out := depth*float64(d.samples()), depth*4
	if d.samples() == 1 && d.isPlain() {
		out = depth
	}
	block := float64(d.number(tagTileWidth, f.Width)) *
		float64(d.number(tagTileHeight, min(d.number(tagRowsPerStrip, f.Height), f.Height)))
	// The library grows a buffer for each strip or tile, and the file is copied to be given a new directory.
	f.memory = out*f.pixels() + 2*perPixel*block + float64(len(data))
	decode := decodePage
	if !d.isPlain() {
		f.memory, decode = f.memory+perPixel*f.pixels(), decodeBands
	}
	f.decode = func() (image.Image, error) {
		const roomForDirectory = 1 << 16
		own := append(make([]byte, 0, len(data)+roomForDirectory), data...)
		// Each byte is stored backwards. Only the fax decoder takes that into account, and JPEG is exempt.
		if d.number(tagFillOrder, 1) == 2 && !d.isCCITT() && !d.isJPEG() {
			for i := 8; i < len(own); i++ {
				own[i] = bits.Reverse8(own[i])
			}
		}
		return decode(own, d)
	}
	return nil
}

func (d directory) samples() int { return d.number(tagSamples, max(len(d.numbers(tagBits)), 1)) }

func (d directory) channels() int {
	switch d.number(tagPhotometric, whiteIsZero) {
	case whiteIsZero, blackIsZero:
		return 1
	case inkSamples:
		return 4
	}
	return 3
}

// refuse names what a sound TIFF may have that cannot be read.
func (d directory) refuse(data []byte) error {
	const isThumbnail, colourFilterArray, mostBands = 1, 32803, 64
	photometric, depth := d.number(tagPhotometric, whiteIsZero), d.number(tagBits, 1)
	switch compression := d.number(tagCompression, 1); {
	case d.has(tagDNGVersion) || startsWith(data, "????????CR\x02") || photometric == colourFilterArray ||
		d.number(tagSubfileType, 0)&isThumbnail != 0 && d.has(tagSubfiles):
		return foreign(rawFile) // Its first page is a thumbnail, or the sensor's mosaic.
	case compression != 0 && !slices.Contains(tiffCompressions, compression):
		codec := cmp.Or(lackedCodecs[compression], fmt.Sprint("method ", compression))
		return unsupported("a TIFF compressed with %s", codec)
	case d.holdsNumbers() && (!d.numbersAreReadable() || photometric == paletted):
		return unsupported("a TIFF of signed or floating-point values with a predictor, or of this depth,")
	case photometric == ycbcr && !d.isJPEG():
		return unsupported("a YCbCr TIFF that is not JPEG-compressed")
	case photometric > ycbcr || photometric == 4:
		return unsupported("a TIFF whose colours are Lab or otherwise not grey, RGB or CMYK")
	case !d.holdsNumbers() && depth != 8 && depth != 16 && (depth != 1 || d.samples() > 1),
		slices.ContainsFunc(d.numbers(tagBits), func(other int) bool { return other != depth }):
		return unsupported("a TIFF with samples of %v bits", d.numbers(tagBits))
	case d.samples() > mostBands:
		return unsupported("a TIFF of %d bands", d.samples())
	case photometric == paletted && d.samples() > 1:
		return unsupported("a TIFF with a palette and further bands")
	case d.isJPEG() && !d.isPlanar() && d.samples() > 1 && (d.samples() != 3 || !d.isPlain()):
		return unsupported("a JPEG-compressed TIFF of %d interleaved bands", d.samples())
	case photometric == ycbcr && !d.isPlain():
		return unsupported("a planar YCbCr TIFF")
	case photometric != paletted && d.samples() < d.channels():
		return errors.New("it has too few bands for its colours")
	}
	return nil
}

func (d directory) isPlanar() bool { return d.number(tagPlanar, 1) == 2 && d.samples() > 1 }

// The values of tagExtraSamples.
const premultipliedAlpha, straightAlpha = 1, 2

func (d directory) hasAlpha() bool {
	extra := d.number(tagExtraSamples, 0)
	return d.samples() > d.channels() && (extra == premultipliedAlpha || extra == straightAlpha)
}

// isPlain reports whether the library reads the page as it stands.
func (d directory) isPlain() bool {
	if d.holdsNumbers() {
		return false
	}
	switch d.number(tagPhotometric, whiteIsZero) {
	case rgbSamples, ycbcr:
		return !d.isPlanar() && (d.samples() == 3 || d.samples() == 4 && d.hasAlpha())
	case inkSamples:
		return !d.isPlanar() && d.samples() == 4 && d.number(tagBits, 1) == 8
	}
	return d.samples() == 1
}

func decodePage(data []byte, d directory) (image.Image, error) {
	if depth := d.numbers(tagBits); len(depth) == 1 && d.samples() > 1 {
		d = d.with(tagBits, slices.Repeat(depth, d.samples())...)
	}
	img, err := tiff.Decode(bytes.NewReader(d.appendTo(data)))
	// The library takes a fax's "white" runs for white, but they are zeros, whatever zero is.
	if grey, ok := img.(*image.Gray); ok && d.isCCITT() && d.number(tagPhotometric, whiteIsZero) == blackIsZero {
		for i := range grey.Pix {
			grey.Pix[i] ^= 255
		}
	}
	return img, err
}
