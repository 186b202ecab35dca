package endtoend

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"egsh/engine/pipeline"
)

var awkwardTags = []string{"=1+1", "a|b", "50%_off", "<b>&é"}

func TestExportedScriptGivesIdenticalScores(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "it's $here", 40, 1, "two words", "42")
	drawPhotos(t, "more", 2, 2)
	const load = `load "it's "'$here' tags=tags.csv; `
	newWorkbench(t).do(load + "extract rgb; export features features.npz; export scores rival.mat")
	for script, lines := range map[string]int{
		"extract lbp; fit kcca; extract hsv; fit cca; set dims=5; eval":                                  5,
		"split seed=3; more = add more tags=tags.csv; extract lbp radius=[1,2]; set kappa=2 m=1":         6,
		"graph k=3; link 'two words' word:42 0.25; link train:2 sky 0; set c=0.4":                        7,
		"graph k=2; mine = tagger vote k=3":                                                              5,
		"import features.npz":                                                                            3,
		"clip = import features.npz; both = extract clip hsv; fit kcca weights=[2,1] kernel=[chi2,auto]": 5,
		"import rival.mat as=scores":                                                                     2,
		"tagger gcap":                                                                                    2,
	} {
		w := newWorkbench(t).do(load + script + "; export script again.egsh")
		text := string(readOrFail(t, "again.egsh"))
		if got := strings.Count(text, "\n") - 1; got != lines {
			t.Errorf("%s: %d commands, want %d:\n%s", script, got, lines, text)
		}
		chain, _ := w.Session.Current(t.Context(), pipeline.Tagger)
		for _, o := range chain.Objects {
			for name := range o.Step.Settings {
				if !strings.Contains(text, " "+name+"=") {
					t.Errorf("%s: %s is not spelled out", script, name)
				}
			}
		}
		if !slices.Equal(newWorkbench(t).do("run again.egsh").testScores(""), w.testScores("")) {
			t.Errorf("%s: this gives other scores:\n%s", script, text)
		}
	}
}

func TestImportReadsWhatExportWrote(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 40, 1, awkwardTags...)
	w := newWorkbench(t).do("load photos tags=tags.csv; own = extract hsv; space = fit cca; near = tagger vote; " +
		"first = eval")
	want := w.testScores("near")
	for _, extension := range []string{".npy", ".npz", ".mat", ".NPZ"} {
		w.do("export own f" + extension + "; export space p" + extension + "; export scores near s" + extension +
			"; export first r" + extension)
		if !slices.Equal(w.do("import f"+extension+"; fit cca; tagger vote").testScores(""), want) {
			t.Errorf("features from %s give other scores", extension)
		}
		if w.do("import p" + extension); w.numbers("images")[0] != 40 {
			t.Errorf("the projection from %s: %v", extension, w.last.Tables[0].Rows)
		}
		for _, file := range []string{"s", "r"} {
			if !slices.Equal(w.do("import as=scores "+file+extension).testScores(""), want) {
				t.Errorf("the scores in %s differ", file+extension)
			}
		}
	}
	// Exported tags are a tag file, with no trace of the guard against formulas.
	w.do("export tags photos near tags.csv n=50; load photos tags=tags.csv image_column=image tag_column=word")
	if d, _ := w.Session.Data(); slices.ContainsFunc(awkwardTags,
		func(tag string) bool { return !slices.Contains(d.Words, tag) }) {
		t.Errorf("the words read back are %q", d.Words)
	}
}

func TestExportSparesTheData(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 40, 1)
	w := newWorkbench(t).do("load photos tags=tags.csv; extract hsv; export features f.npz; export features f.npz; " +
		"import f.npz")
	w.do("ls").refuses("export ls photos/tags.csv", "photos was read from photos/tags.csv")
	w.refuses("export scores ./f.npz", "was read from ./f.npz")
}

