package main

import "slices"

// A virtual register of arm64 lives from its first instruction to its last.
type virtual struct {
	vector      bool
	used        bool
	first, last int
	number      int
}

func (r *virtual) use(at int) {
	if !r.used {
		r.used, r.first = true, at
	}
	r.last = at
}

// allocate gives each register the lowest number that is free for its life. Nothing is spilled.
func allocate(program []instruction) {
	integers, vectors := make([]*virtual, 16), make([]*virtual, 32)
	for at, i := range program {
		for _, r := range i.registers {
			holders := integers
			if r.vector {
				holders = vectors
			}
			if r.first != at || slices.Contains(holders, r) {
				continue
			}
			r.number = slices.IndexFunc(holders, func(h *virtual) bool { return h == nil || h.last < at })
			if r.number < 0 {
				panic("a NEON kernel needs too many registers")
			}
			holders[r.number] = r
		}
	}
}
