package main

const (
	groupLines       = 16
	leastSquaredStep = 1e-30
)

// line loads line i.
func (k kernel) line(from register, i int) value { return k.read(from, i*lineBytes, k.perLine()) }

// hadamard takes 64 lines in two rounds, each of three stages on eight vectors.
func (k kernel) hadamard() {
	const radix = 8
	k.begin("hadamard", "func(x []Line)")
	x := k.address("x")
	k.countDown(k.length("x"), radix*radix, func() {
		for _, apart := range []int{1, radix} {
			between := radix / apart * lineBytes
			k.times(radix, func() {
				for part := range k.perLine() {
					offset := func(i int) int { return i*apart*lineBytes + part*k.vectorBytes() }
					v := fill(radix, func(i int) register { return k.load(x, offset(i)) })
					for i, result := range k.butterflies(v) {
						k.store(result, x, offset(i))
					}
				}
				k.advance(x, between)
			})
			k.advance(x, -radix*between)
		}
		k.advance(x, radix*radix*lineBytes)
	})
	k.end()
}

// butterflies returns the Walsh–Hadamard transform of the vectors of v.
func (k kernel) butterflies(v value) value {
	for apart := 1; apart < len(v); apart *= 2 {
		for i := range v {
			if i&apart == 0 {
				a, b := value{v[i]}, value{v[i+apart]}
				v[i], v[i+apart] = k.do(a, plus, b)[0], k.do(a, minus, b)[0]
			}
		}
	}
	return v
}

func (k kernel) measure() {
	k.begin("measure", "func(steps *Line, x []Line, perSingle, perNeighbours, perLength float32)")
	x, greatest := k.address("x"), k.floats(k.perLine(), leastSquaredStep)
	k.countDown(k.length("x"), groupLines, func() {
		var single, neighbours, length value
		gather := func(all value, op operation, next value) value {
			if all == nil {
				return next
			}
			return k.do(all, op, next)
		}
		for i := 0; i < groupLines; i += 2 {
			a, b := k.line(x, i), k.line(x, i+1)
			both := k.do(a, plus, b)
			neighbours = gather(neighbours, greater, k.do(both, times, both))
			a, b = k.do(a, times, a), k.do(b, times, b)
			single, length = gather(single, greater, k.do(a, greater, b)), gather(length, plus, k.do(a, plus, b))
		}
		single = k.do(single, times, k.argument("perSingle"))
		single = k.do(single, greater, k.do(neighbours, times, k.argument("perNeighbours")))
		k.update(greatest, greater, k.do(single, greater, k.do(length, times, k.argument("perLength"))))
		k.advance(x, groupLines*lineBytes)
	})
	for _, v := range greatest {
		k.sqrt(v)
	}
	k.write(greatest, k.address("steps"), 0)
	k.end()
}

func (k kernel) reciprocal(argument string) value {
	return k.do(k.float(1), over, k.line(k.address(argument), 0))
}

// toQuads adds up bytes, each still below the bits of the rounder, and takes those off at the end.
func (k kernel) toQuads() {
	const rounderBits = 0x4b400000
	k.begin("toQuads", "func(dst [][16]Quad, x []Line, evenSteps, oddSteps *Line, flip uint32)")
	dst, x, even, odd := k.address("dst"), k.address("x"), k.reciprocal("evenSteps"), k.reciprocal("oddSteps")
	round, flip := k.float(rounder+128), k.argument("flip")
	excess := k.bits(1<<32 - (rounderBits+rounderBits<<8)%(1<<32))
	k.countDown(k.length("x"), 2*groupLines, func() {
		k.times(groupLines/2, func() {
			quad := k.do(k.affine(k.line(x, 0), even, round), integerPlus, excess)
			quad = k.do(quad, integerPlus, k.shifted(k.affine(k.line(x, 1), even, round), 8))
			quad = k.do(quad, integerPlus, k.shifted(k.affine(k.line(x, groupLines), odd, round), 16))
			quad = k.do(quad, integerPlus, k.shifted(k.affine(k.line(x, groupLines+1), odd, round), 24))
			k.write(k.do(quad, bitXor, flip), dst, 0)
			k.advance(x, 2*lineBytes)
			k.advance(dst, lineBytes)
		})
		k.advance(x, groupLines*lineBytes)
	})
	k.end()
}

func (k kernel) toPairs() {
	k.begin("toPairs", "func(dst [][16]Pair, low, high []Line, steps *Line)")
	scale, round, mask := k.reciprocal("steps"), k.float(rounder), k.bits(0xffff)
	k.eachLine(func(at []register, n int) {
		low := k.do(k.affine(k.read(at[1], 0, n), scale, round), bitAnd, mask)
		k.write(k.do(low, bitOr, k.shifted(k.affine(k.read(at[2], 0, n), scale, round), 16)), at[0], 0)
	}, "dst", "low", "high")
	k.end()
}
