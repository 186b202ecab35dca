package simd

import "image/color"

// YCbCrToRGB converts one row of len(y) pixels to planar RGB, exactly as
// color.YCbCrToRGB does. With halfChroma, two pixels share each cb and cr.
func YCbCrToRGB(r, g, b, y, cb, cr []uint8, halfChroma bool) {
	n, shift := len(y), chromaShift(halfChroma)
	body, chroma := n&^(pixelRun-1), (n+shift)>>shift
	r, g, b, cb, cr = r[:n], g[:n], b[:n], cb[:chroma], cr[:chroma]
	active.toRGB(r, g, b, y[:body], cb, cr, halfChroma)
	toRGBPortable(r[body:], g[body:], b[body:], y[body:], cb[body>>shift:], cr[body>>shift:], halfChroma)
}

func chromaShift(halfChroma bool) int {
	if halfChroma {
		return 1
	}
	return 0
}

func toRGBPortable(r, g, b, y, cb, cr []uint8, halfChroma bool) {
	shift := chromaShift(halfChroma)
	for i, luma := range y {
		r[i], g[i], b[i] = color.YCbCrToRGB(luma, cb[i>>shift], cr[i>>shift])
	}
}
