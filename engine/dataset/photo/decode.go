package photo

import (
	"fmt"
	"image"
)

// The limits on a photo, which are checked before memory is taken.
const (
	MaxPixels   = 200_000_000
	MaxSide     = 65_535
	MaxFileSize = 512 << 20
)

// A Header is what a photo's file says of it.
type Header struct {
	Width, Height int // as stored, which may be sideways

	// Revision counts the times that egsh has changed the pixels it reads from
	// such a file. It belongs in the key of anything computed from them.
	Revision int

	// Costly says that decoding it takes far longer than reading a reduced copy would.
	Costly bool
}

// A file is a photo whose header has been read, by the function for its format.
type file struct {
	Header
	format    string
	channels  int     // of colour: 1, 3 or 4
	memory    float64 // the bytes that decode takes, at most
	exif, xmp []byte
	profile   []byte      // ICC
	colours   *conversion // nil if they are sRGB
	turns     []int       // the EXIF orientations that make it upright, in order
	decode    func() (image.Image, error)
}

// The decoders are chosen here and nowhere else.
var formats = []struct {
	name   string
	starts []string // a ? stands for any byte
	read   func(data []byte, f *file) error
}{
	{"JPEG", []string{"\xff\xd8"}, readJPEG},
	{"PNG", []string{"\x89PNG\r\n\x1a\n"}, readPNG},
	{"WebP", []string{"RIFF????WEBPVP8"}, readWebP},
	{"TIFF", []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, readTIFF},
	{"HEIF", []string{"????ftyp"}, readHEIF},
	{"GIF", []string{"GIF8?a"}, readGIF},
	{"BMP", []string{"BM????\x00\x00\x00\x00"}, readBMP},
}

func startsWith(data []byte, pattern string) bool {
	for i := range len(pattern) {
		if i >= len(data) || pattern[i] != '?' && pattern[i] != data[i] {
			return false
		}
	}
	return true
}

// Inspect reads the header of a photo that is within the limits. The header
// may be sound and the pixels damaged, which only Decode finds.
func Inspect(data []byte) (Header, error) {
	f, err := open(data)
	return f.Header, err
}

func open(data []byte) (f file, err error) {
	defer f.explain(&err)
	err = unknownFormat(data)
	for _, format := range formats {
		for _, start := range format.starts {
			if startsWith(data, start) {
				f.format, f.channels = format.name, 3
				err = format.read(data, &f)
			}
		}
	}
	switch {
	case err != nil:
		return f, err
	case f.Width < 1 || f.Height < 1:
		return f, errNoPixels
	case max(f.Width, f.Height) > MaxSide || f.pixels() > MaxPixels:
		return f, refusal{text: fmt.Sprintf("%d×%d pixels is past the limit of %d megapixels and %d a side; %s",
			f.Width, f.Height, MaxPixels/1_000_000, MaxSide, smallerCopy)}
	}
	const manyPixels = 2_000_000
	f.Costly = f.Costly || f.pixels() >= manyPixels
	if f.profile != nil {
		f.colours = conversionOf(f.profile, f.channels)
	}
	if f.colours != nil {
		f.Revision = 1
	}
	// EXIF comes first, as it does for Pillow and for browsers, which read no other.
	if turn := orientation(f.exif); turn != 0 {
		f.turns = append(f.turns, turn)
	} else if turn := xmpOrientation(f.xmp); turn > 1 {
		f.turns, f.Revision = append(f.turns, turn), 1
	}
	return f, nil
}

func (f *file) pixels() float64 { return float64(f.Width) * float64(f.Height) }

// Decode reads a file's contents into a photo, reusing its memory. The photo is
// upright, in sRGB, on white where it was transparent, and reduced as by SetImage.
// Of an animation or a file of several pages, it is the first.
func Decode(data []byte, into *Photo, size int) error {
	return DecodeSizes(data, map[int]*Photo{size: into})
}

// DecodeSizes is Decode into a photo for each of several sizes, at little more than the cost of one.
func DecodeSizes(data []byte, into map[int]*Photo) (err error) {
	f, err := open(data)
	if err != nil {
		return err
	}
	need := f.memory + float64(len(data))
	for size := range into {
		width, height := fit(f.Width, f.Height, size)
		need += 4 * float64(width) * float64(height) // Turning takes a fourth plane.
	}
	release, err := reserve(int64(need), fmt.Sprintf("a %s of %d×%d pixels", f.format, f.Width, f.Height))
	if err != nil {
		return err
	}
	defer release()
	return f.decodeInto(into)
}

func (f *file) decodeInto(into map[int]*Photo) (err error) {
	defer f.explain(&err)
	img, err := f.decode()
	if err != nil {
		return err
	}
	if img.Bounds().Empty() {
		return errNoPixels
	}
	for size, p := range into {
		f.colours.set(p, img, size)
		for _, turn := range f.turns {
			p.turn(turn)
		}
	}
	return nil
}
