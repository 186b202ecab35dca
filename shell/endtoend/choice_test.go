package endtoend

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// texts returns a column of the last table.
func (w *workbench) texts(column string) (values []string) {
	t := w.last.Tables[0]
	for _, row := range t.Rows {
		values = append(values, t.Columns[t.Index(column)].Text(row[t.Index(column)]))
	}
	return values
}

func TestSpareTagsDoNotFlatterVoting(t *testing.T) {
	w := newWorkbench(t).do("load demo images=300; extract rgb; fit none; tagger vote k=1")
	drawn := w.do("drawn = eval n=10").numbers("P")[0]
	if first := w.do("eval drawn ties=first").numbers("P")[0]; first < drawn+5 || w.texts("ties")[0] != "first" {
		t.Errorf("P is %.1f with ties drawn, and %.1f with ties=%s", drawn, first, w.texts("ties"))
	}
	nearest := strings.Split(w.do("neighbours 3 k=1").texts("tags")[0], ", ")
	for _, tagger := range []string{"vote k=1", "tagrel k=1", "tagprop k=1"} {
		if got := slices.Sorted(slices.Values(w.do("tagger " + tagger +
			"; annotate 3 n=20").texts("word"))); !slices.Equal(got, nearest) {
			t.Errorf("%s offers %v, and its one voter has %v", tagger, got, nearest)
		}
	}
}

func TestAnnotateEvalAndExportChooseTheSameTags(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do("load demo images=200; extract lbp rgb; fit kcca")
	predicted := len(slices.Concat(w.do("r = eval min=auto").Session.Result("r").Tallies[0].Chosen...))
	given := w.do("annotate test min=auto").texts("word")
	if exported := strings.Count(string(readOrFail(t, w.do("export tags test t.csv").texts("file")[0])),
		"\n") - 1; exported < len(given) ||
		exported > len(given)+5 || predicted != len(given) || len(given) == 5*40 {
		t.Errorf("annotate gives %d tags, eval %v, and export %d rows", len(given), predicted, exported)
	}
	var marked []string
	w.do("annotate test n=32")
	for i, mark := range w.texts("given") {
		if mark == "✓" {
			marked = append(marked, w.texts("word")[i])
		}
	}
	if slices.Sort(marked); !slices.Equal(marked, slices.Sorted(slices.Values(given))) {
		t.Errorf("annotate marks %d tags, and min=auto gives %d", len(marked), len(given))
	}
	words := len(w.do("eval by=word").texts("word"))
	if bands := w.do("eval by=frequency").numbers("words"); len(bands) != 3 ||
		int(bands[0]+bands[1]+bands[2]) != words {
		t.Errorf("the bands have %v of %d words", bands, words)
	}
}

func TestSelections(t *testing.T) {
	w := newWorkbench(t).do("load demo images=50; extract rgb; fit none")
	for selection, want := range map[string]int{
		"test": 10, "train": 40, "0:4": 4, "train:38:": 2, "8:99": 2, "train:1 2 train:0": 3,
	} {
		if got := w.do("annotate n=1 " + selection).texts("image"); len(got) != want {
			t.Errorf("%s selects %v, want %d images", selection, got, want)
		}
	}
	if got := w.do("annotate n=1 train:1 2 train:0").texts("image"); got[0] != w.do("show train:1").texts("image")[0] {
		t.Errorf("the images come in the order %v", got)
	}
	w.refuses("annotate untagged", "has no untagged images")
	w.refuses("annotate 4:4", "there is no test image 4:4")
}

func TestOneBadPhotoDoesNotStopAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 30, 1)
	drawPhotos(t, "new", 4, 2)
	whole := readOrFail(t, "new/new1.jpg")
	writeOrFail(t, "new/new1.jpg", whole[:len(whole)/2])
	writeOrFail(t, "new/new2.jpg", whole[:20])
	w := newWorkbench(t).do("load photos tags=photos/tags.csv; extract rgb")
	w.refuses("export tags new out.csv n=1", "2 of 4 photos could not be read")
	out := string(readOrFail(t, "out.csv"))
	if !w.noted("new1.jpg") || !w.noted("new2.jpg") || strings.Count(out, "\n") != 3 ||
		!strings.Contains(out, "new3.jpg") {
		t.Errorf("it noted %q, and wrote %q", w.notes, out)
	}
	w.do("export tags new out.csv n=1 skip_bad=true")
}

func TestImportedFeaturesTagAPhotoThatHasARow(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 30, 1)
	w := newWorkbench(t).do("load photos tags=photos/tags.csv; extract rgb; export features f.npz; import f.npz")
	want := w.do("annotate id:photos7").texts("word")
	if err := os.Rename("photos/photos7.jpg", "moved.jpg"); err != nil {
		t.Fatal(err)
	}
	if got := w.do("annotate moved.jpg").texts("word"); !slices.Equal(got, want) {
		t.Errorf("by path it gets %v, and by id %v", got, want)
	}
}

func TestAFitLearnsFromWhatWasAddedBeforeIt(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 30, 1)
	drawPhotos(t, "more", 10, 2, "unicorn")
	w := newWorkbench(t).do("load photos tags=photos/tags.csv; extract rgb; fit kcca")
	before := w.texts("correlations")
	if got := w.do("add more tags=more/tags.csv; info projection").texts("correlations"); !slices.Equal(got, before) {
		t.Errorf("add changed the fit from %v to %v", before, got)
	}
	if got := w.do("fit kcca").texts("correlations"); slices.Equal(got, before) {
		t.Error("a fit after add ignores the added photos")
	}
}

func TestAWordWithOneExampleIsOfferedForItsLike(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 12, 1)
	w := newWorkbench(t).
		do("load photos tags=none; extract lbp hsv; tag id:photos0 a; tag id:photos1 b; tag id:photos2 c")
	for row := range 9 {
		if scores := w.do(fmt.Sprint("annotate untagged:", row)).numbers("score"); scores[0] != slices.Max(scores) {
			t.Errorf("with nothing to calibrate on, the tags come in the order of the scores %v", scores)
		}
		if first := w.texts("word")[0]; w.do(fmt.Sprint("explain untagged:", row)).texts("word")[0] != first {
			t.Errorf("explain is not about the first tag, %s", first)
		}
	}
}
