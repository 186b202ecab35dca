package photo

import "encoding/binary"

// A cursor reads the fields of a header, which are big-endian unless it is told
// otherwise. Past the end it reads zeros, and is marked short.
type cursor struct {
	data         []byte
	littleEndian bool
	short        bool
}

func (c *cursor) bytes(count int) []byte {
	if count < 0 || count > len(c.data) {
		c.data, c.short = nil, true
		return nil
	}
	taken := c.data[:count]
	c.data = c.data[count:]
	return taken
}

// uint reads an integer of up to 8 bytes. One too large for any file is capped, so that sums cannot overflow.
func (c *cursor) uint(size int) int {
	const largest = 1 << 48
	var word [8]byte
	if c.littleEndian {
		copy(word[:], c.bytes(size))
		return int(min(binary.LittleEndian.Uint64(word[:]), largest))
	}
	copy(word[8-size:], c.bytes(size))
	return int(min(binary.BigEndian.Uint64(word[:]), largest))
}
