package endtoend

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"egsh/engine/encoder"
	"egsh/engine/encoder/seeded"
	"egsh/engine/encoder/tokenizer"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

// withCLIP changes to a folder that has 60 tagged photos, and a seeded CLIP in ./weights.
func withCLIP(t *testing.T) *workbench {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 60, 1)
	if err := seeded.CLIPWithTokenizer("weights", 1); err != nil {
		t.Fatal(err)
	}
	return newWorkbench(t).do("load photos tags=tags.csv; extract clip model=./weights")
}

// cells returns a column of the last table.
func (w *workbench) cells(column string) (cells []any) {
	t := w.last.Tables[0]
	for _, row := range t.Rows {
		cells = append(cells, row[t.Index(column)])
	}
	return cells
}

// clipCosines works out, from the towers alone, each image's cosine with the mean direction of some texts.
func clipCosines(w *workbench, texts ...string) (cosines []float64) {
	t, check := w.t, func(err error) {
		if err != nil {
			w.t.Fatal(err)
		}
	}
	words, err := tokenizer.Open("weights")
	check(err)
	tower, err := encoder.LoadTextTower(t.Context(), "weights", encoder.Float32)
	check(err)
	mean := make([]float64, tower.Width())
	for _, text := range texts {
		ids, _ := words.Encode(text, tower.MaxTokens())
		embedding, err := tower.Embed(t.Context(), [][]int32{ids})
		check(err)
		floats.Add(mean, linalg.Convert[float64](embedding).Data)
	}
	chain, err := w.Session.Current(t.Context(), pipeline.Features)
	check(err)
	features, err := chain.Features()
	check(err)
	views, err := features.All(t.Context())
	check(err)
	for images, i := linalg.Convert[float64](views[0]), 0; i < images.Rows; i++ {
		cosines = append(cosines, floats.Dot(images.Row(i), mean)/floats.Norm(images.Row(i), 2)/floats.Norm(mean, 2))
	}
	return cosines
}

func TestZeroShotScoresAreCosines(t *testing.T) {
	w := withCLIP(t)
	d, _ := w.Session.Data()
	want := clipCosines(w, "a hot air balloon, at dusk", "the hot air balloon")[d.Test[3]]
	writeOrFail(t, "words.txt", []byte("\ufeffSky\r\n\r\nhot_air_balloon\r\nsky\r\n"))
	writeOrFail(t, "prompts.txt", []byte("a {}, at dusk\nthe {}\n"))
	for _, settings := range []string{
		`words=[sky,"hot air balloon"] prompts="a {}, at dusk | the {}"`, "words=words.txt prompts=prompts.txt",
	} {
		w.do("tagger zeroshot " + settings + "; annotate 3")
		other := 1 - slices.Index(w.cells("word"), any("sky"))
		if got := w.numbers("score"); len(got) != 2 || !floats.EqualApprox(got[other:other+1], []float64{want}, 1e-5) {
			t.Errorf("%s: got %v, want %g for the balloon", settings, got, want)
		}
		if p := w.cells("p"); p[other] != nil || p[1-other] == nil {
			t.Errorf("only the word that has tags should have a probability, but got %v", p)
		}
	}
	if !w.do("annotate 3 min=0.01").noted("hot_air_balloon, since it has no p") {
		t.Errorf("a threshold gave the notes %q", w.notes)
	}
	w.do("export tags photos guesses.csv; eval min=auto; eval by=probability; audit; save work.egz; open work.egz")
	if !strings.Contains(string(readOrFail(t, "guesses.csv")), "hot_air_balloon") {
		t.Error("export tags left out the word that has no probability")
	}
	w.refuses("tagger zeroshot words=missing.txt", "missing.txt")
	w.refuses("tagger zeroshot words=[]", "from 1 to")
	w.refuses(`tagger zeroshot prompts="a photo"`, "has no {}")
	w.refuses(`tagger zeroshot prompts=["a {}, at dusk","the {}"]`, "put | between")
	w.do("extract hsv").refuses("annotate 3", "say extract clip first")
}

func TestZeroShotIsSavedWithoutItsWeights(t *testing.T) {
	w := withCLIP(t)
	writeOrFail(t, "words.txt", []byte("sky\nsea\nboats\n"))
	w.do("tagger zeroshot words=words.txt; annotate 0:5")
	scores, chances := w.numbers("score"), w.numbers("p")
	w.do("save work.egz")
	for _, path := range []string{"weights", "words.txt", "photos"} {
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
	}
	w = newWorkbench(t).do("open work.egz; annotate 0:5")
	if !slices.Equal(w.numbers("score"), scores) || !slices.Equal(w.numbers("p"), chances) {
		t.Errorf("got %v, want %v", w.numbers("score"), scores)
	}
	w.do("eval; eval split=val folds=2").refuses(`search "something new"`, "weights")
}

