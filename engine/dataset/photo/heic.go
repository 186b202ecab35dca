package photo

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"github.com/gen2brain/heic"
)

// decodeHEIC asks the library only for the coded planes of one item at a time,
// since it drops transparency and takes every matrix for JPEG's.
func (h *heif) decodeHEIC(data []byte) (image.Image, error) {
	// HEVC has no long runs of zeros, and the decoder would make up pixels for them.
	if zeros := len(data) - len(bytes.TrimRight(data, "\x00")); zeros > max(len(data)/8, 1024) {
		return nil, errCutShort
	}
	img, err := decodeItem(data, h.primary)
	if err != nil {
		return nil, h.failure()
	}
	codes := h.colourCodes(h.primary)
	var planes *image.YCbCr
	switch img := img.(type) {
	case *image.YCbCr:
		// libheif joins tiles as RGB, and converts them back as for JPEG.
		if _, isGrid := h.firstTile(h.primary); isGrid {
			codes = colourCodes{fullRange: true}
		}
		planes = img
	case *image.Gray:
		neutral := bytes.Repeat([]byte{128}, img.Stride)
		planes = &image.YCbCr{Y: img.Pix, YStride: img.Stride, Cb: neutral, Cr: neutral, Rect: img.Rect}
	default:
		return h.cropped(img), nil
	}
	frame := newVideoFrame(planes, codes)
	if item := h.alpha(); item != 0 {
		switch alpha, _ := decodeItem(data, item); alpha := alpha.(type) {
		case *image.Gray:
			frame.alpha = alpha
		case *image.YCbCr:
			frame.alpha = &image.Gray{Pix: alpha.Y, Stride: alpha.YStride, Rect: alpha.Rect}
		}
		if frame.alpha == nil || frame.alpha.Rect != planes.Rect {
			return nil, unsupported("the transparency of this HEIC")
		}
	}
	return h.cropped(frame), nil
}

// libheif gives each plane at least so many bytes a row.
const leastStride = 64

// decodeItem decodes a copy of the file in which an item is the primary one, and is neither cropped nor turned.
func decodeItem(data []byte, item int) (image.Image, error) {
	data = slices.Clone(data)
	h := readBoxes(data)
	if item != h.primary {
		h.promote(data, item)
	}
	inWebAssembly, narrowWidth := heic.Dynamic() != nil, 0
	for _, properties := range h.properties {
		for _, b := range properties {
			if b.kind == "clap" || b.kind == "irot" || b.kind == "imir" {
				clear(b.index)
			}
		}
	}
	// The library leaves too little room for the planes of a narrow picture, unless it is told that it is wider.
	if size, _ := h.property(item, "ispe", "????"); inWebAssembly && len(size.data) >= 8 {
		if width := binary.BigEndian.Uint32(size.data); width < 2*leastStride {
			narrowWidth = int(width)
			binary.BigEndian.PutUint32(size.data, 2*leastStride)
		}
	}
	img, err := heic.Decode(bytes.NewReader(data))
	if err == nil && inWebAssembly {
		mend(img, narrowWidth)
	}
	return img, err
}

// promote makes an auxiliary item the primary one, in place.
func (h *heif) promote(data []byte, item int) {
	id := binary.BigEndian.AppendUint32(nil, uint32(item))
	copy(h.primaryID, id[4-len(h.primaryID):])
	for kind, meta := range boxes(data) {
		if kind == "meta" {
			copy(meta.data, bytes.ReplaceAll(meta.data, []byte("auxl"), []byte("none")))
		}
	}
	clear(h.itemFlags[item]) // It may be hidden.
}

// mend puts right what the library's WebAssembly leaves wrong: the layout of a
// narrow picture, and the first bytes, where its allocator wrote as it freed them.
func mend(img image.Image, narrowWidth int) {
	const overwritten = 24
	strideOf := func(bytes, pixels int) int { return (bytes*max(pixels+pixels%2, leastStride) + 15) &^ 15 }
	var (
		pixels []uint8
		stride *int
		bounds *image.Rectangle
		depth  = 1
	)
	switch img := img.(type) {
	case *image.YCbCr:
		if narrowWidth > 0 {
			all, chromaRows := slices.Concat(img.Y, img.Cb, img.Cr), len(img.Cb)/img.CStride
			if img.CStride = leastStride; img.SubsampleRatio == image.YCbCrSubsampleRatio444 {
				img.CStride = strideOf(1, narrowWidth)
			}
			img.Y, img.Cb = all, all[strideOf(1, narrowWidth)*img.Rect.Dy():]
			img.Cr = img.Cb[img.CStride*chromaRows:]
		}
		pixels, stride, bounds = img.Y, &img.YStride, &img.Rect
	case *image.Gray:
		pixels, stride, bounds = img.Pix, &img.Stride, &img.Rect
	case *image.NRGBA:
		pixels, stride, bounds, depth = img.Pix, &img.Stride, &img.Rect, 4
	case *image.RGBA:
		pixels, stride, bounds, depth = img.Pix, &img.Stride, &img.Rect, 4
	}
	if narrowWidth > 0 {
		*stride, bounds.Max.X = strideOf(depth, narrowWidth), narrowWidth
	}
	if bounds.Dy() > 1 {
		copy(pixels[:overwritten], pixels[*stride:])
	}
}
