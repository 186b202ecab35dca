package photo

import (
	"bytes"
	"errors"
	"image"
	"slices"
	"sync"

	"github.com/gen2brain/avif"
)

// The decoders are libheif and libavif as WebAssembly, which is compiled when it
// is first needed. So the header is read here, and costs no more than a JPEG's.
func readHEIF(data []byte, f *file) error {
	h := readBoxes(data)
	is := func(brands ...string) bool {
		return slices.ContainsFunc(brands, func(brand string) bool { return slices.Contains(h.brands, brand) })
	}
	_, isAV1 := h.property(h.primary, "av1C", "")
	_, isHEVC := h.property(h.primary, "hvcC", "")
	switch {
	case is("avif", "avis") && !isHEVC || isAV1:
		f.format, f.decode = "AVIF", func() (image.Image, error) { return h.decodeAVIF(data) }
	case is("heic", "heix", "heim", "heis", "hevc", "hevx") || isHEVC:
		f.format, f.decode = "HEIC", func() (image.Image, error) { return h.decodeHEIC(data) }
	case is("mif1", "msf1"):
		return unsupported("a HEIF that is neither HEIC nor AVIF")
	default:
		return unknownFormat(data)
	}
	size, found := h.property(h.primary, "ispe", "????")
	switch {
	case !found && !h.complete:
		return errCutShort
	case !found:
		return unsupported("a %s sequence with no still picture", f.format)
	}
	f.Width, f.Height = size.uint(4), size.uint(4)
	f.memory, f.turns, f.Costly = 24*f.pixels()+32<<20, h.turns(), true
	for _, kind := range []string{"prof", "rICC"} {
		if profile, found := h.property(h.primary, "colr", kind); found {
			f.profile = profile.data
		}
	}
	if startsWith(after(f.profile, 16), "GRAY") {
		f.channels = 1
	}
	const perceptualQuantiser = 16
	codes := h.colourCodes(h.primary)
	if codes.transfer == perceptualQuantiser && f.profile == nil {
		return unsupported("a high-dynamic-range (PQ) %s", f.format)
	}
	if convert := widePrimaries[codes.primaries]; convert != nil {
		f.colours = convert()
	}
	return nil
}

// colourCodes are those of ITU-T H.273.
type colourCodes struct {
	primaries, transfer, matrix int
	fullRange                   bool
}

func (h *heif) colourCodes(item int) colourCodes {
	if c, found := h.property(item, "colr", "nclx"); found {
		return colourCodes{c.uint(2), c.uint(2), c.uint(2), c.uint(1)&0x80 != 0}
	}
	return colourCodes{fullRange: true}
}

// widePrimaries convert from BT.2020 and from Display P3.
var widePrimaries = map[int]func() *conversion{
	9: sync.OnceValue(func() *conversion {
		return fromPrimaries([3][3]float64{
			{1.6605, -0.5876, -0.0729}, {-0.1246, 1.1329, -0.0083}, {-0.0181, -0.1006, 1.1187},
		})
	}),
	12: sync.OnceValue(func() *conversion {
		return fromPrimaries([3][3]float64{{1.2249, -0.2249, 0}, {-0.0421, 1.0421, 0}, {-0.0196, -0.0787, 1.0983}})
	}),
}

// turns returns the primary item's rotation and mirroring as EXIF orientations.
// Any that the file's EXIF or XMP gives only describes them, and is not applied again.
func (h *heif) turns() (turns []int) {
	for _, b := range h.properties[h.primary] {
		switch value := (&cursor{data: b.body}).uint(1); b.kind {
		case "irot":
			turns = append(turns, [4]int{1, 8, 3, 6}[value&3])
		case "imir":
			turns = append(turns, [2]int{4, 2}[value&1])
		}
	}
	return turns
}

var errUndecoded = errors.New("its pixels cannot be decoded")

func (h *heif) failure() error {
	if !h.complete {
		return errCutShort
	}
	return errUndecoded
}

// cropped cuts the primary item to its clean aperture.
func (h *heif) cropped(img image.Image) image.Image {
	at := slices.IndexFunc(h.properties[h.primary], func(b box) bool { return b.kind == "clap" })
	if at < 0 {
		return img
	}
	fields, whole := &cursor{data: h.properties[h.primary][at].body}, img.Bounds()
	fraction := func() float64 { return float64(int32(fields.uint(4))) / float64(max(fields.uint(4), 1)) }
	width, height, right, down := fraction(), fraction(), fraction(), fraction()
	left, top := int(right+(float64(whole.Dx())-width)/2), int(down+(float64(whole.Dy())-height)/2)
	kept := image.Rect(left, top, left+int(width), top+int(height)).Intersect(whole)
	if frame, ok := img.(videoFrame); ok {
		frame.kept = kept
		return frame
	}
	return img.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(kept)
}

func (h *heif) decodeAVIF(data []byte) (image.Image, error) {
	img, err := avif.Decode(bytes.NewReader(data))
	// Damaged pixels come back as a picture with nothing in it.
	if err != nil || h.alpha() == 0 && !img.(interface{ Opaque() bool }).Opaque() || isBlank(img) {
		return nil, h.failure()
	}
	return h.cropped(img), nil
}

func isBlank(img image.Image) bool {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if _, _, _, alpha := img.At(x, y).RGBA(); alpha != 0 {
				return false
			}
		}
	}
	return true
}
