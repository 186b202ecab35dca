package loader

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/work/cache"
)

func importTarget() *dataset.Dataset {
	d := &dataset.Dataset{
		Name: "toy", Words: []string{"sky", "blue sea"}, Tags: [][]int32{{0}, {1}, {0, 1}},
		Images: []dataset.Image{{ID: "a", Path: "/photos/x/a.jpg"}, {ID: "b", Path: "/photos/x/b.jpg"},
			{ID: "7", Path: "/photos/y/7.jpg"}},
	}
	return d.WithRoles([]dataset.Role{dataset.Training, dataset.Test, dataset.Test})
}

func TestImportFeatures(t *testing.T) {
	shuffled := matrix("clip", 4, 5, 6, 9, 9, 1, 2, 3, 4)
	root := folderOf(t, map[string]string{
		"rows.npy":    written(t, ".npy", matrix("", 3, 1, 2, 3, 4, 5, 6)),
		"columns.npy": written(t, ".npy", matrix("", 2, 1, 3, 5, 2, 4, 6)),
		"leak.npy":    written(t, ".npy", matrix("", 3, 1, 2, 1, 3, 4, 0, 5, 6, 1)),
		"named.npz":   written(t, ".npz", shuffled, texts("ids", "y/7.jpg", "z/a.jpg", "/else/x/A.jpg", "b")),
		"two.mat":     written(t, ".mat", shuffled, matrix("dino", 2, 0, 0, 0, 0)), "ids.txt": "7\nspare\na\nb\n",
		"table.csv": "file;f1;f2\nb.jpg;3;4,0\n7.jpg;5;6\na.jpg;1;2\n",
		"any.npz": written(t, ".npz", matrix("arr_0", 3, 5, 6, 1, 2, 3, 4),
			texts("arr_1", "7.jpg", "a.jpg", "b.jpg")),
		"frame.csv":   ",0,1,file\n0,3,4,b\n1,5,6,7\n2,1,2,a\n",
		"reread.csv":  ",Unnamed: 0,0,1\n0,0,1,2\n1,1,3,4\n2,2,5,6\n",
		"classes.csv": "index,file,f1,f2,label\n2,b,3,4,2\n0,7,5,6,0\n1,a,1,2,3\n",
		"sparse.npz":  written(t, ".npz", matrix("data", 3, 1, 2, 3), matrix("indptr", 1, 0), texts("format", "csr")),
		"short.csv":   "a,1,2\nb,3,4\n", "twice.csv": "a,1,2\nb,3,4\n7,5,6\na,0,0\n",
		"nan.npy": written(t, ".npy", matrix("", 3, 1, float32(math.Inf(1)), 3)),
	})
	try := func(name string, settings ...string) (dataset.Feature, error) {
		return ImportFeatures(t.Context(), importTarget(), filepath.Join(root, name),
			parse(t, ImportSettings, settings...))
	}
	for _, args := range [][]string{{"rows.npy"}, {"columns.npy"}, {"table.csv"}, {"any.npz"}, {"frame.csv"},
		{"reread.csv"}, {"classes.csv"}, {"two.mat", "x=clip", "ids=ids.txt"}} {
		f, err := try(args[0], args[1:]...)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, []any{f.Name, f.Values.Clone().Data, f.Key == cache.MatrixKey(f.Values)},
			"["+stem(args[0])+" [1 2 3 4 5 6] true]")
	}
	twoTrain := importTarget().WithRoles([]dataset.Role{dataset.Training, dataset.Training, dataset.Test})
	f, err := ImportFeatures(t.Context(), twoTrain, filepath.Join(root, "leak.npy"), nil)
	equal(t, []any{f.Values.Data, err}, "[[1 2 3 4 5 6] <nil>]")
	for want, args := range map[string][]string{
		"choose one with x=": {"two.mat"}, "4 rows for 3 images": {"two.mat", "x=clip"},
		"3 rows, and there are 4 ids": {"rows.npy", "ids=ids.txt"},
		"no row for 1 image (7)":      {"short.csv"}, "line 1 and line 4 are both a": {"twice.csv"},
		"row 2 (id b)":               {"nan.npy"},
		"row 2 and row 3 are both a": {"named.npz"}, "SciPy sparse": {"sparse.npz"},
		"has no effect": {"rows.npy", "words=ids.txt"},
	} {
		_, err := try(args[0], args[1:]...)
		mentions(t, err, want)
	}
}

