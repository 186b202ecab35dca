package endtoend

import (
	"bytes"
	"image/png"
	"math"
	"slices"
	"testing"
)

const twoResults = "load demo images=150; extract rgb; fit kcca; a = eval; tagger vote k=100; b = eval; "

func TestCompareSeveralAndByWord(t *testing.T) {
	w := newWorkbench(t).do(twoResults + "compare a b a resamples=200")
	raw, corrected, differences := w.numbers("uncorrected p"), w.numbers("p"), w.numbers("difference")
	for i := 0; i < len(raw); i += 2 {
		if corrected[i] != min(1, 2*raw[i]) || differences[i+1] != 0 || corrected[i+1] != 1 {
			t.Errorf("row %d: p %v, corrected to %v", i, raw[i:i+2], corrected[i:i+2])
		}
	}
	want := slices.Sorted(slices.Values(w.do("eval b by=word").numbers("F1")))
	got := slices.Sorted(slices.Values(w.do("compare a b by=word").numbers("B")))
	if !slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) < 1e-9 }) {
		t.Errorf("the words' F1 is %v, and eval gives %v", got, want)
	}
	w.refuses("compare a by=word", "two results")
}

func TestPlotsTakeResultsAndTheUsersWords(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do(twoResults + `plot recall a b r.svg title="Rare words" subtitle="" legend=[Ours,Theirs]`)
	for text, want := range map[string]bool{">Rare words<": true, ">Ours<": true, ">Theirs<": true, "split=": false} {
		if bytes.Contains(readOrFail(t, "r.svg"), []byte(text)) != want {
			t.Errorf("%s in the plot is not %v", text, want)
		}
	}
	if kept := w.do("plot recall b").numbers("R"); !slices.Equal(kept, w.do("plot recall").numbers("R")) {
		t.Error("a result and its tagger are drawn differently")
	}
	w.refuses("plot recall a b legend=[Ours]", "the plot's has 2")
}

func TestGalleriesGoToFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do(twoResults + "two = annotate 1 2; annotate 1 2 3 4; ls")
	w.do("export two two.png; export gallery four.png; export annotate four.pdf")
	width := func(name string) int {
		size, err := png.DecodeConfig(bytes.NewReader(readOrFail(t, name)))
		if err != nil {
			t.Fatal(err)
		}
		return size.Width
	}
	if two, four := width("two.png"), width("four.png"); four < two*3/2 {
		t.Errorf("two photos are %d wide, and four %d", two, four)
	}
	if photos := bytes.Count(readOrFail(t, "four.pdf"), []byte("/ColorSpace /DeviceRGB")); photos != 4 {
		t.Errorf("the PDF has %d photos", photos)
	}
	w.refuses("export ls ls.png", "no photos")
}

func TestExportedProbabilitiesAreAnnotates(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do(twoResults + "export scores p.npy p=true; annotate 0 n=1000")
	want := slices.Max(w.numbers("p"))
	w.do("import p.npy as=scores; annotate 0 n=1")
	if got := w.numbers("score")[0]; math.Abs(got-want) > 1e-6 {
		t.Errorf("the likeliest word has %v in the file, and %v in annotate", got, want)
	}
	w.refuses("export scores q.npz p=true", "no probabilities")
}
