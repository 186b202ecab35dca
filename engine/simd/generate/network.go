package main

import "math"

// rounder, added to a float32 of less than 2²², leaves the nearest integer in its low bits.
const rounder = 3 << 22

func networkKernels(m machine) {
	k := kernel{m}
	k.layerNorm()
	k.gelu()
	k.swish()
	k.softmax()
	k.hadamard()
	k.measure()
	k.toQuads()
	k.toPairs()
}

func (k kernel) layerNorm() {
	k.begin("layerNorm", "func(dst, x []Line, gain, shift []float32, perFeature, epsilon float32)")
	sums := k.floats(interleaved, 0)
	k.eachLine(func(at []register, n int) { k.update(sums, plus, k.read(at[0], 0, n)) }, "x")
	mean, squares := k.do(k.fold(sums, plus), times, k.argument("perFeature")), k.floats(interleaved, 0)
	k.eachLine(func(at []register, n int) {
		for i, deviation := range k.do(k.read(at[0], 0, n), minus, mean) {
			k.addProduct(squares[i], deviation, deviation)
		}
	}, "x")
	spread := k.affine(k.fold(squares, plus), k.argument("perFeature"), k.argument("epsilon"))
	for _, v := range spread {
		k.sqrt(v)
	}
	scale, gain, shift := k.do(k.float(1), over, spread), k.address("gain"), k.address("shift")
	k.eachLine(func(at []register, n int) {
		standard := k.do(k.do(k.read(at[0], 0, n), minus, mean), times, scale)
		k.write(k.affine(standard, k.perFeature(gain, n), k.perFeature(shift, n)), at[1], 0)
	}, "x", "dst")
	k.end()
}

// gelu is max(x, 0) − |x|·Φ(−|x|), and erfc(z) is a polynomial to the power −16
// (Abramowitz and Stegun, Handbook of Mathematical Functions, 7.1.28).
func (k kernel) gelu() {
	c := []float64{1, 0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638}
	for i := range c {
		c[i] *= math.Pow(2, 1.0/16-float64(i)/2) // Φ(−t) = erfc(t/√2)/2
	}
	k.begin("gelu", "func(x []Line)")
	k.eachLine(func(at []register, n int) {
		size := k.abs(k.read(at[0], 0, n))
		power := k.polynomial(size, c...)
		for range 4 {
			power = k.do(power, times, power)
		}
		tail := k.do(size, over, power)
		k.write(k.do(k.do(k.read(at[0], 0, n), greater, k.float(0)), minus, tail), at[0], 0)
	}, "x")
	k.end()
}

// exp2 returns 2ˣ = 2ⁿ·2ˣ⁻ⁿ for x up to 127, where n is the nearest integer. From −127 down it is exactly 0.
func (k kernel) exp2(x value) value {
	const bias = 127 // of a float32's exponent
	x = k.do(k.float(-bias), greater, x)
	n := k.do(x, plus, k.float(rounder+bias))
	rest := k.do(x, minus, k.do(n, minus, k.float(rounder+bias)))
	// A near-minimax fit on [−½, ½], with a relative error of 2e-7.
	series := k.polynomial(rest, 1, 0.693146978, 0.240222421, 0.0555073375, 0.00967151287, 0.00132647239)
	return k.do(series, times, k.shifted(n, 23))
}

func (k kernel) swish() {
	k.begin("swish", "func(x []Line, linear, cubic float32)")
	k.eachLine(func(at []register, n int) {
		x := k.read(at[0], 0, n)
		exponent := k.do(k.affine(k.do(x, times, x), k.argument("cubic"), k.argument("linear")), times, x)
		odds := k.exp2(k.do(exponent, lesser, k.float(100)))
		k.write(k.do(k.read(at[0], 0, n), over, k.do(odds, plus, k.float(1))), at[0], 0)
	}, "x")
	k.end()
}

// softmax sums line by line, so that scores of −Inf do not change the order of the rest.
func (k kernel) softmax() {
	k.begin("softmax", "func(x []Line, shares *Line)")
	peaks := k.floats(interleaved, math.Inf(-1))
	k.eachLine(func(at []register, n int) { k.update(peaks, greater, k.read(at[0], 0, n)) }, "x")
	shares, sum := k.address("shares"), k.floats(k.perLine(), 0)
	k.write(k.fold(peaks, greater), shares, 0) // AVX2 has no registers to spare for it
	k.eachLine(func(at []register, n int) {
		weights := k.exp2(k.do(k.read(at[0], 0, n), minus, k.read(shares, 0, k.perLine())))
		k.write(weights, at[0], 0)
		for i := 0; i < n; i += len(sum) {
			k.update(sum, plus, weights[i:i+len(sum)])
		}
	}, "x")
	k.write(k.do(k.float(1), over, sum), shares, 0)
	k.end()
}
