package linalg

import (
	"math"

	"egsh/engine/simd"
)

// InverseLength returns what scales a vector to unit length, or 0 if it has none.
func InverseLength(v []float32) float32 {
	if square := simd.Dot(v, v); square > 0 {
		return float32(1 / math.Sqrt(float64(square)))
	}
	return 0
}

// Normalise scales a vector to unit length, unless it is zero.
func Normalise(v []float32) {
	if scale := InverseLength(v); scale > 0 {
		simd.Scale(scale, v)
	}
}