func TestZeroShotStandsAmongResults(t *testing.T) {
	w := withCLIP(t).do("fit kcca; learned = eval; tagger zeroshot; zero = eval; results")
	if got := w.cells("tagger"); !slices.Equal(got, []any{"2pknn", "zeroshot"}) {
		t.Errorf("the results are of %v", got)
	}
	if w.do("compare zero learned"); slices.Max(w.numbers("difference")) == slices.Min(w.numbers("difference")) {
		t.Errorf("compare gave %v", w.last.Tables[0].Rows)
	}
}

func TestSearchByText(t *testing.T) {
	w := withCLIP(t)
	want := clipCosines(w, "a dog on a beach")
	slices.Sort(want)
	slices.Reverse(want)
	for _, query := range []string{`"a dog on a beach"`, "A dog on a beach", `"a dog on a beach" in=./photos`} {
		if got := w.do("search n=99 " + query).numbers("score"); !floats.EqualApprox(got, want, 1e-5) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
	between := setting.FormatFloat((want[19] + want[20]) / 2)
	if got := w.do(`search "a dog on a beach" min=` + between).numbers("score"); len(got) != 20 {
		t.Errorf("min=%s gave %v", between, got)
	}
	if w.do(`search "a dog" min=2`); !strings.Contains(w.last.Tables[0].Caption, "the best scores") {
		t.Errorf("an empty answer says %q", w.last.Tables[0].Caption)
	}
	for range 2 { // The second answer comes from the cache.
		if !w.do("search " + strings.Repeat("long ", 80)).noted("cut to the 77 tokens") {
			t.Errorf("long text gave the notes %q", w.notes)
		}
	}
	if w.do("search sky").cells("true")[0] == nil || w.do("search sky text=true").cells("true")[0] != nil {
		t.Error("a known word should go to the tagger, unless text=true")
	}
	w.refuses(`search " "`, "nothing to search for")
	w.refuses("search missing.jpg", "is not an image")
	w.refuses("search sky photos/photos1.jpg", "either photos or words")
}

func TestSearchByPhoto(t *testing.T) {
	w := withCLIP(t)
	writeOrFail(t, "copy.jpg", readOrFail(t, "photos/photos7.jpg"))
	for _, features := range []string{"extract clip model=./weights", "extract hsv lbp"} {
		w.do(features + "; search copy.jpg n=4")
		like, scores := w.cells("image"), w.numbers("score")
		if like[0] != "photos7" || scores[0] < 0.999 || scores[1] >= scores[0] {
			t.Errorf("%s: a copy found %v with %v", features, like, scores)
		}
		for _, own := range []string{"photos/photos7.jpg", "id:photos7"} {
			if got := w.do("search n=3 " + own).cells("image"); !slices.Equal(got, like[1:]) {
				t.Errorf("%s: %s found %v, want %v", features, own, got, like[1:])
			}
		}
	}
}

func TestSearchByMeaningNamesItsWords(t *testing.T) {
	w := withCLIP(t).do("extract hsv")
	if err := seeded.BERTWithTokenizer("bert", 1); err != nil {
		t.Fatal(err)
	}
	// This tokenizer drops accents, so the two words mean exactly the same.
	want := w.do("search boats").cells("image")
	w.do("search bóats meaning=true model=./bert near=0.999")
	if got := w.cells("image"); !slices.Equal(got, want) || w.last.Tables[0].Caption != "For bóats: boats (1.00)." {
		t.Errorf("got %v and %q, want %v", got, w.last.Tables[0].Caption, want)
	}
	w.refuses("search xylophone meaning=true model=./bert near=0.999", "no known word is near enough")
	w.refuses("search xylophone", "meaning=true")
}

func TestAliasesAreReadByLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 60, 1, "ice cream", "ice cream", "íce cream")
	if err := seeded.BERTWithTokenizer("bert", 1); err != nil {
		t.Fatal(err)
	}
	const propose = "aliases aliases.txt model=./bert min=0.999"
	w := newWorkbench(t).do("load photos tags=tags.csv; " + propose)
	if got := string(readOrFail(t, "aliases.txt")); !strings.Contains(got, "ice cream, íce cream\n") {
		t.Errorf("the file holds %q", got)
	}
	before, _ := w.Session.Data()
	after, _ := w.do("load photos tags=tags.csv aliases=aliases.txt").Session.Data()
	if !slices.Contains(before.Words, "íce cream") || slices.Contains(after.Words, "íce cream") {
		t.Errorf("the words were %q, and are %q", before.Words, after.Words)
	}
	writeOrFail(t, "aliases.txt", []byte("sea, ocean\n"))
	w.do("load photos tags=tags.csv").refuses(propose, "replace=true")
}
