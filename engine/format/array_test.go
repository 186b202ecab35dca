package format

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/linalg"
)

// grid is the matrix that testdata/generate.py saves in every type.
func grid(name string) *linalg.Matrix {
	m := linalg.NewMatrix(3, 37)
	for i := range m.Rows {
		for j := range m.Cols {
			value := float32((i*40 + j) % 7 * (i + 1))
			if name == "flags" {
				value = min(value, 1)
			} else if strings.HasPrefix(name, "negative") {
				value = -value
			}
			m.Set(i, j, value)
		}
	}
	return m
}

func TestReadsWhatNumPyAndSciPyWrite(t *testing.T) {
	for name, count := range map[string]int{"arrays.npz": 27, "arrays.mat": 23, "plain.mat": 8, "grid.npy": 1} {
		file, err := Open(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if len(file.Arrays) != count {
			t.Errorf("%s has %d arrays, want %d", name, len(file.Arrays), count)
		}
		for _, a := range file.Arrays {
			m, errNumbers := Read[float32](t.Context(), a)
			texts, errTexts := a.Texts(t.Context())
			ok := false
			switch {
			case a.Name == "objects" || a.Name == "cube":
				ok = errNumbers != nil && errTexts != nil
			case a.Name == "ids":
				ok = slices.Equal(texts, []string{"1099511627777", "7"})
			case strings.HasPrefix(a.Name, "words"):
				ok = slices.Equal(texts, []string{"sky", "blue sea", "日本"})
			case errNumbers == nil:
				turned, err := Read[float32](t.Context(), a.Transposed())
				ok = err == nil && m.Rows == 3 && slices.Equal(m.Data, grid(a.Name).Data)
				for i, value := range m.Data {
					ok = ok && turned.At(i%m.Cols, i/m.Cols) == value
				}
			}
			if !ok {
				t.Errorf("%s: %s gave %v, %q (%v, %v)", name, a, m, texts, errNumbers, errTexts)
			}
		}
	}
}

func TestWrittenFilesReadBack(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(1, 40).Draw(t, "rows"), rapid.IntRange(1, 70).Draw(t, "cols")
		wide := linalg.Wrap(rows, cols+1,
			rapid.SliceOfN(rapid.Float64Range(-1e9, 1e9), rows*(cols+1), rows*(cols+1)).Draw(t, "values"))
		doubles := wide.Slice(0, rows, 1, cols+1)
		singles := linalg.Convert[float32](doubles)
		texts := rapid.SliceOfN(rapid.StringMatching(`[a-zé日😀=|]{0,6}`), 1, 5).Draw(t, "texts")
		variables := []Variable{MatrixVariable("d", doubles), MatrixVariable("s", singles), TextVariable("w", texts)}
		var npy, npz, mat bytes.Buffer
		if WriteNPY(&npy, variables[1]) != nil || WriteNPZ(&npz, variables...) != nil ||
			WriteMAT(&mat, variables...) != nil {
			t.Fatal("writing failed")
		}
		if got, err := ReadNPY[float32](ctx, &npy, int64(npy.Len())); !reflect.DeepEqual(got, singles) {
			t.Fatalf("NPY gave %v, %v", got, err)
		}
		for name, data := range map[string][]byte{".npz": npz.Bytes(), ".mat": mat.Bytes()} {
			arrays, err := listerOf(name)(bytes.NewReader(data), int64(len(data)))
			if err != nil {
				t.Fatal(err)
			}
			d, _ := Read[float64](ctx, arrays[0])
			s, _ := Read[float32](ctx, arrays[1])
			w, _ := arrays[2].Texts(ctx)
			if !reflect.DeepEqual(d, doubles.Clone()) || !reflect.DeepEqual(s, singles) || !slices.Equal(w, texts) {
				t.Fatalf("%s gave %v, %v, %q", name, d, s, w)
			}
		}
	})
}

func pack(values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, binary.LittleEndian, value)
	}
	return data
}

// readAll returns the last matrix in a file's contents, having tried every array.
func readAll(t testing.TB, extension string, data []byte) (last *linalg.Matrix, err error) {
	arrays, err := listerOf(extension)(bytes.NewReader(data), int64(len(data)))
	for _, a := range arrays {
		switch {
		case err != nil || a.Rows*a.Cols > 1<<20:
		case a.Kind == Numbers:
			last, err = Read[float32](t.Context(), a)
		case a.Kind == Texts:
			_, err = a.Texts(t.Context())
		}
	}
	return last, explained(err)
}

func TestVecs(t *testing.T) {
	for extension, data := range map[string][]byte{
		".hvecs":   pack([]uint16{2, 1, 65535, 2, 3, 4}),
		".hvecs32": pack([]uint32{2, 1, 65535, 2, 3, 4}),
		".fvec":    pack(uint32(2), []float32{1, 65535}, uint32(2), []float32{3, 4}),
		".dvecs":   pack(uint32(2), []float64{1, 65535}, uint32(2), []float64{3, 4}),
	} {
		if m, err := readAll(t, extension, data); !reflect.DeepEqual(m, linalg.Wrap(2, 2, []float32{1, 65535, 3, 4})) {
			t.Errorf("%s gave %v, %v", extension, m, err)
		}
	}
}

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBadArraysAreRefused(t *testing.T) {
	npy, mat := fixture(t, "grid.npy"), fixture(t, "arrays.mat")
	reshaped := func(shape string) []byte {
		return bytes.Replace(npy, []byte("(3, 37), }"+strings.Repeat(" ", len(shape)-7)), []byte(shape+", }"), 1)
	}
	badChecksum := slices.Clone(mat)
	badChecksum[matHeaderBytes+8+binary.LittleEndian.Uint32(mat[matHeaderBytes+4:])-1]++
	for _, c := range []struct {
		extension string
		data      []byte
		want      string
	}{
		{".npy", npy[:len(npy)-1], "cut short"},
		{".npy", reshaped("(30000, 30000)"), "cut short"},
		{".npy", reshaped("(3000000, 3000000)"), "past the limit"},
		{".npy", []byte("image,tags\na.jpg,sky"), "not an NPY file"},
		{".npz", npy, "damaged"},
		{".mat", mat[:len(mat)-3], "cut short"},
		{".mat", badChecksum, "checksum"},
		{".mat", append(slices.Clone(mat[:124]), "\x00\x02IM"...), "-v7"},
		{".hvecs", pack([]uint16{2, 1, 1, 2, 3}), "not whole rows"},
		{".hvecs", pack([]uint16{2, 1, 1, 5, 3, 4}), "row 2 has 5 values"},
	} {
		if _, err := readAll(t, c.extension, c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.extension, err, c.want)
		}
	}
}
