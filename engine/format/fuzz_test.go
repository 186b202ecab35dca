package format

import "testing"

// Whatever the input, a parser returns an error or a result whose parts agree.

func fuzzArrays(f *testing.F, extension string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := readAll(t, extension, data); err == nil && m != nil && len(m.Data) != m.Rows*m.Cols {
			t.Fatalf("%d values in a %d×%d matrix", len(m.Data), m.Rows, m.Cols)
		}
	})
}

func FuzzNPY(f *testing.F)  { fuzzArrays(f, ".npy", fixture(f, "grid.npy")) }
func FuzzNPZ(f *testing.F)  { fuzzArrays(f, ".npz", fixture(f, "arrays.npz")) }
func FuzzMAT(f *testing.F)  { fuzzArrays(f, ".mat", fixture(f, "plain.mat"), fixture(f, "arrays.mat")) }
func FuzzVecs(f *testing.F) { fuzzArrays(f, ".fvecs", pack(uint32(2), []float32{1, 2})) }

func FuzzMatrix(f *testing.F) {
	for text := range matrixFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := ParseMatrix(t.Context(), text, "", isTestImage)
		if err == nil && (table.IDs != nil && len(table.IDs) != table.Values.Rows || table.Columns != nil && len(table.Columns) != table.Values.Cols) {
			t.Fatalf("%d ids and %d columns for %v", len(table.IDs), len(table.Columns), table.Values)
		}
	})
}

func FuzzARFF(f *testing.F) {
	f.Add(arffHeader + "1,2.5,'big dog',x\n{1 ?,2 cat}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if table, err := ParseARFF(t.Context(), text); err == nil && (table.Values.Rows != len(table.Lines) || table.Values.Cols != len(table.Attributes)) {
			t.Fatalf("%v for %d lines of %d attributes", table.Values, len(table.Lines), len(table.Attributes))
		}
	})
}
