package simd

import "math"

// LayerNorm sets dst, which may be x, to gain·(x − mean)/√(variance + epsilon) + shift,
// with the mean and variance of each token's features.
func LayerNorm(dst, x []Line, gain, shift []float32, epsilon float32) {
	active.layerNorm(dst[:len(x)], x, gain[:len(x)], shift[:len(x)], 1/float32(len(x)), epsilon)
}

// GELU replaces x by x·Φ(x), where Φ is the normal distribution function, to within 2e-6.
func GELU(x []Line) { active.gelu(x) }

// Swish replaces x by x·σ(linear·x + cubic·x³), where σ is the logistic function.
func Swish(x []Line, linear, cubic float32) {
	active.swish(x, -math.Log2E*linear, -math.Log2E*cubic)
}

// Softmax replaces each token's scores x by 2^(x − their greatest), and sets
// shares to the reciprocals of their sums. A score of −Inf becomes exactly 0,
// and changes nothing else.
func Softmax(x []Line, shares *Line) { active.softmax(x, shares) }

func layerNormPortable(dst, x []Line, gain, shift []float32, perFeature, epsilon float32) {
	for l := range Lanes {
		var mean, variance float32
		for i := range x {
			mean += x[i][l]
		}
		mean *= perFeature
		for i := range x {
			variance += (x[i][l] - mean) * (x[i][l] - mean)
		}
		scale := float32(1 / math.Sqrt(float64(variance*perFeature+epsilon)))
		for i := range x {
			dst[i][l] = (x[i][l]-mean)*scale*gain[i] + shift[i]
		}
	}
}

func geluPortable(x []Line) {
	cells := Flat(x)
	for i, value := range cells {
		cells[i] = value * float32(math.Erfc(-float64(value)/math.Sqrt2)/2)
	}
}

func swishPortable(x []Line, linear, cubic float32) {
	cells := Flat(x)
	for i, value := range cells {
		cells[i] = value / (1 + exp2(value*(linear+cubic*value*value)))
	}
}

func softmaxPortable(x []Line, shares *Line) {
	for l := range Lanes {
		greatest, sum := -infinity, float32(0)
		for i := range x {
			greatest = max(greatest, x[i][l])
		}
		for i := range x {
			x[i][l] = exp2(x[i][l] - greatest)
			sum += x[i][l]
		}
		shares[l] = 1 / sum
	}
}

func exp2(x float32) float32 { return float32(math.Exp(math.Ln2 * float64(x))) }