func TestAPlotsRowsAreExported(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do("load demo images=40; extract hsv; fit cca; plot spectrum")
	want := w.numbers("correlation")
	w.do("export plot p.csv")
	rows, err := csv.NewReader(bytes.NewReader(readOrFail(t, "p.csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var got []float64
	for _, row := range rows[1:] {
		x, _ := strconv.ParseFloat(row[slices.Index(rows[0], "correlation")], 64)
		got = append(got, x)
	}
	if len(got) <= 10 || !agree(got, want, 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if exec.Command("kpsewhich", "booktabs.sty").Run() != nil {
		t.Skip("this needs LaTeX with booktabs")
	}
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 40, 1, append([]string{`#\{~^$`, "[x]", "*"}, awkwardTags...)...)
	w := newWorkbench(t).do("load photos tags=tags.csv; extract hsv; a_b = eval; fit cca; c = eval; compare a_b c; " +
		"annotate 0 n=50")
	document := `\documentclass{article}\usepackage{booktabs}\begin{document}`
	for _, table := range []string{"results", "fit", "compare", "annotate"} {
		w.do("export " + table + " " + table + ".tex")
		document += `\input{` + table + `}\par`
	}
	writeOrFail(t, "paper.tex", []byte(document+`\end{document}`))
	if out, err := exec.Command("pdflatex", "-draftmode", "-halt-on-error", "paper.tex").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestExportedTagsListEveryPhoto(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "new", 3, 2)
	w := newWorkbench(t).do("load demo images=40; extract hsv; annotate new n=2")
	want := w.numbers("score")
	for options, want := range map[string][]float64{"n=2": want, "min=1": nil} {
		var images int
		var scores []float64
		w.do("export tags new t.jsonl " + options)
		for line := range strings.Lines(string(readOrFail(t, "t.jsonl"))) {
			var photo struct {
				Tags      []string
				Scores, P []float64
			}
			if err := json.Unmarshal([]byte(line), &photo); err != nil || len(photo.Tags) != len(photo.Scores) ||
				len(photo.Tags) != len(photo.P) {
				t.Errorf("%s: %v", line, err)
			}
			images, scores = images+1, append(scores, photo.Scores...)
		}
		if images != 3 || !slices.Equal(scores, want) {
			t.Errorf("%s: %d photos with scores %v, want 3 with %v", options, images, scores, want)
		}
	}
}

func TestRefusedExportsWriteNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t)
	w.refuses("export script s.egsh", "no dataset")
	w.do("load demo images=30; extract hsv; fit none")
	for script, message := range map[string]string{
		"export results t.tex": "no results yet", "export sweep t.csv": "run it first",
		"export reslts t.csv":   "did you mean results",
		"export features f.csv": ".npz", "export scores s.csv": ".npz", "export results t.ods": ".tex",
		"export results t.npz":      ".tex",
		"export features g.graphml": ".graphml", "export projection p.npz": "no coordinates",
		"export tags t.csv":        "what to tag",
		"export tags absent t.csv": "absent", "export features f.npz n=3": "only export tags",
		"export features x f.npz":      `"x"`,
		"export features absent/f.npz": "no folder absent", "export scores nobody s.npz": "nobody",
	} {
		w.refuses(script, message)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestGoTravelsInScriptsAndSessions(t *testing.T) {
	t.Chdir(t.TempDir())
	writeOrFail(t, "corner.go", []byte(`package endtoend

import "egsh"

func main() {
	egsh.Feature("corner", "one pixel", func(p egsh.Photo, _ egsh.Settings) []float64 {
		return []float64{p.R.At(0, 0), p.G.At(0, 0), p.B.At(0, 0)}
	})
	egsh.Run("load demo images=20")
} // The end.`))
	w := newWorkbench(t).do("run corner.go; load demo images=30; extract corner hsv; export script again.egsh; " +
		"save a.egz")
	want := w.testScores("")
	newWorkbench(t).do("open a.egz; save b.egz; extract hsv; export script declined.egsh")
	for _, script := range []string{"run again.egsh", "open a.egz go=run", "open b.egz go=run"} {
		if !slices.Equal(newWorkbench(t).do(script).testScores(""), want) {
			t.Errorf("%s gives other scores", script)
		}
	}
	newWorkbench(t).do("run declined.egsh").refuses("extract corner", "no feature named")
	w.do(`go egsh.PutFeatures("made", mat.NewDense(30, 1, nil))`).refuses("export script s.egsh", "made by Go")
}
