package format

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

const bufferBytes = 1 << 16

// vecsTypes are the formats of the LEAR releases. They have no header: each
// row is its length, then its values.
var vecsTypes = map[string]dense{
	".hvec":   {prefix: 2, number: number{class: 'u', size: 2}},
	".hvec32": {prefix: 4, number: number{class: 'u', size: 4}},
	".ivec":   {prefix: 4, number: number{class: 'i', size: 4}},
	".fvec":   {prefix: 4, number: number{class: 'f', size: 4}},
	".dvec":   {prefix: 4, number: number{class: 'f', size: 8}},
}

func vecsLister(extension string) lister {
	layout, known := vecsTypes[strings.Replace(extension, "vecs", "vec", 1)]
	if !known {
		return nil
	}
	return func(r io.ReaderAt, size int64) ([]Array, error) {
		prefix := make([]byte, layout.prefix)
		if _, err := r.ReadAt(prefix, 0); err != nil {
			return nil, err
		}
		cols := vecsLength(prefix)
		rowBytes := int64(layout.prefix) + int64(cols)*int64(layout.size)
		if cols <= 0 || size%rowBytes != 0 {
			return nil, fmt.Errorf("%d bytes are not whole rows of %d values; "+
				"the file is cut short, or its extension names the wrong type", size, cols)
		}
		stored, rows := layout, int(size/rowBytes)
		stored.open = func() (io.Reader, error) { return section(r, 0, size), nil }
		return []Array{{Kind: Numbers, Rows: rows, Cols: cols, dense: &stored}}, checkShape(rows, cols)
	}
}

func vecsLength(prefix []byte) int {
	if len(prefix) == 2 {
		return int(binary.LittleEndian.Uint16(prefix))
	}
	return int(binary.LittleEndian.Uint32(prefix))
}

func section(r io.ReaderAt, offset, size int64) io.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(r, offset, size), int(min(size, bufferBytes)))
}
