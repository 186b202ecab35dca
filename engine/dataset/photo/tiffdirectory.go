package photo

import (
	"encoding/binary"
	"maps"
	"slices"
)

// TIFF's tags (revision 6.0, and its supplements for JPEG, XMP, ICC and DNG).
const (
	tagSubfileType  = 254
	tagWidth        = 256
	tagHeight       = 257
	tagBits         = 258
	tagCompression  = 259
	tagPhotometric  = 262
	tagFillOrder    = 266
	tagStripOffsets = 273
	tagOrientation  = 274
	tagSamples      = 277
	tagRowsPerStrip = 278
	tagStripSizes   = 279
	tagPlanar       = 284
	tagPredictor    = 317
	tagTileWidth    = 322
	tagTileHeight   = 323
	tagTileOffsets  = 324
	tagTileSizes    = 325
	tagSubfiles     = 330
	tagExtraSamples = 338
	tagSampleFormat = 339
	tagXMP          = 700
	tagProfile      = 34675
	tagDNGVersion   = 50706
)

// The types of a field's values, and their sizes in bytes.
const typeShort, typeLong, typeLong8 = 3, 4, 16

var typeSizes = map[int]int{1: 1, 2: 1, typeShort: 2, typeLong: 4, 5: 8, 7: 1, 13: 4, typeLong8: 8, 18: 8}

// A directory holds the fields of a TIFF's first page.
type directory struct {
	littleEndian bool
	fields       map[int]field
}

type field struct {
	kind   int
	values []byte
}

// readDirectory reads a classic TIFF, or a BigTIFF, whose counts and offsets are wider.
func readDirectory(data []byte) (directory, error) {
	d := directory{littleEndian: data[0] == 'I', fields: map[int]field{}}
	at := func(offset int) *cursor {
		return &cursor{data: after(data, int64(offset)), littleEndian: d.littleEndian}
	}
	wide, countSize := 4, 2
	if at(2).uint(2) == '+' {
		wide, countSize = 8, 8
	}
	entries := at(at(wide).uint(wide))
	for count := entries.uint(countSize); count > 0 && !entries.short; count-- {
		tag, kind, length := entries.uint(2), entries.uint(2), entries.uint(wide)
		values := &cursor{data: entries.bytes(wide), littleEndian: d.littleEndian}
		size := length * typeSizes[kind]
		if size > wide {
			values = at(values.uint(wide))
		}
		if f := (field{kind, values.bytes(size)}); len(f.values) > 0 {
			d.fields[tag] = f
		}
	}
	if entries.short {
		return d, errCutShort
	}
	return d, nil
}

func (d directory) numbers(tag int) (numbers []int) {
	f := d.fields[tag]
	for values := (cursor{data: f.values, littleEndian: d.littleEndian}); len(values.data) > 0; {
		numbers = append(numbers, values.uint(typeSizes[f.kind]))
	}
	return numbers
}

// number returns a field's first value, or else its default.
func (d directory) number(tag, otherwise int) int {
	if numbers := d.numbers(tag); numbers != nil {
		return numbers[0]
	}
	return otherwise
}

func (d directory) has(tag int) bool { return d.fields[tag].values != nil }

func (d directory) order() binary.AppendByteOrder {
	if d.littleEndian {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// with returns the directory with other numbers in a field, or, given none, without the field.
func (d directory) with(tag int, numbers ...int) directory {
	d.fields = maps.Clone(d.fields)
	f := field{kind: typeLong}
	for _, number := range numbers {
		f.values = d.order().AppendUint32(f.values, uint32(number))
	}
	if d.fields[tag] = f; len(numbers) == 0 {
		delete(d.fields, tag)
	}
	return d
}

// appendTo makes a classic TIFF of a file's bytes, by changing their header in
// place and adding the directory at their end.
func (d directory) appendTo(data []byte) []byte {
	const lastImageTag = 532 // Those above it describe no pixels.
	var entries []byte
	order, count := d.order(), 0
	for _, tag := range slices.Sorted(maps.Keys(d.fields)) {
		f := d.fields[tag]
		if f.kind == typeLong8 {
			f = d.with(tag, d.numbers(tag)...).fields[tag]
		}
		if tag > lastImageTag || tag == tagSubfiles {
			continue
		}
		entries = order.AppendUint16(order.AppendUint16(entries, uint16(tag)), uint16(f.kind))
		entries, count = order.AppendUint32(entries, uint32(len(f.values)/typeSizes[f.kind])), count+1
		if len(f.values) <= 4 {
			entries = append(append(entries, f.values...), make([]byte, 4-len(f.values))...)
		} else {
			entries, data = order.AppendUint32(entries, uint32(len(data))), append(data, f.values...)
		}
	}
	order.AppendUint32(order.AppendUint16(data[:2], '*'), uint32(len(data)))
	return order.AppendUint32(append(order.AppendUint16(data, uint16(count)), entries...), 0)
}
