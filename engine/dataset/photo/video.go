package photo

import "image"

// A videoFrame is YCbCr whose matrix and range need not be JPEG's.
type videoFrame struct {
	*image.YCbCr
	kept  image.Rectangle
	alpha *image.Gray // nil if it is opaque

	// What each sample adds to a colour, in 256ths of a level.
	luma, redOfCr, greenOfCr, greenOfCb, blueOfCb *[256]int32
}

func newVideoFrame(planes *image.YCbCr, codes colourCodes) videoFrame {
	red, blue := 0.299, 0.114 // their shares of luma
	switch codes.matrix {
	case 1: // BT.709
		red, blue = 0.2126, 0.0722
	case 9: // BT.2020
		red, blue = 0.2627, 0.0593
	}
	black, lumaGain, chromaGain := 0.0, 1.0, 1.0
	if !codes.fullRange {
		black, lumaGain, chromaGain = 16, 255.0/219, 255.0/224
	}
	table := func(zero, gain float64) *[256]int32 {
		var t [256]int32
		for v := range t {
			t[v] = int32(256 * gain * (float64(v) - zero))
		}
		return &t
	}
	cr, cb, green := 2*(1-red)*chromaGain, 2*(1-blue)*chromaGain, 1-red-blue
	return videoFrame{
		YCbCr: planes, kept: planes.Rect,
		luma: table(black, lumaGain), redOfCr: table(128, cr), blueOfCb: table(128, cb),
		greenOfCr: table(128, -cr*red/green), greenOfCb: table(128, -cb*blue/green),
	}
}

func (f videoFrame) Bounds() image.Rectangle { return f.kept }

func (f videoFrame) row(y int, r, g, b []uint8) {
	left := f.kept.Min.X
	y += f.kept.Min.Y
	clamp := func(v int32) uint8 { return uint8(min(max((v+128)>>8, 0), 255)) }
	shift := 1
	if f.SubsampleRatio == image.YCbCrSubsampleRatio444 {
		shift = 0
	}
	lumas, cbs, crs := f.Y[f.YOffset(0, y):], f.Cb[f.COffset(0, y):], f.Cr[f.COffset(0, y):]
	for x := range r {
		luma, cb, cr := f.luma[lumas[left+x]], cbs[(left+x)>>shift], crs[(left+x)>>shift]
		r[x], b[x] = clamp(luma+f.redOfCr[cr]), clamp(luma+f.blueOfCb[cb])
		g[x] = clamp(luma + f.greenOfCr[cr] + f.greenOfCb[cb])
	}
	if f.alpha == nil {
		return
	}
	for _, line := range [3][]uint8{r, g, b} {
		for x, alpha := range f.alpha.Pix[y*f.alpha.Stride+left:][:len(line)] {
			line[x] = 255 - uint8(int(255-line[x])*int(alpha)/255)
		}
	}
}
