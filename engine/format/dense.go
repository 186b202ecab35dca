package format

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"
	"golang.org/x/sys/cpu"

	"egsh/engine/linalg"
)

// A number is a stored type, named as NumPy names it: 'u', 'i' or 'f', and a size in bytes.
// The class 'B' is bfloat16, the upper half of a float32.
type number struct {
	class     byte
	size      int
	bigEndian bool
}

// dense is a matrix stored as lines of numbers, which are its rows or its columns.
type dense struct {
	number
	byColumn bool
	prefix   int // bytes before each line that repeat its length, as in vecs
	open     func() (io.Reader, error)
	checked  bool // the stream ends in a checksum
}

// tileLines columns are turned at once, so that each write fills whole cache lines.
const tileLines = 32

func readDense[T linalg.Float](ctx context.Context, d *dense, into *linalg.Dense[T]) error {
	if into.Rows == 0 || into.Cols == 0 {
		return nil
	}
	r, err := d.open()
	if err != nil {
		return err
	}
	if d.storedAs(unsafe.Sizeof(T(0))) && into.Stride == into.Cols {
		err = readInPlace(ctx, r, into.Data[:into.Rows*into.Cols])
	} else {
		err = readLines(ctx, r, d, into)
	}
	if err != nil || !d.checked {
		return err
	}
	return finish(r)
}

// storedAs reports whether the stream holds the very bytes of a matrix of floats of some size.
func (d *dense) storedAs(size uintptr) bool {
	native := number{'f', int(size), cpu.IsBigEndian}
	return d.number == native && !d.byColumn && d.prefix == 0
}

func readInPlace[T linalg.Float](ctx context.Context, r io.Reader, values []T) error {
	// A piece stays in the processor's cache for any checksum that follows its copy.
	for piece := range slices.Chunk(linalg.AsBytes(values), 1<<18) {
		if _, err := io.ReadFull(r, piece); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}

func readLines[T linalg.Float](ctx context.Context, r io.Reader, d *dense, into *linalg.Dense[T]) error {
	lines, length := into.Rows, into.Cols
	var tile []T
	if d.byColumn {
		lines, length = length, lines
		tile = make([]T, min(tileLines, lines)*length)
	}
	raw := make([]byte, d.prefix+length*d.size)
	for line := range lines {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := io.ReadFull(r, raw); err != nil {
			return err
		}
		if d.prefix > 0 && vecsLength(raw[:d.prefix]) != length {
			return fmt.Errorf("row %d has %d values, and the first has %d; "+
				"check that the extension names the right type", line+1, vecsLength(raw[:d.prefix]), length)
		}
		if !d.byColumn {
			decode(into.Row(line), raw[d.prefix:], d.number)
			continue
		}
		held := line % tileLines
		decode(tile[held*length:][:length], raw[d.prefix:], d.number)
		if held == tileLines-1 || line == lines-1 {
			transpose(into.Slice(0, length, line-held, line+1), tile)
		}
	}
	return nil
}

// finish reads past any padding, which makes a compressed stream verify its checksum.
func finish(r io.Reader) error {
	_, err := io.Copy(io.Discard, io.LimitReader(r, 1<<16))
	return err
}

func transpose[T linalg.Float](into *linalg.Dense[T], columns []T) {
	for i := range into.Rows {
		row, at, step := into.Row(i), i, into.Rows
		for j := range row {
			row[j] = columns[at]
			at += step
		}
	}
}

// decode converts stored numbers, and may reorder the bytes of raw.
func decode[T linalg.Float](out []T, raw []byte, n number) {
	if n.bigEndian {
		for value := range slices.Chunk(raw, n.size) {
			slices.Reverse(value)
		}
	}
	switch n.class {
	case 'f':
		decodeFloats(out, raw, n.size)
	case 'B':
		for i := range out {
			out[i] = T(math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16))
		}
	case 'u':
		decodeIntegers[T, uint8, uint16, uint32, uint64](out, raw, n.size)
	default:
		decodeIntegers[T, int8, int16, int32, int64](out, raw, n.size)
	}
}

func decodeFloats[T linalg.Float](out []T, raw []byte, size int) {
	switch size {
	case 2:
		for i := range out {
			out[i] = T(float16.Frombits(binary.LittleEndian.Uint16(raw[2*i : 2*i+2])).Float32())
		}
	case 4:
		for i := range out {
			out[i] = T(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i : 4*i+4])))
		}
	default:
		for i := range out {
			out[i] = T(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i : 8*i+8])))
		}
	}
}

func decodeIntegers[T linalg.Float, I1 int8 | uint8, I2 int16 | uint16, I4 int32 | uint32, I8 int64 | uint64](
	out []T, raw []byte, size int,
) {
	switch size {
	case 1:
		for i := range out {
			out[i] = T(I1(raw[i]))
		}
	case 2:
		for i := range out {
			out[i] = T(I2(binary.LittleEndian.Uint16(raw[2*i : 2*i+2])))
		}
	case 4:
		for i := range out {
			out[i] = T(I4(binary.LittleEndian.Uint32(raw[4*i : 4*i+4])))
		}
	default:
		for i := range out {
			out[i] = T(I8(binary.LittleEndian.Uint64(raw[8*i : 8*i+8])))
		}
	}
}
