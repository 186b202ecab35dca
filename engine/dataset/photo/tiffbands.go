package photo

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"slices"
)

// A band is one sample of every pixel, big-endian if it has two bytes.
type band struct {
	samples      []uint8
	step, stride int // to the next pixel's, and to the next row's
}

// decodeBands reads a page that is planar, holds numbers or has more bands than colours, by
// showing it to the library as greyscale pages. Bands that are neither a colour
// nor alpha, such as infrared, are left out.
func decodeBands(data []byte, d directory) (image.Image, error) {
	wanted := d.channels()
	if d.hasAlpha() {
		wanted++
	}
	grey := d.with(tagPhotometric, blackIsZero).with(tagSamples, 1).with(tagBits, d.number(tagBits, 1)).
		with(tagPlanar).with(tagExtraSamples).with(tagSampleFormat)
	parts := 1 // A sample that the library cannot read is taken for so many of one byte.
	if d.holdsNumbers() {
		parts, grey = d.number(tagBits, 1)/8, grey.with(tagBits, 8)
	}
	pages, interleaved := []directory{grey}, d.samples()
	if d.isPlanar() {
		pages, interleaved = planes(grey, d.samples())[:wanted], 1
	}
	var bands []band
	for _, page := range pages {
		all, err := decodeInterleaved(data, page, interleaved*parts)
		if err != nil {
			return nil, err
		}
		for i := range min(interleaved, wanted) {
			bands = append(bands, band{all.samples[i*parts*all.step:], interleaved * parts * all.step, all.stride})
		}
	}
	if d.holdsNumbers() {
		d.toLevels(bands)
	}
	return d.combine(bands), nil
}

func decodeGrey(data []byte, grey directory) (band, error) {
	img, err := decodePage(data, grey)
	switch img := img.(type) {
	case *image.Gray:
		return band{img.Pix, 1, img.Stride}, err
	case *image.Gray16:
		return band{img.Pix, 2, img.Stride}, err
	}
	return band{}, cmp.Or(err, errors.New("a band is not grey"))
}

// planes takes each band's share of the strips or tiles for a page.
func planes(grey directory, samples int) []directory {
	pages := slices.Repeat([]directory{grey}, samples)
	for _, tag := range []int{tagStripOffsets, tagStripSizes, tagTileOffsets, tagTileSizes} {
		all := grey.numbers(tag)
		for i := range pages {
			pages[i] = pages[i].with(tag, all[i*len(all)/samples:(i+1)*len(all)/samples]...)
		}
	}
	return pages
}

// decodeInterleaved takes a pixel's samples for the pixels of a page that is so many times as wide.
func decodeInterleaved(data []byte, grey directory, samples int) (band, error) {
	width := samples * grey.number(tagWidth, 0)
	page, blockWidth := grey.with(tagWidth, width).with(tagPredictor), width
	if grey.has(tagTileWidth) {
		if min(grey.number(tagTileWidth, 0), grey.number(tagTileHeight, 0)) < 1 {
			return band{}, errNoPixels
		}
		blockWidth = samples * grey.number(tagTileWidth, 0)
		// The padding of the last tiles is read too, or the library would distrust tiles so much larger than the page.
		padded := func(length, tile int) int { return (length + tile - 1) / tile * tile }
		page = page.with(tagTileWidth, blockWidth).with(tagWidth, padded(width, blockWidth)).
			with(tagHeight, padded(grey.number(tagHeight, 0), grey.number(tagTileHeight, 0)))
	}
	all, err := decodeGrey(data, page)
	const differences = 2
	if err == nil && grey.number(tagPredictor, 1) == differences {
		all.accumulate(samples, blockWidth)
	}
	return all, err
}

// accumulate undoes the predictor, which in each row of a block stores a sample less the one a pixel before it.
func (b band) accumulate(samples, blockWidth int) {
	for row := range slices.Chunk(b.samples, b.stride) {
		for block := range slices.Chunk(row, blockWidth*b.step) {
			for at, back := samples*b.step, samples*b.step; at < len(block); at += b.step {
				if b.step == 1 {
					block[at] += block[at-back]
				} else {
					sum := binary.BigEndian.Uint16(block[at:]) + binary.BigEndian.Uint16(block[at-back:])
					binary.BigEndian.PutUint16(block[at:], sum)
				}
			}
		}
	}
}

// combine interleaves the high bytes of the bands.
func (d directory) combine(bands []band) image.Image {
	bounds := image.Rect(0, 0, d.number(tagWidth, 0), d.number(tagHeight, 0))
	pixels, stride := bytes.Repeat([]byte{255}, 4*bounds.Dx()*bounds.Dy()), 4*bounds.Dx()
	if d.channels() == 1 {
		bands = slices.Insert(bands, 0, bands[0], bands[0])
	}
	for c, b := range bands[:min(len(bands), 4)] {
		var invert uint8
		if d.number(tagPhotometric, whiteIsZero) == whiteIsZero && c < 3 {
			invert = 255
		}
		for y := range bounds.Dy() {
			for x := range bounds.Dx() {
				pixels[y*stride+4*x+c] = b.samples[y*b.stride+x*b.step] ^ invert
			}
		}
	}
	switch {
	case d.channels() == 4:
		if len(bands) > 4 && d.number(tagExtraSamples, 0) == straightAlpha { // What is transparent gets less ink.
			for i, alpha := 0, bands[4]; i < len(pixels); i++ {
				opacity := alpha.samples[i/stride*alpha.stride+i%stride/4*alpha.step]
				pixels[i] = uint8(int(pixels[i]) * int(opacity) / 255)
			}
		}
		return &image.CMYK{Pix: pixels, Stride: stride, Rect: bounds}
	case d.number(tagExtraSamples, 0) == premultipliedAlpha:
		return &image.RGBA{Pix: pixels, Stride: stride, Rect: bounds}
	}
	return &image.NRGBA{Pix: pixels, Stride: stride, Rect: bounds}
}
