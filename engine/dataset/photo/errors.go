package photo

import (
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/hhrutter/tiff"
)

// ErrNotPhoto marks a file that is in none of the formats, as opposed to one
// that is damaged, too large, or of a kind within its format that cannot be read.
var ErrNotPhoto = errors.New("not a JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or GIF photo")

var (
	errNoPixels = errors.New("it has no pixels")
	errCutShort = io.ErrUnexpectedEOF
)

const (
	smallerCopy = "save a smaller copy"
	convertIt   = "convert it to JPEG or PNG"
)

// A refusal is an error about a file that may well be sound.
type refusal struct {
	text  string
	cause error
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.cause }

func unsupported(kind string, args ...any) error {
	return refusal{text: fmt.Sprintf(kind, args...) + " cannot be read; " + convertIt}
}

// foreign refuses a picture of another format. It is passed over in a folder,
// where it is usually the original of a JPEG beside it.
func foreign(kind string) error { return refusal{unsupported("%s", kind).Error(), ErrNotPhoto} }

const rawFile = "a camera's raw file"

var foreignFormats = []struct{ start, kind string }{
	{"\xff\x0a", "JPEG XL"}, {"\x00\x00\x00\x0cJXL ", "JPEG XL"},
	{"\xff\x4f\xff\x51", "JPEG 2000"}, {"\x00\x00\x00\x0cjP  ", "JPEG 2000"},
	{"8BPS", "a Photoshop document"}, {"%PDF", "a PDF"},
	{"FUJIFILMCCD-RAW", rawFile}, {"IIRO", rawFile}, {"IIU\x00", rawFile}, {"????ftypcrx ", rawFile},
}

func unknownFormat(data []byte) error {
	for _, format := range foreignFormats {
		if startsWith(data, format.start) {
			return foreign(format.kind)
		}
	}
	if len(data) == 0 {
		return refusal{"the file is empty, and so " + ErrNotPhoto.Error(), ErrNotPhoto}
	}
	return ErrNotPhoto
}

// explain is deferred to put a decoder's error or panic in a user's terms.
func (f *file) explain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err == nil || errors.Is(*err, ErrNotPhoto) {
		return
	}
	switch cause := (*err).(type) { //nolint:errorlint // The decoders do not wrap these.
	case refusal:
	case jpeg.UnsupportedError, png.UnsupportedError, tiff.UnsupportedError:
		*err = unsupported("this kind of %s (%v)", f.format, cause)
	default:
		if errors.Is(cause, errCutShort) || errors.Is(cause, io.EOF) {
			cause = errors.New("it is cut short")
		}
		*err = fmt.Errorf("the %s is damaged (%w); copy it again from its source", f.format, cause)
	}
}
