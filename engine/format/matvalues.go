package format

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

func (s *matStream) decode(kind uint32, raw []byte) ([]float64, error) {
	n, err := s.number(kind)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(raw)/n.size)
	decode(values, raw, n)
	return values, nil
}

// matSparse reads compressed columns: row numbers, where each column starts, and values.
func matSparse(open func() (*matStream, error), set func(row, col int, value float64)) error {
	s, err := open()
	if err != nil {
		return err
	}
	var parts [3][]float64
	for i := range parts {
		kind, raw, err := s.element(s.limit)
		if err != nil {
			return err
		}
		if i == 2 && s.flags&mxLogical != 0 && len(raw) <= len(parts[0]) {
			kind = miInt8 // MATLAB labels a logical matrix's bytes as doubles.
		}
		if parts[i], err = s.decode(kind, raw); err != nil {
			return err
		}
	}
	rows, starts, values := parts[0], parts[1], parts[2]
	shape, _ := matrixOf(s.dims)
	if len(starts) != shape.Cols+1 {
		return errDamaged
	}
	for col := range shape.Cols {
		from, to := int(starts[col]), int(starts[col+1])
		if from < 0 || from > to || to > min(len(rows), len(values)) {
			return errDamaged
		}
		for at := from; at < to; at++ {
			row := int(rows[at])
			if row < 0 || row >= shape.Rows {
				return errDamaged
			}
			set(row, col, values[at])
		}
	}
	return finish(s)
}

// matTexts reads a character matrix, or a cell array with one string in each cell.
func matTexts(open func() (*matStream, error)) ([]string, error) {
	s, err := open()
	if err != nil {
		return nil, err
	}
	if s.class() == mxChar {
		return s.lines()
	}
	shape, _ := matrixOf(s.dims)
	var texts []string
	for i := range shape.Rows * shape.Cols {
		cell, err := openVariable(s.Reader, s.order, s.limit)
		if err != nil {
			return nil, err
		}
		if size, flat := matrixOf(cell.dims); cell.class() != mxChar || !flat || size.Rows > 1 {
			return nil, fmt.Errorf("cell %d of %s is not one string; save a cell array of strings", i+1, s.name)
		}
		lines, err := cell.lines()
		if err != nil {
			return nil, err
		}
		texts = append(texts, strings.Join(lines, ""))
	}
	return texts, finish(s)
}

// lines reads the rows of a character matrix, which is stored by column and padded with spaces.
func (s *matStream) lines() ([]string, error) {
	kind, raw, err := s.element(s.limit)
	if err != nil {
		return nil, err
	}
	characters := []rune(string(raw))
	if kind != miUTF8 {
		codes, err := s.decode(kind, raw)
		if err != nil {
			return nil, err
		}
		characters = characters[:0]
		for _, code := range codes {
			characters = append(characters, rune(code))
		}
	}
	shape, _ := matrixOf(s.dims)
	if shape.Rows < 0 || shape.Rows > max(len(characters), 1) {
		return nil, errDamaged
	}
	lines := make([]string, shape.Rows)
	for row := range lines {
		var units []uint16 // MATLAB's characters are halves of surrogate pairs.
		for at := row; at < len(characters); at += shape.Rows {
			if c := characters[at]; utf16.IsSurrogate(c) {
				units = append(units, uint16(c))
			} else {
				units = utf16.AppendRune(units, c)
			}
		}
		lines[row] = strings.TrimRight(string(utf16.Decode(units)), " \x00")
	}
	return lines, nil
}
