package main

import "math"

// A machine is an instruction set, as the kernels that treat every lane alike see it.
// Its registers, of vectors, addresses and counts, are virtual.
type machine interface {
	vectorBytes() int
	begin(name, signature string)
	end()

	// address loads a pointer argument, or the start of a slice.
	address(argument string) register
	length(argument string) register
	count(n int) register
	advance(address register, bytes int)
	// countDown emits: for ; n >= step; n -= step { body }.
	countDown(n register, step int, body func())

	constant(bits uint32) register
	parameter(argument string) register
	splat(address register, offset int) register
	load(address register, offset int) register
	store(v, address register, offset int)

	newVector() register
	// apply emits dst = a op b.
	apply(op operation, dst, a, b register)
	shiftLeft(v register, bits int)
	sqrt(v register)
	// addProduct emits sum += a·b.
	addProduct(sum, a, b register)
	// mulAdd returns v·a + b, and may spoil v.
	mulAdd(v, a, b register) register
}

type register any

type operation int

const (
	plus operation = iota
	minus
	times
	over
	greater
	lesser
	bitAnd
	bitOr
	bitXor
	integerPlus
)

// A value is several vectors that get the same instructions in turn, which
// hides their latency. A shorter operand is repeated to match a longer one.
type value []register

func (v value) at(i int) register { return v[i%len(v)] }

// interleaved is the number of vectors in a turn of a loop over lines.
const interleaved = 4

// A kernel emits arithmetic on values.
type kernel struct{ machine }

// perLine returns the number of vectors in a line.
func (k kernel) perLine() int { return lineBytes / k.vectorBytes() }

// times emits a loop of n turns.
func (k kernel) times(n int, body func()) { k.countDown(k.count(n), 1, body) }

func fill(n int, vector func(i int) register) value {
	v := make(value, n)
	for i := range v {
		v[i] = vector(i)
	}
	return v
}

func (k kernel) bits(bits uint32) value     { return value{k.constant(bits)} }
func (k kernel) float(x float64) value      { return k.bits(math.Float32bits(float32(x))) }
func (k kernel) argument(name string) value { return value{k.parameter(name)} }

// floats returns n vectors of x, each in a register of its own.
func (k kernel) floats(n int, x float64) value {
	return fill(n, func(int) register { return k.float(x)[0] })
}

// read loads n vectors.
func (k kernel) read(from register, offset, n int) value {
	return fill(n, func(i int) register { return k.load(from, offset+i*k.vectorBytes()) })
}

func (k kernel) write(v value, to register, offset int) {
	for i := range v {
		k.store(v[i], to, offset+i*k.vectorBytes())
	}
}

// perFeature returns n vectors, which hold the next float32 for each line that they make up.
func (k kernel) perFeature(from register, n int) value {
	lines := fill(n/k.perLine(), func(i int) register { return k.splat(from, 4*i) })
	k.advance(from, 4*len(lines))
	return fill(n, func(i int) register { return lines[i/k.perLine()] })
}

// do returns a op b.
func (k kernel) do(a value, op operation, b value) value {
	return fill(max(len(a), len(b)), func(i int) register {
		result := k.newVector()
		k.apply(op, result, a.at(i), b.at(i))
		return result
	})
}

// update sets a to a op b, in the same registers, as what a loop carries must be.
func (k kernel) update(a value, op operation, b value) {
	for i := range b {
		k.apply(op, a[i], a[i], b[i])
	}
}

// affine replaces v by v·a + b.
func (k kernel) affine(v, a, b value) value {
	for i := range v {
		v[i] = k.mulAdd(v[i], a.at(i), b.at(i))
	}
	return v
}

func (k kernel) shifted(v value, bits int) value {
	for i := range v {
		k.shiftLeft(v[i], bits)
	}
	return v
}

func (k kernel) abs(v value) value { return k.do(v, bitAnd, k.bits(math.MaxInt32)) }

// polynomial returns Σ c[i]·xⁱ.
func (k kernel) polynomial(x value, c ...float64) value {
	sum := k.floats(len(x), c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		k.affine(sum, x, k.float(c[i]))
	}
	return sum
}

// fold combines the lines of v into one.
func (k kernel) fold(v value, op operation) value {
	for len(v) > k.perLine() {
		v = k.do(v[:len(v)/2], op, v[len(v)/2:])
	}
	return v
}

// eachLine emits a loop over the lines of the named slices, the first of which sets their number.
// Its body is given where each has got to, and how many vectors to take.
func (k kernel) eachLine(body func(at []register, n int), slices ...string) {
	left, at := k.length(slices[0]), fill(len(slices), func(i int) register { return k.address(slices[i]) })
	loop := func(n int) {
		k.countDown(left, n/k.perLine(), func() {
			body(at, n)
			for _, address := range at {
				k.advance(address, n*k.vectorBytes())
			}
		})
	}
	loop(interleaved)
	if k.perLine() < interleaved {
		loop(k.perLine())
	}
}
