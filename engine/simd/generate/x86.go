package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// x86 is the machine of AVX2 or AVX-512.
type x86 struct{ isa isa }

var x86Operations = map[operation]func(...Op){
	plus: VADDPS, minus: VSUBPS, times: VMULPS, over: VDIVPS, greater: VMAXPS, lesser: VMINPS,
	bitAnd: VANDPS, bitOr: VORPS, bitXor: VXORPS, integerPlus: VPADDD,
}

var labels int

// newLabel returns a name that no other loop has.
func newLabel(stem string) string {
	labels++
	return fmt.Sprint(stem, labels)
}

func (m x86) vectorBytes() int { return m.isa.bytes }
func (m x86) end()             { end() }

func (m x86) begin(name, signature string) { begin(name+m.isa.name, signature) }

func (m x86) address(argument string) register {
	if _, err := Param(argument).Resolve(); err == nil {
		return integer(argument)
	}
	return start(argument).Base
}

func (m x86) length(argument string) register     { return length(argument) }
func (m x86) advance(address register, bytes int) { ADDQ(I32(bytes), address.(Op)) }

func (m x86) countDown(n register, step int, body func()) {
	countDown(newLabel("loop"), n.(reg.Register), step, body)
}

func (m x86) count(n int) register {
	r := GP64()
	MOVQ(U32(n), r)
	return r
}

func memory(address register, offset int) Mem { return Mem{Base: address.(reg.Register), Disp: offset} }

func (m x86) constant(bits uint32) register      { return m.isa.constant(bits) }
func (m x86) parameter(argument string) register { return m.isa.parameter(single, argument) }
func (m x86) newVector() register                { return m.isa.vector() }

func (m x86) splat(address register, offset int) register {
	return m.isa.broadcast(single, memory(address, offset))
}

func (m x86) load(address register, offset int) register { return m.isa.load(memory(address, offset)) }
func (m x86) store(v, address register, offset int)      { VMOVUPS(v.(Op), memory(address, offset)) }

func (m x86) apply(op operation, dst, a, b register) { x86Operations[op](b.(Op), a.(Op), dst.(Op)) }
func (m x86) shiftLeft(v register, bits int)         { VPSLLD(U8(bits), v.(Op), v.(Op)) }
func (m x86) sqrt(v register)                        { VSQRTPS(v.(Op), v.(Op)) }
func (m x86) addProduct(sum, a, b register)          { VFMADD231PS(a.(Op), b.(Op), sum.(Op)) }

func (m x86) mulAdd(v, a, b register) register {
	VFMADD213PS(b.(Op), a.(Op), v.(Op))
	return v
}