func TestImportScores(t *testing.T) {
	root := folderOf(t, map[string]string{
		"test.npy": written(t, ".npy", matrix("", 2, 1, 2, 3, 4)),
		"all.npy":  written(t, ".npy", matrix("", 3, 9, 9, 1, 2, 3, 4)),
		"named.mat": written(t, ".mat", matrix("scores", 2, 4, 0, 3, 2, 0, 1), texts("ids", "7", "b"),
			texts("words", "Blue Sea", "owl", "sky")),
		"named.csv": "id,blue sea,sky\n7,4,3\nb,2,1\n", "part.csv": "id,sky,owl\n7,4,3\nb,2,1\n",
	})
	for _, name := range []string{"test.npy", "all.npy", "named.mat", "named.csv"} {
		scores, err := ImportScores(t.Context(), importTarget(), filepath.Join(root, name), nil)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, scores.Clone().Data, "[1 2 3 4]")
	}
	_, err := ImportScores(t.Context(), importTarget(), filepath.Join(root, "part.csv"), nil)
	mentions(t, err, "no column for 1 word (blue sea)")
}

func TestImportAsPublished(t *testing.T) {
	const bfloat = `{"x":{"dtype":"BF16","shape":[3,2],"data_offsets":[0,12]}}`
	root := folderOf(t, map[string]string{
		"keyed.json":   `{"7.jpg": [5, 6], "a.jpg": [1.0, 2], "b.jpg": [3, 4e0]}`,
		"batches.json": `{"dim": 2, "vectors": {"7.jpg": [[5, 6]], "a.jpg": [[1, 2]], "b.jpg": [[3, 4]]}}`,
		"parts.json":   `{"names": ["7", "a", "b"], "embeddings": [[5, 6], [1, 2], [3, 4]]}`,
		"rows.json":    `[[1, 2], [3, 4], [5, 6]]`,
		"frame.json":   `{"file": {"0": "7", "1": "a", "2": "b"}, "v": {"0": [5, 6], "1": [1, 2], "2": [3, 4]}}`,
		"objects.json": `{"7": {"v": [5, 6], "by": "x"}, "a": {"v": [1, 2], "by": "x"}, "b": {"v": [3, 4], "by": "x"}}`,
		"lines.jsonl": `{"id": 0, "file": "7", "v": [5, 6]}
			{"id": 1, "file": "a", "v": [1, 2]}{"id": 2, "file": "b", "v": [3, 4]}`,
		"each.jsonl": `{"7": [5, 6]}{"a": [1, 2]}{"b": [3, 4]}`,
		"numpy.csv":  ",file,v\n0,7,[5. 6.]\n1,a,\"[1.\n 2.]\"\n2,b,\"tensor([3., 4.], device='cuda:0')\"\n",
		"each.npz":   written(t, ".npz", matrix("7", 2, 5, 6), matrix("x/a.jpg", 1, 1, 2), matrix("b", 2, 3, 4)),
		"b.safetensors": string(rune(len(bfloat))) + "\x00\x00\x00\x00\x00\x00\x00" + bfloat +
			"\x80\x3f\x00\x40\x40\x40\x80\x40\xa0\x40\xc0\x40",
		"bad/cut.csv":     "file,v\n\na,[1. 2. ... 3.]\n",
		"bad/ragged.json": `{"7": [5, 6], "a": [1], "b": [3, 4]}`,
		"bad/others.json": `{"x": [5, 6], "y": [1, 2], "z": [3, 4]}`,
		"bad/nan.csv":     "file,x,y\n7,5,6\n\na,1,\nb,3,4\n",
	})
	if err := os.CopyFS(root, os.DirFS("testdata/import")); err != nil {
		t.Fatal(err)
	}
	refusals := map[string]string{
		"cut.csv": "line 3: its list was cut short", "ragged.json": "row 2 (a) has 1 values",
		"nan.csv":     "line 4 (id a), column 2",
		"others.json": "no row for 3 images", "ragged.parquet": "row 2 of embedding",
	}
	good, _ := filepath.Glob(filepath.Join(root, "*.*"))
	bad, _ := filepath.Glob(filepath.Join(root, "bad", "*"))
	for _, path := range append(good, bad...) {
		f, err := ImportFeatures(t.Context(), importTarget(), path, nil)
		if want, isBad := refusals[filepath.Base(path)]; isBad {
			mentions(t, err, want)
		} else if err != nil {
			t.Error(err)
		} else {
			equal(t, []any{f.Name, f.Values.Clone().Data}, "["+f.Name+" [1 2 3 4 5 6]]")
		}
	}
}
