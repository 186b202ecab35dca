package photo

import (
	"image"
	"image/color"
	"image/draw"

	"egsh/engine/simd"
)

// A rowReader fills r, g and b with row y of a picture, counted from its top.
type rowReader func(y int, r, g, b []uint8)

// rowsOf converts a row at a time, so that a large photo is never held twice.
func rowsOf(img image.Image) rowReader {
	if frame, ok := img.(videoFrame); ok {
		return frame.row
	}
	if planes, ok := img.(*image.YCbCr); ok && planes.Rect.Min == (image.Point{}) {
		switch planes.SubsampleRatio {
		case image.YCbCrSubsampleRatio420, image.YCbCrSubsampleRatio422:
			return planarRows(planes, true)
		case image.YCbCrSubsampleRatio444, image.YCbCrSubsampleRatio440:
			return planarRows(planes, false)
		}
	}
	return drawnRows(img)
}

// planarRows is the path of nearly every JPEG.
func planarRows(img *image.YCbCr, halfChroma bool) rowReader {
	width := img.Rect.Dx()
	chromaWidth := width
	if halfChroma {
		chromaWidth = (width + 1) / 2
	}
	return func(y int, r, g, b []uint8) {
		luma, chroma := img.YOffset(0, y), img.COffset(0, y)
		cb, cr := img.Cb[chroma:][:chromaWidth], img.Cr[chroma:][:chromaWidth]
		simd.YCbCrToRGB(r, g, b, img.Y[luma:][:width], cb, cr, halfChroma)
	}
}

// drawnRows reads any picture, and lays it over white.
func drawnRows(img image.Image) rowReader {
	bounds := img.Bounds()
	line := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	return func(y int, r, g, b []uint8) {
		draw.Draw(line, line.Rect, img, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		for x := range r {
			pixel := line.Pix[4*x : 4*x+4]
			white := 255 - pixel[3] // The colours are already multiplied by alpha.
			r[x], g[x], b[x] = pixel[0]+white, pixel[1]+white, pixel[2]+white
		}
	}
}

// onCanvas puts the first frame of an animation where it belongs on a canvas of one colour.
func onCanvas(frame image.Image, at image.Point, canvas image.Rectangle, background color.Color) image.Image {
	place := frame.Bounds().Sub(frame.Bounds().Min).Add(at)
	if place == canvas {
		return frame
	}
	whole := image.NewRGBA(canvas)
	draw.Draw(whole, canvas, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(whole, place, frame, frame.Bounds().Min, draw.Src)
	return whole
}

// expandVideoRange stretches lossy WebP's samples (luma 16–235, chroma 16–240)
// to the full range that image.YCbCr assumes. Left alone they look washed out.
func expandVideoRange(img image.Image) {
	if transparent, ok := img.(*image.NYCbCrA); ok {
		img = &transparent.YCbCr
	}
	if planes, ok := img.(*image.YCbCr); ok {
		stretch(planes.Y, 16, 0, 255.0/219)
		stretch(planes.Cb, 128, 128, 255.0/224)
		stretch(planes.Cr, 128, 128, 255.0/224)
	}
}

func stretch(samples []uint8, oldZero, newZero, gain float64) {
	var table [256]uint8
	for v := range table {
		table[v] = uint8(min(max(float64((float64(v)-oldZero)*gain)+newZero+0.5, 0), 255))
	}
	for i, v := range samples {
		samples[i] = table[v]
	}
}
