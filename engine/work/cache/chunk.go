package cache

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"github.com/zeebo/xxh3"

	"egsh/engine/linalg"
)

// A chunk is some rows of one recipe, in slots. Its file is a header, a label
// for each slot, and the rows side by side, so that they map as a matrix.
//
// A row is written before its label, which has its checksum. A chunk is thus
// good at every moment: a killed writer loses no row that it finished.
type chunk struct {
	width  int
	labels []label
	path   string         // empty unless it is read from a file
	stamp  [2]int64       // the file's size and time when its labels were read
	values *linalg.Matrix // nil if it is read from a file
	pinned bool
	holding
}

// A rowID is the hash of what a row describes.
type rowID = xxh3.Uint128

func idOf(key Key) rowID { return xxh3.HashString128(string(key)) }

// A label says what is in a slot.
type label struct {
	id  rowID
	sum uint64 // 0 in an empty slot
}

// unchecked is the sum of a row that never leaves this process.
const unchecked = 1

func labelOf(id rowID, row []float32) label {
	return label{id, xxh3.HashSeed(linalg.AsBytes(row), id.Hi^id.Lo) | 1}
}

func (l label) filled() bool { return l.sum != 0 }

const (
	headerBytes = 64
	labelBytes  = int64(unsafe.Sizeof(label{}))
)

func labelData(labels []label) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(labels))), int(labelBytes)*len(labels))
}

// chunkHeader holds a chunk's shape, and a key that ties it to the recipe and to this format.
func chunkHeader(recipe Key, slots, width int) []byte {
	header := binary.LittleEndian.AppendUint64(nil, uint64(slots))
	header = binary.LittleEndian.AppendUint64(header, uint64(width))
	header = append(header, recipe.With("chunk", 1, slots, width)...)
	return append(header, make([]byte, headerBytes-len(header))...)
}

// rowOffset is where a slot's row starts. The first is aligned for vector code.
func rowOffset(slots, width, slot int) int64 {
	return (headerBytes+labelBytes*int64(slots)+63)&^63 + 4*int64(width)*int64(slot)
}

// readChunk reads the labels of a file, unless it has not changed since the earlier chunk was read.
// It returns nil for a file that is gone or is no chunk of the recipe.
func readChunk(recipe Key, path string, earlier *chunk) *chunk {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	stamp := [2]int64{info.Size(), info.ModTime().UnixNano()}
	if earlier != nil && earlier.stamp == stamp {
		return earlier
	}
	header := make([]byte, headerBytes)
	if _, err := io.ReadFull(file, header); err != nil {
		return nil
	}
	slots, width := int(binary.LittleEndian.Uint64(header)), int(binary.LittleEndian.Uint64(header[8:]))
	if !bytes.Equal(header, chunkHeader(recipe, slots, width)) || int64(slots) > info.Size()/labelBytes {
		return nil
	}
	c := &chunk{width: width, labels: make([]label, slots), path: path, stamp: stamp}
	if _, err := io.ReadFull(file, labelData(c.labels)); err != nil {
		return nil
	}
	return c
}

func (c *chunk) filled() (count int) {
	for _, l := range c.labels {
		if l.filled() {
			count++
		}
	}
	return count
}

// lists reports whether the chunk's slots are for exactly these rows, in order.
func (c *chunk) lists(ids []rowID) bool {
	if len(ids) != len(c.labels) {
		return false
	}
	for slot, l := range c.labels {
		if l.filled() && l.id != ids[slot] {
			return false
		}
	}
	return true
}

// intact reports whether a row is the one that was written to a slot.
func (c *chunk) intact(slot int, row []float32) bool {
	return c.values != nil || labelOf(c.labels[slot].id, row) == c.labels[slot]
}

// A chunkFile is a chunk that is open for writing or for mapping.
type chunkFile struct {
	*os.File
	slots, width int
}

// write fills consecutive slots.
func (f *chunkFile) write(slot int, labels []label, rows []float32) error {
	if _, err := f.WriteAt(linalg.AsBytes(rows), rowOffset(f.slots, f.width, slot)); err != nil {
		return err
	}
	_, err := f.WriteAt(labelData(labels), headerBytes+labelBytes*int64(slot))
	return err
}

// mapped returns the rows as a read-only matrix, which outlives the file's name
// and descriptor. It stays for the life of the process, since nothing tells when
// the last slice of it has gone.
func (f *chunkFile) mapped() (*linalg.Matrix, error) {
	start, end := rowOffset(f.slots, f.width, 0), rowOffset(f.slots, f.width, f.slots)
	if info, err := f.Stat(); err != nil || info.Size() < end {
		return nil, errDamaged
	}
	data, err := mmap.MapRegion(f.File, int(end), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, err
	}
	values := unsafe.Slice((*float32)(unsafe.Pointer(&data[start])), f.slots*f.width)
	return linalg.Wrap(f.slots, f.width, values), nil
}
