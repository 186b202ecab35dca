package resample

import (
	"image"
	"math"

	"egsh/engine/dataset/photo"
)

// fractionBits is the precision of Pillow's weights for 8-bit samples.
const fractionBits = 22

type fixedTaps struct {
	first   int
	weights []int32
}

// fixed returns the taps of outputs [start, end).
func (f Filter) fixed(from, to, start, end int) []fixedTaps {
	all := make([]fixedTaps, end-start)
	for i := range all {
		taps := f.Antialiased(from, to, start+i)
		all[i] = fixedTaps{taps.First, make([]int32, len(taps.Weights))}
		for j, weight := range taps.Weights {
			all[i].weights[j] = int32(math.Round(weight * (1 << fractionBits)))
		}
	}
	return all
}

// A Resizer holds memory between photos. Its zero value is ready for use.
type Resizer struct{ narrowed []uint8 }

// Resize sets dst to a window of what Pillow makes of src at the given size, to the bit.
func (r *Resizer) Resize(dst, src *photo.Photo, size image.Point, window image.Rectangle, filter Filter) {
	across := filter.fixed(src.Width, size.X, window.Min.X, window.Max.X)
	down := filter.fixed(src.Height, size.Y, window.Min.Y, window.Max.Y)
	top, last := down[0].first, down[len(down)-1]
	width, height := len(across), last.first+len(last.weights)-top
	dst.Reset(width, len(down))
	if cap(r.narrowed) < width*height {
		r.narrowed = make([]uint8, width*height)
	}
	for c, plane := range src.Planes {
		for y := range height {
			row := plane[(top+y)*src.Width:]
			for x, taps := range across {
				r.narrowed[y*width+x] = blend(row[taps.first:], 1, taps.weights)
			}
		}
		for y, taps := range down {
			for x := range width {
				dst.Planes[c][y*width+x] = blend(r.narrowed[(taps.first-top)*width+x:], width, taps.weights)
			}
		}
	}
}

func blend(samples []uint8, stride int, weights []int32) uint8 {
	sum := int32(1 << (fractionBits - 1))
	for i, weight := range weights {
		sum += weight * int32(samples[i*stride])
	}
	return uint8(min(max(sum>>fractionBits, 0), 255))
}
