package format

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"unicode/utf8"
)

var matName = regexp.MustCompile(`^[A-Za-z]\w{0,62}$`)

// WriteMAT writes variables as a MAT v5 file, in which a list of text is a column of cells.
func WriteMAT(to io.Writer, variables ...Variable) error {
	w := bufio.NewWriterSize(to, bufferBytes) // It keeps the first error for Flush.
	fmt.Fprintf(w, "%-124s\x00\x01IM", "MATLAB 5.0 MAT-file, written by egsh")
	for _, v := range variables {
		if !matName.MatchString(v.name) {
			return fmt.Errorf("%q cannot name a MATLAB variable; use a letter, then letters, digits and _", v.name)
		}
		if v.size == 0 {
			_, _ = w.Write(matCells(v))
			continue
		}
		class, kind, size := uint32(mxDouble), uint32(miDouble), int64(v.rows)*int64(v.cols)*int64(v.size)
		if v.size == 4 {
			class, kind = mxSingle, miSingle
		}
		header, padding := append(matHeader(class, v.rows, v.cols, v.name), twoWords(kind, uint32(size))...), -size&7
		total := int64(len(header)) + size + padding
		if total > math.MaxInt32 {
			return fmt.Errorf("%s is past the MAT format's limit of 2 GiB for a variable; write NPY or NPZ instead",
				v.name)
		}
		_, _ = w.Write(append(twoWords(miMatrix, uint32(total)), header...))
		if err := v.write(w, true); err != nil {
			return err
		}
		_, _ = w.Write(make([]byte, padding))
	}
	return w.Flush()
}

func matCells(v Variable) []byte {
	body := matHeader(mxCell, len(v.texts), 1, v.name)
	for _, text := range v.texts {
		cell := append(matHeader(mxChar, min(len(text), 1), utf8.RuneCountInString(text), ""),
			matElement(miUTF8, []byte(text))...)
		body = append(body, matElement(miMatrix, cell)...)
	}
	return matElement(miMatrix, body)
}

func matHeader(class uint32, rows, cols int, name string) []byte {
	return slices.Concat(matElement(miUint32, twoWords(class, 0)),
		matElement(miInt32, twoWords(uint32(rows), uint32(cols))), matElement(miInt8, []byte(name)))
}

func matElement(kind uint32, data []byte) []byte {
	return slices.Concat(twoWords(kind, uint32(len(data))), data, make([]byte, -len(data)&7))
}

func twoWords(first, second uint32) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, first), second)
}
