package loader

import (
	"bytes"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
)

func TestNamesAreFoundInTheDataFolders(t *testing.T) {
	root := folderOf(t, map[string]string{"pets-small/cat/1.jpg": "#1", "pets-small/dog/2.jpg": "#2",
		"corel5k-lear/x": ""})
	t.Setenv("EGSH_DATA", root)
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	_, notes := mustLoad(t, "pets")
	mentions(t, notes, "loading pets-small for pets")
	mentions(t, loadError(t, "pets-smal"), root, UserDir(), "did you mean pets-small?")
	if missing, ok := errors.AsType[*NotFoundError](loadError(t, "corel5k")); !ok || missing.Name != "corel5k" {
		t.Error("the LEAR features stood in for Corel5k's photos")
	}
}

func TestCorel5kVocabularies(t *testing.T) {
	root := folderOf(t, map[string]string{
		"labels/words": "sky\r\nsea\r\nowl\r\n", "labels/training_label": "10 2 1  \r\n",
		"labels/test_label": "11 1 3 \r\n",
		"db/train/10.jpeg":  "#1", "db/test/11.jpeg": "#2",
	})
	for words, want := range map[string]string{"auto": "10=sky | 11=sky", "371": "10=sky+sea | 11=sky",
		"374": "10=sky+sea | 11=sky+owl"} {
		d, _ := mustLoad(t, root, "words="+words)
		equal(t, outline(d), want)
	}
	mentions(t, loadError(t, root, "words=300"), "260, 371 or 374")
}

