package photo

import (
	"encoding/binary"
	"math"
	"slices"
)

// The values of tagSampleFormat.
const unsignedSamples, signedSamples, floatSamples = 1, 2, 3

// holdsNumbers reports whether a page's samples are measurements, whose white the file does not give.
func (d directory) holdsNumbers() bool {
	return d.number(tagSampleFormat, unsignedSamples) != unsignedSamples || d.number(tagBits, 1) == 32
}

func (d directory) numbersAreReadable() bool {
	kind, depth := d.number(tagSampleFormat, unsignedSamples), d.number(tagBits, 1)
	depths := map[int][]int{unsignedSamples: {32}, signedSamples: {8, 16, 32}, floatSamples: {32, 64}}[kind]
	return slices.Contains(depths, depth) && d.number(tagPredictor, 1) == 1 && !d.isJPEG() && !d.isCCITT()
}

// numberReader returns what reads the sample that some bytes start with.
func (d directory) numberReader() func(sample []byte) float64 {
	kind, depth := d.number(tagSampleFormat, unsignedSamples), d.number(tagBits, 1)
	var order binary.ByteOrder = binary.BigEndian
	if d.littleEndian {
		order = binary.LittleEndian
	}
	return func(sample []byte) float64 {
		switch {
		case depth == 64:
			return math.Float64frombits(order.Uint64(sample))
		case kind == floatSamples:
			return float64(math.Float32frombits(order.Uint32(sample)))
		case kind == unsignedSamples:
			return float64(order.Uint32(sample))
		case depth == 32:
			return float64(int32(order.Uint32(sample)))
		case depth == 16:
			return float64(int16(order.Uint16(sample)))
		}
		return float64(int8(sample[0]))
	}
}

// toLevels overwrites each sample's first byte with its level. White is 1 or 255
// where that holds every value, and otherwise the picture spans its own range.
func (d directory) toLevels(bands []band) {
	read, width, height := d.numberReader(), d.number(tagWidth, 0), d.number(tagHeight, 0)
	each := func(visit func(sample []byte, value float64)) {
		for _, b := range bands {
			for i := range width * height {
				sample := b.samples[i/width*b.stride+i%width*b.step:]
				visit(sample, read(sample))
			}
		}
	}
	black, white := math.Inf(1), math.Inf(-1)
	each(func(_ []byte, value float64) {
		if math.Abs(value) < math.MaxFloat32 { // NaN and the largest numbers stand for no data.
			black, white = min(black, value), max(white, value)
		}
	})
	if black >= 0 && white <= 1 {
		black, white = 0, 1
	} else if black >= 0 && white <= 255 {
		black, white = 0, 255
	}
	each(func(sample []byte, value float64) {
		if sample[0] = 0; value > black {
			sample[0] = level((value - black) / (white - black))
		}
	})
}
