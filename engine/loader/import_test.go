package loader

import (
	"math"
	"path/filepath"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/work/cache"
)

func importTarget() *dataset.Dataset {
	d := &dataset.Dataset{
		Name: "toy", Words: []string{"sky", "blue sea"}, Tags: [][]int32{{0}, {1}, {0, 1}},
		Images: []dataset.Image{{ID: "a", Path: "/photos/x/a.jpg"}, {ID: "b", Path: "/photos/x/b.jpg"}, {ID: "7", Path: "/photos/y/7.jpg"}},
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
		"any.npz":   written(t, ".npz", matrix("arr_0", 3, 5, 6, 1, 2, 3, 4), texts("arr_1", "7.jpg", "a.jpg", "b.jpg")),
		"frame.csv": ",0,1,file\n0,3,4,b\n1,5,6,7\n2,1,2,a\n", "reread.csv": ",Unnamed: 0,0,1\n0,0,1,2\n1,1,3,4\n2,2,5,6\n",
		"classes.csv": "index,file,f1,f2,label\n2,b,3,4,2\n0,7,5,6,0\n1,a,1,2,3\n",
		"sparse.npz":  written(t, ".npz", matrix("data", 3, 1, 2, 3), matrix("indptr", 1, 0), texts("format", "csr")),
		"short.csv":   "a,1,2\nb,3,4\n", "twice.csv": "a,1,2\nb,3,4\n7,5,6\na,0,0\n",
		"nan.npy": written(t, ".npy", matrix("", 3, 1, float32(math.Inf(1)), 3)),
	})
	try := func(name string, settings ...string) (dataset.Feature, error) {
		return ImportFeatures(t.Context(), importTarget(), filepath.Join(root, name), parse(t, ImportSettings, settings...))
	}
	for _, args := range [][]string{{"rows.npy"}, {"columns.npy"}, {"leak.npy"}, {"table.csv"}, {"any.npz"}, {"frame.csv"}, {"reread.csv"}, {"classes.csv"}, {"two.mat", "x=clip", "ids=ids.txt"}} {
		f, err := try(args[0], args[1:]...)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, []any{f.Name, f.Values.Clone().Data, f.Key == cache.MatrixKey(f.Values)}, "["+stem(args[0])+" [1 2 3 4 5 6] true]")
	}
	for want, args := range map[string][]string{
		"choose one with x=": {"two.mat"}, "4 rows for 3 images": {"two.mat", "x=clip"}, "3 rows, and there are 4 ids": {"rows.npy", "ids=ids.txt"},
		"no row for 1 image (7)": {"short.csv"}, "rows 0 and 3 are both a": {"twice.csv"}, "row 1 (id b)": {"nan.npy"},
		"rows 1 and 2 are both a": {"named.npz"}, "SciPy sparse": {"sparse.npz"}, "has no effect": {"rows.npy", "words=ids.txt"},
	} {
		_, err := try(args[0], args[1:]...)
		mentions(t, err, want)
	}
}

func TestImportScores(t *testing.T) {
	root := folderOf(t, map[string]string{
		"test.npy":  written(t, ".npy", matrix("", 2, 1, 2, 3, 4)),
		"all.npy":   written(t, ".npy", matrix("", 3, 9, 9, 1, 2, 3, 4)),
		"named.mat": written(t, ".mat", matrix("scores", 2, 4, 0, 3, 2, 0, 1), texts("ids", "7", "b"), texts("words", "Blue Sea", "owl", "sky")),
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
