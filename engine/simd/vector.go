package simd

import "math"

// Dot returns Σ x[i]·y[i] over the length of x.
func Dot[T Float](x, y []T) T { return typed[T]().dot(x, y[:len(x)]) }

// Axpy adds a·x to y.
func Axpy[T Float](a T, x, y []T) { typed[T]().axpy(a, x, y[:len(x)]) }

// Scale multiplies x by a.
func Scale(a float32, x []float32) { active.scale(a, x) }

// Sum adds up x in double precision.
func Sum(x []float32) float64 { return active.sum(x) }

// Sqrt sets dst to the square roots of x, which may be the same slice.
func Sqrt(dst, x []float32) { active.sqrt(dst[:len(x)], x) }

// AddExp adds weight·exp(scale·x) to dst. Exponents below -87, where float32
// runs out of precision, add nothing.
func AddExp(dst, x []float32, scale, weight float32) { active.addExp(dst[:len(x)], x, scale, weight) }

// IndexBelow returns the first i with x[i] < limit, or len(x).
func IndexBelow(x []float32, limit float32) int { return active.indexBelow(x, limit) }

// IndexBelowEach returns the first i with x[i] < limits[i], or len(x).
func IndexBelowEach(x, limits []float32) int { return active.indexBelowEach(x, limits[:len(x)]) }

// ArgMin returns the lowest index of the least element, passing over NaNs.
// It returns 0 if nothing is below +Inf.
func ArgMin(x []float32) int {
	if i := IndexBelow(x, math.Nextafter32(active.least(x), infinity)); i < len(x) {
		return i
	}
	return 0
}

// WeightedRows adds Σ weights[i]·base[rows[i]·stride:][:len(dst)] to dst.
func WeightedRows(dst, base []float32, stride int, rows []int32, weights []float32) {
	for _, row := range rows {
		if start := int(row) * stride; start < 0 || start > len(base)-len(dst) {
			panic("simd: a weighted row lies outside its matrix")
		}
	}
	active.weightedRows(dst, base, stride, rows, weights[:len(rows)])
}

const lowestExponent = -87

var infinity = float32(math.Inf(1))

func dotPortable[T Float](x, y []T) T {
	var a, b, c, d T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
	}
	for i, value := range x {
		a += value * y[i]
	}
	return (a + b) + (c + d)
}

func axpyPortable[T Float](a T, x, y []T) {
	y = y[:len(x)]
	for i, value := range x {
		y[i] += a * value
	}
}

func scalePortable(a float32, x []float32) {
	for i := range x {
		x[i] *= a
	}
}

func sumPortable(x []float32) (sum float64) {
	for _, value := range x {
		sum += float64(value)
	}
	return sum
}

func sqrtPortable(dst, x []float32) {
	for i, value := range x {
		dst[i] = float32(math.Sqrt(float64(value)))
	}
}

func addExpPortable(dst, x []float32, scale, weight float32) {
	for i, value := range x {
		if exponent := scale * value; !(exponent < lowestExponent) {
			dst[i] += weight * float32(math.Exp(float64(exponent)))
		}
	}
}

func indexBelowPortable(x []float32, limit float32) int {
	for i, value := range x {
		if value < limit {
			return i
		}
	}
	return len(x)
}

func indexBelowEachPortable(x, limits []float32) int {
	for i, value := range x {
		if value < limits[i] {
			return i
		}
	}
	return len(x)
}

func leastPortable(x []float32) float32 {
	least := infinity
	for _, value := range x {
		if value < least {
			least = value
		}
	}
	return least
}

func weightedRowsPortable(dst, base []float32, stride int, rows []int32, weights []float32) {
	for i, row := range rows {
		axpyPortable(weights[i], base[int(row)*stride:][:len(dst)], dst)
	}
}
