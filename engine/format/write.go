package format

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/sys/cpu"

	"egsh/engine/linalg"
)

// A Variable is a named matrix or list of text, to be written.
type Variable struct {
	name       string
	texts      []string
	rows, cols int
	size       int // bytes of a number, or 0 for text
	write      func(w io.Writer, byColumn bool) error
}

// TextVariable names a list of text.
func TextVariable(name string, texts []string) Variable { return Variable{name: name, texts: texts} }

// MatrixVariable names a matrix, which is written in its own precision.
func MatrixVariable[T linalg.Float](name string, m *linalg.Dense[T]) Variable {
	return Variable{name: name, rows: m.Rows, cols: m.Cols, size: binary.Size(T(0)),
		write: func(w io.Writer, byColumn bool) error {
			if byColumn {
				return writeColumns(w, m)
			}
			for i := range m.Rows {
				if err := writeFloats(w, m.Row(i)); err != nil {
					return err
				}
			}
			return nil
		}}
}

// writeFloats writes values in little-endian order, which on most processors is their memory as it stands.
func writeFloats[T linalg.Float](w io.Writer, values []T) error {
	if cpu.IsBigEndian {
		return binary.Write(w, binary.LittleEndian, values)
	}
	_, err := w.Write(linalg.AsBytes(values))
	return err
}

func writeColumns[T linalg.Float](w io.Writer, m *linalg.Dense[T]) error {
	tile := make([]T, min(tileLines, m.Cols)*m.Rows)
	for left := 0; left < m.Cols; left += tileLines {
		right := min(left+tileLines, m.Cols)
		for i := range m.Rows {
			for j, value := range m.Row(i)[left:right] {
				tile[j*m.Rows+i] = value
			}
		}
		if err := writeFloats(w, tile[:(right-left)*m.Rows]); err != nil {
			return err
		}
	}
	return nil
}

// WriteNPY writes one variable, without its name, as numpy.save does.
func WriteNPY(to io.Writer, v Variable) error {
	descr, shape, width := fmt.Sprintf("<f%d", v.size), fmt.Sprintf("%d, %d", v.rows, v.cols), 1
	if v.size == 0 {
		for _, text := range v.texts {
			width = max(width, utf8.RuneCountInString(text))
		}
		descr, shape = fmt.Sprintf("<U%d", width), fmt.Sprintf("%d,", len(v.texts))
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape)
	header += strings.Repeat(" ", -(len(header)+11)&63) + "\n" // The values start at a multiple of 64.
	w := bufio.NewWriterSize(to, bufferBytes)                  // It keeps the first error for Flush.
	_, _ = w.Write(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))))
	_, _ = w.WriteString(header)
	if v.size > 0 {
		if err := v.write(w, false); err != nil {
			return err
		}
	}
	for _, text := range v.texts {
		padded := make([]rune, width)
		copy(padded, []rune(text))
		if err := binary.Write(w, binary.LittleEndian, padded); err != nil {
			return err
		}
	}
	return w.Flush()
}

// WriteNPZ writes variables as numpy.savez does.
func WriteNPZ(w io.Writer, variables ...Variable) error {
	archive := zip.NewWriter(w)
	for _, v := range variables {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: v.name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := WriteNPY(member, v); err != nil {
			return err
		}
	}
	return archive.Close()
}
