package endtoend

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"egsh/engine/dataset/photo"
)

// copiers each make another file of the same picture.
var copiers = []func(t *testing.T, file []byte) []byte{
	func(_ *testing.T, file []byte) []byte { return file },
	func(_ *testing.T, file []byte) []byte {
		return slices.Concat(file[:2], []byte("\xff\xfe\x00\x09comment"), file[2:])
	},
	func(t *testing.T, file []byte) []byte { return resaved(t, file, 80, 60, nil) },
	func(t *testing.T, file []byte) []byte { return resaved(t, file, 0, 0, nil) },
}

// resaved returns a photo at a size, changed, as a JPEG of some quality or else as a PNG.
func resaved(t *testing.T, file []byte, size, quality int, change func(*photo.Photo)) []byte {
	var (
		pixels photo.Photo
		out    bytes.Buffer
	)
	err := photo.Decode(file, &pixels, size)
	if change != nil {
		change(&pixels)
	}
	if err == nil && quality > 0 {
		err = jpeg.Encode(&out, pixels.Image(), &jpeg.Options{Quality: quality})
	} else if err == nil {
		err = png.Encode(&out, pixels.Image())
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// arbitraryPhotos files scenes under five words that have nothing to do with them, so that only a leak beats chance.
func arbitraryPhotos(t *testing.T, folder string, count, seed int) (paths []string) {
	drawn := filepath.Join(t.TempDir(), "p")
	drawPhotos(t, drawn, count, seed)
	for i := range count {
		path := filepath.Join(folder, fmt.Sprint("word", i%5), fmt.Sprintf("%d-%d.jpg", seed, i))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		writeOrFail(t, path, readOrFail(t, filepath.Join(drawn, fmt.Sprintf("p%d.jpg", i))))
		paths = append(paths, path)
	}
	return paths
}

func copyPhotos(t *testing.T, paths []string, rename *strings.Replacer) {
	for i, path := range paths {
		writeOrFail(t, rename.Replace(path), copiers[i%len(copiers)](t, readOrFail(t, path)))
	}
}

const nearestOnly = "; fit none; tagger vote k=1; eval n=1"

func (w *workbench) scoresChance(script string) {
	w.t.Helper()
	if f1 := w.do(script).numbers("iF1")[0]; f1 > 38 {
		w.t.Errorf("%s scores %v, where chance is 20", script, f1)
	}
}

func TestCopiesOfPhotosGiveNothingAway(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := arbitraryPhotos(t, "photos", 120, 1)
	copyPhotos(t, paths, strings.NewReplacer(".jpg", "-copy.jpg"))
	w := newWorkbench(t).do("load photos test_share=0.4")
	if !w.noted("90 groups of copies (180 photos)") { // Files that are the same are one image.
		t.Errorf("the notes are %q", w.notes)
	}
	w.scoresChance("extract rgb" + nearestOnly)
	w.scoresChance("eval n=1 split=val folds=10")
	w.scoresChance("split seed=4 test_share=0.4 stratified=true; eval n=1")
	w.do("neighbours train k=1")
	for i, query := range w.texts("query") {
		nearest := w.texts("neighbour")[i]
		if strings.TrimSuffix(query, "-copy") == strings.TrimSuffix(nearest, "-copy") {
			t.Fatalf("left out, %s still finds %s", query, nearest)
		}
	}
}

func TestCopiesOfTestPhotosDoNotTrain(t *testing.T) {
	t.Chdir(t.TempDir())
	trained, tested := arbitraryPhotos(t, "photos/train", 40, 1), arbitraryPhotos(t, "photos/test", 60, 2)
	copyPhotos(t, tested, strings.NewReplacer("test", "train", ".jpg", "-copy.jpg"))
	w := newWorkbench(t).do("load photos")
	if !w.noted("60 photos in both splits, left out of training") {
		t.Errorf("the notes are %q", w.notes)
	}
	w.scoresChance("extract rgb" + nearestOnly)

	writeOrFail(t, "test.jpg", resaved(t, readOrFail(t, tested[0]), 90, 70, nil))
	writeOrFail(t, "train.jpg", resaved(t, readOrFail(t, trained[0]), 90, 70, nil))
	w.refuses("add test.jpg words=new", "a test photo (test.jpg) would be its own neighbour")
	w.refuses("add train.jpg words=word0", "no tags that the dataset lacks")
	w.do("add train.jpg words=new; duplicates near=0")
	if got := fmt.Sprint(w.texts("image"), w.texts("disputed")); got != "[1-0 train] [word0 new]" {
		t.Errorf("duplicates gives %s", got)
	}

	if f1 := w.do("load photos keep_leaks=true; extract rgb" + nearestOnly).numbers("iF1")[0]; f1 < 80 {
		t.Errorf("with the copies kept, the score is only %v", f1)
	}
}

func TestRepeatedRowsGiveNothingAway(t *testing.T) {
	w := newWorkbench(t)
	w.scoresChance("load " + filepath.Join(root, "testdata", "noisedup.npz") + " x=X y=Y" + nearestOnly)
	w.scoresChance("eval n=1 split=val")

	// Here only an imported feature shows that each photo has a twin.
	t.Chdir(t.TempDir())
	var table strings.Builder
	for i, path := range arbitraryPhotos(t, "photos", 200, 1) {
		random := rand.New(rand.NewPCG(uint64(i%100), 0))
		table.WriteString(filepath.Base(path))
		for range 8 {
			fmt.Fprint(&table, ",", random.NormFloat64())
		}
		table.WriteString("\n")
	}
	writeOrFail(t, "twins.csv", []byte(table.String()))
	if w.do("load photos test_share=0.3; import twins.csv"); !w.noted("100 groups of copies") {
		t.Errorf("the notes are %q", w.notes)
	}
	w.scoresChance(nearestOnly[1:])
	w.scoresChance("eval n=1 split=val folds=10")
	w.scoresChance("split seed=3 test_share=0.3; save s.egz; open s.egz; eval n=1")
	if f1 := w.do("import twins.csv keep_leaks=true" + nearestOnly).numbers("iF1")[0]; f1 < 60 {
		t.Errorf("with the twins kept, the score is only %v", f1)
	}
}

func TestDuplicatesListsCopiesAndThenNearOnes(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := arbitraryPhotos(t, "photos", 40, 1)
	writeOrFail(t, "photos/word1/small.jpg", resaved(t, readOrFail(t, paths[0]), 80, 75, nil))
	writeOrFail(t, "photos/word2/mirrored.png", resaved(t, readOrFail(t, paths[2]), 0, 0, func(p *photo.Photo) {
		for _, plane := range p.Planes {
			for row := range slices.Chunk(plane, p.Width) {
				slices.Reverse(row)
			}
		}
	}))
	w := newWorkbench(t).do("load photos test_share=0; duplicates")
	got := fmt.Sprint(w.texts("kind"), w.texts("image"), w.texts("split")[:1], w.texts("disputed"))
	if want := "[copy copy near near] [1-0 small 1-2 mirrored] [train] [word0 word1  ]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if w.do("load demo images=60; duplicates near=0"); len(w.last.Tables[0].Rows) > 0 {
		t.Errorf("the demo has copies: %v", w.last.Tables[0].Rows)
	}
}
