package cache

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"egsh/engine/linalg"
)

// A Record is a value that can go to disk or into a saved session: named matrices.
type Record map[string]*linalg.Matrix

// Bytes returns the memory that the record takes.
func (r Record) Bytes() int64 {
	var total int64
	for _, m := range r {
		total += m.Bytes()
	}
	return total
}

// An entry on disk is a line of JSON, the matrices' bytes, and a checksum of both.
type entryHeader struct {
	Key    Key
	Shapes map[string][2]int
}

var errDamaged = errors.New("damaged cache entry")

func writeRecord(w io.Writer, key Key, r Record) error {
	header := entryHeader{key, map[string][2]int{}}
	for name, m := range r {
		header.Shapes[name] = [2]int{m.Rows, m.Cols}
	}
	sum := xxh3.New()
	summed := io.MultiWriter(w, sum)
	if err := json.NewEncoder(summed).Encode(header); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		for i := range r[name].Rows {
			if _, err := summed.Write(linalg.AsBytes(r[name].Row(i))); err != nil {
				return err
			}
		}
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum64())
}

// readRecord reads an entry of size bytes, which bounds what its header may ask for.
func readRecord(from io.Reader, key Key, size int64) (Record, error) {
	in, sum := bufio.NewReader(from), xxh3.New()
	line, err := in.ReadSlice('\n')
	var header entryHeader
	if err != nil || json.Unmarshal(line, &header) != nil || header.Key != key {
		return nil, errDamaged
	}
	_, _ = sum.Write(line) // A hash never fails.
	r := Record{}
	for _, name := range slices.Sorted(maps.Keys(header.Shapes)) {
		rows, cols := header.Shapes[name][0], header.Shapes[name][1]
		if rows < 0 || cols < 0 || 4*float64(rows)*float64(cols) > float64(size) {
			return nil, errDamaged
		}
		r[name] = linalg.NewMatrix(rows, cols)
		if _, err := io.ReadFull(io.TeeReader(in, sum), linalg.AsBytes(r[name].Data)); err != nil {
			return nil, errDamaged
		}
	}
	var want uint64
	if binary.Read(in, binary.LittleEndian, &want) != nil || want != sum.Sum64() {
		return nil, errDamaged
	}
	return r, nil
}
