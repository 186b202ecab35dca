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

func FuzzSafetensors(f *testing.F) {
	const header = `{"__metadata__":{"ids":"[\"a\"]"},"x":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}}`
	fuzzArrays(f, ".safetensors", pack(uint64(len(header)), []byte(header), []float32{1, 2}))
}

func FuzzJSONArrays(f *testing.F) {
	f.Add(`{"model": "m", "vectors": {"a": [1, 2], "b": [3, 4]}, "ids": ["a", "b"]}`)
	f.Add(`{"file": "a", "v": [[1, 2]]} {"file": "b", "v": [[3, null]]}`)
	f.Add(`{"a": {"v": [1]}, "b": {"v": [2]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		arrays, _ := JSONArrays(text)
		for _, a := range arrays {
			if a.Kind == Texts {
				if texts, err := a.Texts(t.Context()); err != nil || len(texts) != a.Rows {
					t.Fatalf("%d texts in %v: %v", len(texts), a, err)
				}
			} else if m, err := Read[float32](t.Context(), a); err == nil && len(m.Data) != a.Rows*a.Cols {
				t.Fatalf("%d values in %v", len(m.Data), a)
			}
		}
	})
}

func FuzzMatrix(f *testing.F) {
	for text := range matrixFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := ParseMatrix(t.Context(), text, "", isTestImage)
		if err == nil && (table.IDs != nil && len(table.IDs) != table.Values.Rows ||
			table.Columns != nil && len(table.Columns) != table.Values.Cols) {
			t.Fatalf("%d ids and %d columns for %v", len(table.IDs), len(table.Columns), table.Values)
		}
	})
}

func FuzzARFF(f *testing.F) {
	f.Add(arffHeader + "1,2.5,cat,'5%',{3} % why\n{1 ?},{0.5}\n")
	f.Add(arffHeader + "1,2.5,'big dog',x\n{1 ?,2 cat}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if table, err := ParseARFF(t.Context(), text); err == nil &&
			(table.Values.Rows != len(table.Lines) || table.Values.Cols != len(table.Attributes)) {
			t.Fatalf("%v for %d lines of %d attributes", table.Values, len(table.Lines), len(table.Attributes))
		}
	})
}
