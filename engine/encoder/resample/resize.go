package resample

import (
	"image"
	"math"
	"slices"

	"egsh/engine/dataset/photo"
	"egsh/engine/simd"
)

// fixedTaps are Taps in the fixed point that Pillow uses for 8-bit samples.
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
			all[i].weights[j] = int32(math.Round(weight * (1 << simd.BlendBits)))
		}
	}
	return all
}

// A Resizer holds memory between photos. Its zero value is ready for use.
type Resizer struct{ columns, blended, narrowed []uint8 }

// Resize sets dst to a window of what Pillow makes of src at the given size, to the bit.
func (r *Resizer) Resize(dst, src *photo.Photo, size image.Point, window image.Rectangle, filter Filter) {
	across := filter.fixed(src.Width, size.X, window.Min.X, window.Max.X)
	down := filter.fixed(src.Height, size.Y, window.Min.Y, window.Max.Y)
	top, bottom := reach(down)
	dst.Reset(len(across), len(down))
	for c, plane := range src.Planes {
		r.narrow(plane[top*src.Width:bottom*src.Width], src.Width, across)
		blend(dst.Planes[c], r.narrowed, dst.Width, top, down)
	}
}

// narrow resizes the rows of a plane. It turns a strip at a time on its side, to blend whole columns.
func (r *Resizer) narrow(plane []uint8, width int, across []fixedTaps) {
	const strip = 128
	height := len(plane) / width
	left, right := reach(across)
	r.narrowed = resized(r.narrowed, height*len(across))
	for top := 0; top < height; top += strip {
		rows := min(strip, height-top)
		r.columns, r.blended = resized(r.columns, (right-left)*rows), resized(r.blended, len(across)*rows)
		simd.TransposeBytes(r.columns, rows, plane[top*width+left:], width, rows, right-left)
		blend(r.blended, r.columns, rows, left, across)
		simd.TransposeBytes(r.narrowed[top*len(across):], len(across), r.blended, rows, len(across), rows)
	}
}

// blend makes a row of dst for each of taps. The rows of src are counted from first.
func blend(dst, src []uint8, width, first int, taps []fixedTaps) {
	for i, t := range taps {
		simd.BlendRows(dst[i*width:][:width], src[(t.first-first)*width:], width, t.weights)
	}
}

// reach returns the range of inputs that taps read.
func reach(taps []fixedTaps) (from, to int) {
	last := taps[len(taps)-1]
	return taps[0].first, last.first + len(last.weights)
}

func resized(buffer []uint8, n int) []uint8 { return slices.Grow(buffer[:0], n)[:n] }
