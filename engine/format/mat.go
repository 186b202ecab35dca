package format

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
)

// The element types, array classes and flags of MathWorks' "MAT-File Format", level 5.
const (
	miInt8       = 1
	miInt32      = 5
	miUint32     = 6
	miSingle     = 7
	miDouble     = 9
	miMatrix     = 14
	miCompressed = 15
	miUTF8       = 16

	mxCell   = 1
	mxStruct = 2
	mxChar   = 4
	mxSparse = 5
	mxDouble = 6
	mxSingle = 7
	mxUint64 = 15
	mxOpaque = 17

	mxLogical = 0x200
	mxComplex = 0x800

	matHeaderBytes = 128
	matMaxField    = 1 << 12 // bytes of a variable's name or shape
)

var matNumbers = map[uint32]number{
	1: {class: 'i', size: 1}, 2: {class: 'u', size: 1}, 3: {class: 'i', size: 2}, 4: {class: 'u', size: 2},
	5: {class: 'i', size: 4}, 6: {class: 'u', size: 4}, 7: {class: 'f', size: 4}, 9: {class: 'f', size: 8},
	12: {class: 'i', size: 8}, 13: {class: 'u', size: 8},
	17: {class: 'u', size: 2}, 18: {class: 'u', size: 4}, // UTF-16 and UTF-32
}

func listMAT(r io.ReaderAt, size int64) ([]Array, error) {
	header := make([]byte, matHeaderBytes)
	_, err := r.ReadAt(header, 0)
	order, known := map[string]binary.ByteOrder{"IM": binary.LittleEndian, "MI": binary.BigEndian}[string(header[126:])]
	switch {
	case known && order.Uint16(header[124:]) == 0x200, bytes.HasPrefix(header, []byte("\x89HDF")):
		return nil, errors.New("this is a MAT v7.3 (HDF5) file; " +
			"in MATLAB, load it and save it again with save('file.mat', '-v7')")
	case err != nil || !known:
		return nil, errors.New("this is not a MAT v5 file; " +
			"save it again with save('file.mat', '-v7') or scipy.io.savemat")
	}
	var arrays []Array
	for next := int64(matHeaderBytes); next < size; {
		tag, start := make([]byte, 8), next+8
		if _, err := r.ReadAt(tag, next); err != nil {
			return nil, err
		}
		length, compressed := int64(order.Uint32(tag[4:])), order.Uint32(tag) == miCompressed
		if next = start + length; next > size {
			return nil, errDamaged
		}
		a, err := matArray(func() (*matStream, error) {
			if !compressed {
				return openVariable(section(r, start-8, length+8), order, length)
			}
			inflated, err := zlib.NewReader(section(r, start, length))
			if err != nil {
				return nil, errDamaged
			}
			return openVariable(inflated, order, length*maxInflation)
		})
		if err != nil {
			return nil, err
		}
		if a.Name != "" { // MATLAB keeps its objects' insides in a variable with no name.
			arrays = append(arrays, a)
		}
	}
	return arrays, nil
}

// A matStream is a variable whose header has been read.
type matStream struct {
	io.Reader
	order binary.ByteOrder
	limit int64 // the most bytes that an element can have
	flags uint32
	dims  []int
	name  string
}

func (s *matStream) class() uint32 { return s.flags & 0xff }

func openVariable(r io.Reader, order binary.ByteOrder, limit int64) (*matStream, error) {
	s := &matStream{Reader: r, order: order, limit: limit}
	kind, _, _, err := s.tag()
	if err != nil || kind != miMatrix {
		return nil, errDamaged
	}
	_, flags, err := s.element(matMaxField)
	if err != nil || len(flags) < 4 {
		return nil, errDamaged
	}
	if s.flags = order.Uint32(flags); s.class() != mxOpaque {
		_, dims, err := s.element(matMaxField)
		if err != nil {
			return nil, err
		}
		for ; len(dims) >= 4; dims = dims[4:] {
			s.dims = append(s.dims, int(int32(order.Uint32(dims))))
		}
	}
	_, name, err := s.element(matMaxField)
	s.name = string(name)
	return s, err
}

// tag reads the start of an element. One of up to four bytes may share its tag's eight.
func (s *matStream) tag() (kind uint32, size, padding int64, err error) {
	if err := binary.Read(s, s.order, &kind); err != nil {
		return 0, 0, 0, err
	}
	if size = int64(kind >> 16); size > 0 {
		return kind & 0xffff, size, -size & 3, nil
	}
	var length uint32
	if err = binary.Read(s, s.order, &length); int64(length) > s.limit {
		err = errDamaged
	}
	return kind, int64(length), -int64(length) & 7, err
}

func (s *matStream) element(limit int64) (kind uint32, data []byte, err error) {
	kind, size, padding, err := s.tag()
	if err != nil || size > limit {
		return 0, nil, errDamaged
	}
	if data, err = readBytes(s, size+padding); err != nil {
		return 0, nil, err
	}
	return kind, data[:size], nil
}

func (s *matStream) number(kind uint32) (number, error) {
	n, known := matNumbers[kind]
	if !known {
		return n, errDamaged
	}
	n.bigEndian = s.order == binary.BigEndian
	return n, nil
}

func matArray(open func() (*matStream, error)) (Array, error) {
	s, err := open()
	if err != nil {
		return Array{}, err
	}
	a, flat := matrixOf(s.dims)
	a.Name = s.name
	if err := checkShape(a.Rows, a.Cols); err != nil {
		return a, fmt.Errorf("variable %s: %w", a.Name, err)
	}
	switch class := s.class(); {
	case !flat:
	case s.flags&mxComplex != 0:
		a.Kind = "complex numbers"
	case class == mxStruct:
		a.Kind = "a struct"
	case class == mxSparse:
		a.sparse = func(set func(int, int, float64)) error { return matSparse(open, set) }
	case class == mxCell && min(a.Rows, a.Cols) <= 1:
		a.Kind, a.Rows, a.Cols = Texts, a.Rows*a.Cols, 1
		a.texts = func() ([]string, error) { return matTexts(open) }
	case class == mxChar:
		a.Kind, a.Cols = Texts, 1
		a.texts = func() ([]string, error) { return matTexts(open) }
	case class >= mxDouble && class <= mxUint64:
		a.dense, err = matDense(s, a.Rows*a.Cols, open)
	default:
		a.Kind = "a MATLAB object or table of cells"
	}
	return a, err
}

func matDense(s *matStream, count int, open func() (*matStream, error)) (*dense, error) {
	kind, size, _, err := s.tag()
	if err != nil {
		return nil, err
	}
	n, err := s.number(kind) // MATLAB stores whole numbers in the smallest type that holds them.
	if err != nil || size != int64(count)*int64(n.size) {
		return nil, errDamaged
	}
	return &dense{number: n, byColumn: true, checked: true, open: func() (io.Reader, error) {
		s, err := open()
		if err == nil {
			_, _, _, err = s.tag()
		}
		return s, err
	}}, nil
}
