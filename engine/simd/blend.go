package simd

import "encoding/binary"

// BlendBits is the number of bits after the point in the weights of BlendRows.
const BlendBits = 22

// blendRun is the fewest pixels that the vector kernel takes.
const blendRun = 16

// BlendRows sets dst to Σ weights[i]·src[i·stride:][:len(dst)], rounded and held between 0 and 255.
// There is at least one weight, and their sizes add up to less than 2.
func BlendRows(dst, src []uint8, stride int, weights []int32) {
	_ = src[(len(weights)-1)*stride:][:len(dst)]
	if len(dst) < blendRun {
		blendRowsPortable(dst, src, stride, weights)
		return
	}
	active.blendRows(dst, src, stride, weights)
}

func blendRowsPortable(dst, src []uint8, stride int, weights []int32) {
	for x := range dst {
		sum := int32(1 << (BlendBits - 1))
		for i, weight := range weights {
			sum += weight * int32(src[i*stride+x])
		}
		dst[x] = uint8(min(max(sum>>BlendBits, 0), 255))
	}
}

// TransposeBytes is Transpose for bytes. It turns squares of eight within 64-bit words.
func TransposeBytes(dst []uint8, dstStride int, src []uint8, srcStride, rows, cols int) {
	transposeBySquares(dst, dstStride, src, srcStride, rows, cols, 8, transposeSquare)
}

func transposeSquare(dst []uint8, dstStride int, src []uint8, srcStride int) {
	const ones, twos, fours = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	get := func(i int) uint64 { return binary.LittleEndian.Uint64(src[i*srcStride : i*srcStride+8]) }
	put := func(i int, row uint64) { binary.LittleEndian.PutUint64(dst[i*dstStride:i*dstStride+8], row) }
	// swap trades the high parts of a for the low parts of b.
	swap := func(a, b uint64, bits uint, low uint64) (uint64, uint64) {
		difference := (a>>bits ^ b) & low
		return a ^ difference<<bits, b ^ difference
	}
	r0, r1 := swap(get(0), get(1), 8, ones)
	r2, r3 := swap(get(2), get(3), 8, ones)
	r4, r5 := swap(get(4), get(5), 8, ones)
	r6, r7 := swap(get(6), get(7), 8, ones)
	r0, r2 = swap(r0, r2, 16, twos)
	r1, r3 = swap(r1, r3, 16, twos)
	r4, r6 = swap(r4, r6, 16, twos)
	r5, r7 = swap(r5, r7, 16, twos)
	finish := func(i int, a, b uint64) {
		a, b = swap(a, b, 32, fours)
		put(i, a)
		put(i+4, b)
	}
	finish(0, r0, r4)
	finish(1, r1, r5)
	finish(2, r2, r6)
	finish(3, r3, r7)
}
