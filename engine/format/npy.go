package format

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/unicode/utf32"

	"egsh/engine/linalg"
)

const (
	npyMagic     = "\x93NUMPY"
	npyMaxHeader = 1 << 16
)

var (
	npyType  = regexp.MustCompile(`'descr':\s*'([<>|=])([a-zA-Z])(\d{0,9})'`)
	npyOrder = regexp.MustCompile(`'fortran_order':\s*(True|False)`)
	npyShape = regexp.MustCompile(`'shape':\s*\(([\d\s,L]*)\)`)
	digits   = regexp.MustCompile(`\d+`)
)

// ReadNPY reads one matrix from a stream of at most size bytes. A vector becomes one column.
func ReadNPY[T linalg.Float](ctx context.Context, r io.Reader, size int64) (*linalg.Dense[T], error) {
	a, err := npyArray(r, size, func(int64) (io.Reader, error) { return r, nil })
	if err != nil {
		return nil, explained(err)
	}
	return Read[T](ctx, a)
}

func listNPY(r io.ReaderAt, size int64) ([]Array, error) {
	a, err := npyArray(section(r, 0, size), size, func(offset int64) (io.Reader, error) {
		return section(r, offset, size-offset), nil
	})
	return []Array{a}, err
}

func listNPZ(r io.ReaderAt, size int64) ([]Array, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errDamaged, err)
	}
	var arrays []Array
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			continue
		}
		values := func(offset int64) (io.Reader, error) {
			stream, err := member.Open()
			if err == nil {
				_, err = io.CopyN(io.Discard, stream, offset)
			}
			return stream, err
		}
		header, err := values(0)
		if err != nil {
			return nil, err
		}
		a, err := npyArray(header, int64(min(member.UncompressedSize64, uint64(size)*maxInflation)), values)
		if err != nil {
			return nil, fmt.Errorf("array %s: %w", name, explained(err))
		}
		if a.Name = name; a.dense != nil {
			a.dense.checked = true
		}
		arrays = append(arrays, a)
	}
	return arrays, nil
}

// npyHeader returns the text of the header, and where the values start.
func npyHeader(r io.Reader) (text string, end int64, err error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return "", 0, err
	}
	if string(start[:6]) != npyMagic {
		return "", 0, errors.New("this is not an NPY file; write it with numpy.save")
	}
	end = 10
	if start[6] > 1 { // Later versions have a longer length.
		end = 12
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return "", 0, err
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > npyMaxHeader {
		return "", 0, errDamaged
	}
	header := make([]byte, length)
	_, err = io.ReadFull(r, header)
	return string(header), end + int64(length), err
}

// npyArray reads a header from r; values opens the stream at an offset.
func npyArray(r io.Reader, size int64, values func(offset int64) (io.Reader, error)) (Array, error) {
	header, offset, err := npyHeader(r)
	if err != nil {
		return Array{}, err
	}
	descr := npyType.FindStringSubmatch(header)
	order, shape := npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if order == nil || shape == nil {
		return Array{}, errDamaged
	}
	if descr == nil {
		return Array{Kind: "records"}, nil
	}
	var dims []int
	for _, text := range digits.FindAllString(shape[1], -1) {
		dim, _ := strconv.Atoi(text) // Too many digits give the largest int, which is past the limits.
		dims = append(dims, dim)
	}
	a, flat := matrixOf(dims)
	if !flat {
		return a, nil
	}
	if err := checkShape(a.Rows, a.Cols); err != nil {
		return a, err
	}
	n := number{class: descr[2][0], bigEndian: descr[1] == ">"}
	n.size, _ = strconv.Atoi(descr[3]) // Objects have no size.
	open := func() (io.Reader, error) { return values(offset) }
	switch descr[2] + descr[3] {
	case "b1", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8":
		a.dense = &dense{number: n, byColumn: order[1] == "True", open: open}
	case "O", "O8":
		return Array{Kind: "pickled Python objects"}, nil
	default:
		if n.class != 'U' && n.class != 'S' || min(a.Rows, a.Cols) > 1 {
			return Array{Kind: Kind("a matrix of type " + descr[2] + descr[3])}, nil
		}
		if n.class == 'U' {
			n.size *= 4
		}
		a.Kind, a.Rows, a.Cols = Texts, a.Rows*a.Cols, 1
		a.texts = func() ([]string, error) { return npyTexts(open, a.Rows, n) }
	}
	if float64(a.Rows)*float64(a.Cols)*float64(max(n.size, 1)) > float64(size-offset) {
		return a, errDamaged
	}
	return a, nil
}

// matrixOf sees a shape as a matrix, passing over spare dimensions of length 1
// such as a stack of 1×512 embeddings has.
func matrixOf(dims []int) (a Array, ok bool) {
	var kept []int
	for _, dim := range dims {
		if dim != 1 || len(dims) <= 2 {
			kept = append(kept, dim)
		}
	}
	if len(kept) > 2 {
		return Array{Kind: Kind(fmt.Sprintf("%d dimensions", len(dims)))}, false
	}
	kept = append(kept, 1, 1)
	return Array{Kind: Numbers, Rows: kept[0], Cols: kept[1]}, true
}

func npyTexts(open func() (io.Reader, error), count int, n number) ([]string, error) {
	r, err := open()
	if err != nil {
		return nil, err
	}
	raw, err := readBytes(r, int64(count)*int64(n.size))
	if err != nil {
		return nil, err
	}
	order := utf32.LittleEndian
	if n.bigEndian {
		order = utf32.BigEndian
	}
	decoder, texts := utf32.UTF32(order, utf32.IgnoreBOM).NewDecoder(), make([]string, count)
	for i := range texts {
		item := raw[i*n.size:][:n.size]
		if n.class == 'U' {
			if item, err = decoder.Bytes(item); err != nil {
				return nil, err
			}
		}
		texts[i] = strings.TrimRight(string(item), "\x00")
	}
	return texts, finish(r)
}

// readBytes takes memory only as the bytes that a header promised arrive.
func readBytes(r io.Reader, count int64) ([]byte, error) {
	if err := checkTextSize(count); err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(r, count))
	if err == nil && int64(len(raw)) < count {
		err = errDamaged
	}
	return raw, err
}