func written(t testing.TB, name string, variables ...format.Variable) string {
	var file bytes.Buffer
	var err error
	switch filepath.Ext(name) {
	case ".mat":
		err = format.WriteMAT(&file, variables...)
	case ".npz":
		err = format.WriteNPZ(&file, variables...)
	default:
		err = format.WriteNPY(&file, variables[0])
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func fileOf(t testing.TB, name string, variables ...format.Variable) string {
	return filepath.Join(folderOf(t, map[string]string{name: written(t, name, variables...)}), name)
}

func matrix(name string, rows int, values ...float32) format.Variable {
	return format.MatrixVariable(name, linalg.Wrap(rows, len(values)/rows, values))
}

func texts(name string, values ...string) format.Variable { return format.TextVariable(name, values) }

func TestLEAR(t *testing.T) {
	files := map[string]string{
		"s_dictionary.txt": "sky\nsea\n", "s_train_list.txt": "1/a\n1/b\n", "s_test_list.txt": "2/c\n",
		"s_train_annot.hvecs": "\x02\x00\x01\x00\x00\x00\x02\x00\x01\x00\x01\x00",
		"s_test_annot.hvecs":  "\x02\x00\x00\x00\x01\x00",
		"s_train_Rgb.mat":     written(t, ".mat", matrix("x", 3, 1, 4, 2, 5, 3, 70000)),
		"s_test_Rgb.hvec":     "\x03\x00\x07\x00\x08\x00\x09\x00",
		"s_test_Gist.hvec":    "\x01\x00\x01\x00",
	}
	d, notes := mustLoad(t, folderOf(t, files))
	equal(t, outline(d), "1/a=sky 1/b=sky+sea | 2/c=sea")
	equal(t, []any{len(d.Features), d.Features[0].Name, d.Features[0].Values.Data}, "[1 rgb [1 2 3 4 5 70000 7 8 9]]")
	mentions(t, notes, "gist is left out")
	files["s_test_list.txt"] += "2/d\n2/e\n2/f\n"
	mentions(t, loadError(t, folderOf(t, files)), "s_test_annot.hvecs", "each of 4 images")
}

func TestMIRFlickr(t *testing.T) {
	root := folderOf(t, map[string]string{
		"mirflickr/im2.jpg": "#1", "mirflickr/im10.jpg": "#2", "mirflickr/meta/tags/tags2.txt": "Sky\nnikon\n",
		"mirflickr/meta/tags/tags10.txt": "nikon\nsky\n",
		"annotations/sky.txt":            "2\r\n10\r\n25000\r\n", "annotations/sky_r1.txt": "10\r\n",
		"annotations/dog.txt": "2\r\n", "annotations/README.txt": "hello",
	})
	for strict, want := range map[string]string{"false": "[[1] [1]]", "true": "[[] [1]]"} {
		d, notes := mustLoad(t, root, "min_count=1", "strict="+strict)
		equal(t, []any{idsOf(d.Images), d.Words, d.Tags, d.Judged}, "[[im2 im10] [nikon sky] [[0 1] [0 1]] [1]]")
		equal(t, d.Truth, want)
		mentions(t, notes, "judging 1 word: sky", "dog")
	}
}

func TestARFF(t *testing.T) {
	const attributes = "@attribute Sky {0,1}\n@attribute kind {a,b,c}\n@attribute size numeric\n@attribute sea " +
		"{1,0}\n@data\n"
	root := folderOf(t, map[string]string{
		"toy-train.arff": "@relation toy\n" + attributes + "1,c,2.5,0\n0,a,?,1\n",
		"toy-test.arff":  "@relation toy\n" + attributes + "{1 b,2 7}\n",
		"toy.xml":        `<labels><label name="sea"><label name="Sky"/></label></labels>`,
		"meka.arff":      "@relation 'm: -C -1'\n" + attributes + "1,c,2,1\n1,a,3,0\n",
		"bare.arff":      "@relation b\n" + attributes + "1,c,2,1\n",
	})
	mentions(t, loadError(t, filepath.Join(root, "toy-test.arff")), "toy-train.arff: line 8: size has no value")
	d, _ := mustLoad(t, filepath.Join(root, "toy-test.arff"), "skip_bad=true", "keep_leaks=true")
	equal(t, outline(d), "0=sky | 2=sea")
	equal(t, d.Features[0].Values.Data, "[0 0 1 2.5 0 1 0 7]")
	d, _ = mustLoad(t, filepath.Join(root, "meka.arff"))
	equal(t, []any{d.Words, d.Tags}, "[[sea] [[0] []]]")
	mentions(t, loadError(t, filepath.Join(root, "bare.arff")), "bare.xml", "-C")
	mentions(t, loadError(t, root), "several ARFF datasets")
}

func TestMatrixFiles(t *testing.T) {
	names := []format.Variable{texts("ids", "a", "b", "c"), texts("words", "Sky", "sea"),
		texts("split", "train", "train", "test")}
	x := matrix("X", 3, 1, 2, 3, 4, 5, 6)
	for name, c := range map[string]struct {
		variables []format.Variable
		settings  []string
	}{
		"plain.npz":   {variables: []format.Variable{x, matrix("Y", 3, 1, -1, -1, 1, 1, -1)}},
		"classes.npz": {variables: []format.Variable{x, matrix("y", 3, 0, 1, 0)}},
		"classes.mat": {variables: []format.Variable{x, matrix("y", 1, 1, 2, 1)}},
		"named.npz":   {variables: []format.Variable{x, texts("labels", "sky", "sea", "sky")}},
		"leak.npz": {variables: []format.Variable{matrix("X", 3, 1, 0, 2, 3, 1, 4, 5, 0, 6),
			matrix("Y", 3, 1, 0, 0, 1, 1, 0)}},
		"columns.mat": {[]format.Variable{matrix("A", 2, 1, 3, 5, 2, 4, 6), matrix("B", 1, 1, 2, 1), matrix("C", 1, 0)},
			[]string{"x=A", "y=b"}},
		"parts.npz": {variables: []format.Variable{
			matrix("X_train", 2, 1, 2, 3, 4), matrix("X_test", 1, 5, 6), matrix("y_train", 2, 1, 0, 0,
				1), matrix("y_test", 1, 1, 0),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d, notes := mustLoad(t, fileOf(t, name, append(c.variables, names...)...), c.settings...)
			equal(t, strings.Contains(notes, "not used"), strconv.FormatBool(name == "columns.mat"))
			equal(t, outline(d), "a=sky b=sea | c=sky")
			equal(t, d.Features[0].Values.Data, "[1 2 3 4 5 6]")
		})
	}
	nan := float32(math.NaN())
	mentions(t, loadError(t, fileOf(t, "a.npz", matrix("x", 3, 1, nan, 3), texts("y", "a", "b", "c"))), "row 2", "NaN")
	mentions(t, loadError(t, fileOf(t, "a.npz", x, matrix("y", 3, 1, 0, 0.5, 1, 1, 0))), "row 2 has 0.5")
	mentions(t, loadError(t, fileOf(t, "a.npz", x, matrix("y", 4, 1, 0, 1, 1))), "same number of images")
}

// hitRate is how often a test image's nearest training image shares a word with it.
func hitRate(d *dataset.Dataset, score func(test, train int) float32) float64 {
	hits := 0
	for _, test := range d.Test {
		nearest, best := 0, float32(math.Inf(-1))
		for _, train := range d.Train {
			if s := score(test, train); s > best {
				nearest, best = train, s
			}
		}
		if slices.ContainsFunc(d.Tags[test], func(word int32) bool { return slices.Contains(d.Tags[nearest], word) }) {
			hits++
		}
	}
	return float64(hits) / float64(len(d.Test))
}

func TestSyntheticIsSeededAndLearnable(t *testing.T) {
	for _, own := range []string{"own=embedding", "own=histograms"} {
		settings := []string{own, "images=600", "test_images=100"}
		d, _ := mustLoad(t, "synthetic", settings...)
		cores := runtime.GOMAXPROCS(1)
		again, _ := mustLoad(t, "synthetic", settings...)
		runtime.GOMAXPROCS(cores)
		other, _ := mustLoad(t, "synthetic", append(settings, "seed=2")...)
		if !reflect.DeepEqual(d, again) || d.Features[0].Key == other.Features[0].Key {
			t.Errorf("%s: the seed does not decide the data", own)
		}
		m := d.Features[min(1, len(d.Features)-1)].Values
		learned := hitRate(d, func(test, train int) (dot float32) {
			for j, value := range m.Row(test) {
				dot += value * m.At(train, j)
			}
			return dot
		})
		chance := hitRate(d, func(test, train int) float32 { return float32((train + test) % 600) })
		if learned < chance+0.2 || learned > 0.97 {
			t.Errorf("%s: neighbours share a word %v of the time, and %v by chance", own, learned, chance)
		}
	}
}

func BenchmarkSynthetic(b *testing.B) {
	for b.Loop() {
		mustLoad(b, "synthetic", "images=280000")
	}
}
