package photo

import (
	"cmp"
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

	Orientation int  // from EXIF or XMP, as Turn takes it, or 0
	Converted   bool // its colours are not sRGB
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
	turns     []int       // orientations that the format itself asks for, in order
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
	if f.Converted = f.colours != nil; f.Converted {
		f.Revision = 1
	}
	// EXIF comes first, as it does for Pillow and for browsers, which read no other.
	f.Orientation = cmp.Or(f.Orientation, orientation(f.exif))
	if turn := xmpOrientation(f.xmp); f.Orientation == 0 && turn > 1 {
		f.Orientation, f.Revision = turn, 1
	}
	return f, nil
}

func (f *file) pixels() float64 { return float64(f.Width) * float64(f.Height) }

// Decode reads a file's contents into a photo, reusing its memory. The photo is
// upright, in sRGB, on white where it was transparent, and reduced as by SetImage.
// Of an animation or a file of several pages, it is the first.
func Decode(data []byte, into *Photo, size int) error {
	return DecodeAll(data, Request{Into: into, Size: size})
}

// A Request asks for a photo at a size.
type Request struct {
	Into      *Photo
	Size      int
	Untreated *Photo // unless nil, gets it as a program that drops its profile and Orientation would save it
	// Smooth interpolates the halved chroma of a JPEG that is not reduced, as was done for the photos
	// that networks were trained on. Otherwise each sample is repeated.
	Smooth bool
}

// DecodeAll is Decode for several requests, at little more than the cost of one.
func DecodeAll(data []byte, requests ...Request) (err error) {
	f, err := open(data)
	if err != nil {
		return err
	}
	need := f.memory + float64(len(data))
	for _, r := range requests {
		width, height := fit(f.Width, f.Height, r.Size)
		need += 4 * float64(width) * float64(height) // Turning takes a fourth plane.
	}
	release, err := reserve(int64(need), fmt.Sprintf("a %s of %d×%d pixels", f.format, f.Width, f.Height))
	if err != nil {
		return err
	}
	defer release()
	return f.serve(requests)
}

func (f *file) serve(requests []Request) (err error) {
	defer f.explain(&err)
	img, err := f.decode()
	if err != nil {
		return err
	}
	if img.Bounds().Empty() {
		return errNoPixels
	}
	for _, r := range requests {
		img := img
		if sides := img.Bounds().Size(); r.Smooth && f.format == "JPEG" && max(sides.X, sides.Y) <= r.Size {
			img = smoothChroma(img)
		}
		if r.Into.SetImage(img, r.Size); r.Untreated != nil {
			r.Untreated.Reset(r.Into.Width, r.Into.Height)
			for c, plane := range r.Into.Planes {
				copy(r.Untreated.Planes[c], plane)
			}
			r.Untreated.Turn(f.turns...)
		}
		f.colours.convert(r.Into, img, r.Size)
		r.Into.Turn(f.turns...)
		r.Into.Turn(f.Orientation)
	}
	return nil
}
