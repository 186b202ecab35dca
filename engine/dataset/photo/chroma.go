package photo

import "image"

// smoothChroma returns an image whose halved chroma is interpolated to full size, as libjpeg and so
// Pillow decode it: each sample is 3/4 of the nearest and 1/4 of the next, along each halved axis.
// Any other image is returned as it is.
func smoothChroma(img image.Image) image.Image {
	src, ok := img.(*image.YCbCr)
	if !ok || src.Rect.Min != (image.Point{}) {
		return img
	}
	halfHeight := src.SubsampleRatio == image.YCbCrSubsampleRatio420
	if !halfHeight && src.SubsampleRatio != image.YCbCrSubsampleRatio422 {
		return img
	}
	width, height := (src.Rect.Dx()+1)/2, src.Rect.Dy()
	stride, full := 2*width, *src
	full.SubsampleRatio, full.CStride = image.YCbCrSubsampleRatio444, stride
	full.Cb, full.Cr = make([]uint8, stride*height), make([]uint8, stride*height)
	for y := range height {
		near, far := src.COffset(0, y), src.COffset(0, y)
		if halfHeight {
			far = src.COffset(0, min(max(y-1+2*(y%2), 0), height-1))
		}
		doubleRow(full.Cb[y*stride:][:stride], src.Cb[near:][:width], src.Cb[far:][:width])
		doubleRow(full.Cr[y*stride:][:stride], src.Cr[near:][:width], src.Cr[far:][:width])
	}
	return &full
}

// doubleRow interpolates a row of twice the width from the nearer and the farther of two.
func doubleRow(into, near, far []uint8) {
	column := func(x int) int { return 3*int(near[x]) + int(far[x]) }
	left, here := column(0), column(0)
	for x := range near {
		right := column(min(x+1, len(near)-1))
		// Ties round up and down in turn, which leaves no bias.
		into[2*x], into[2*x+1] = uint8((3*here+left+8)>>4), uint8((3*here+right+7)>>4)
		left, here = here, right
	}
}
