package simd

import (
	"math/bits"
	"sync"
)

const (
	lbpPatterns = 59
	lbpLevels   = 5
	pixelRun    = 32 // the most pixels that any path takes at once
)

// uniformRings lists, by pattern, the rings that change at most twice. All others share the last pattern.
var uniformRings = func() (rings []uint8) {
	for ring := range 256 {
		if bits.OnesCount8(uint8(ring)^bits.RotateLeft8(uint8(ring), 1)) <= 2 {
			rings = append(rings, uint8(ring))
		}
	}
	return rings
}()

// lbpScratch counts raw codes. Neighbouring pixels often share one, so four
// counters take turns and no increment waits for the one before.
type lbpScratch struct {
	codes  [2048]uint16
	counts [2048][4]uint32 // a power of two, so that a mask replaces the bounds check
}

var lbpScratches = sync.Pool{New: func() any { return new(lbpScratch) }}

// LBPHistogram adds the local binary patterns of two width×height planes to
// counts, at pattern·5 + contrast level. Each pixel of centre is compared with
// the square of eight at ±radius in ring, clockwise from the top left. Pixels
// nearer the border than radius are skipped.
func LBPHistogram(counts *[lbpPatterns * lbpLevels]uint32, centre, ring []uint8, width, height, radius int) {
	inner := width - 2*radius
	if inner <= 0 || height <= 2*radius {
		return
	}
	centre, ring = centre[radius*width+radius:width*height], ring[:width*height]
	s := lbpScratches.Get().(*lbpScratch)
	filled := 0
	for y := range height - 2*radius {
		for x := 0; x < inner; x += len(s.codes) {
			n, row := min(inner-x, len(s.codes)), active.lbpRow
			if n < pixelRun {
				row = lbpRowPortable
			}
			if filled+n > len(s.codes) {
				s.count(s.codes[:filled])
				filled = 0
			}
			row(s.codes[filled:filled+n], centre[y*width+x:], ring[y*width+x:], radius*width, radius)
			filled += n
		}
	}
	s.count(s.codes[:filled])
	s.drain(counts)
	lbpScratches.Put(s)
}

// drain moves the counts of raw codes to their bins.
func (s *lbpScratch) drain(bins *[lbpPatterns * lbpLevels]uint32) {
	for level := range lbpLevels {
		counts, others := (*[256][4]uint32)(s.counts[level<<8:]), uint32(0)
		for ring := range counts {
			c := &counts[ring]
			others += c[0] + c[1] + c[2] + c[3]
		}
		for pattern, ring := range uniformRings {
			c := &counts[ring]
			n := c[0] + c[1] + c[2] + c[3]
			bins[pattern*lbpLevels+level] += n
			others -= n
		}
		bins[(lbpPatterns-1)*lbpLevels+level] += others
		clear(counts[:])
	}
}

func (s *lbpScratch) count(codes []uint16) {
	const mask = uint(len(s.counts) - 1)
	counts, i := &s.counts, 0
	for ; i < len(codes)-7; i += 8 {
		run := (*[8]uint16)(codes[i : i+8])
		counts[uint(run[0])&mask][0]++
		counts[uint(run[1])&mask][1]++
		counts[uint(run[2])&mask][2]++
		counts[uint(run[3])&mask][3]++
		counts[uint(run[4])&mask][0]++
		counts[uint(run[5])&mask][1]++
		counts[uint(run[6])&mask][2]++
		counts[uint(run[7])&mask][3]++
	}
	for _, code := range codes[i:] {
		counts[code][0]++
	}
}

// lbpRowPortable writes level·256 + ring bits. ring starts at the first pixel's top left neighbour.
func lbpRowPortable(codes []uint16, centre, ring []uint8, down, across int) {
	offsets := [8]int{0, across, 2 * across, down + 2*across, 2*down + 2*across, 2*down + across, 2 * down, down}
	for x := range codes {
		var code, ones, above, total int
		for bit, offset := range offsets {
			value := int(ring[x+offset])
			on := (int(centre[x]) - value - 1) >> 8 & 1
			code, ones, above, total = code|on<<bit, ones+on, above+on*value, total+value
		}
		// The contrast is gap/span, and the levels are cut at 4, 8, 16 and 32.
		gap, span := 8*above-ones*total, max(ones*(8-ones), 1)
		for cut := 4; cut <= 32 && gap >= cut*span; cut *= 2 {
			code += 256
		}
		codes[x] = uint16(code)
	}
}
