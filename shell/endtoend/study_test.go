package endtoend

import (
	"slices"
	"strings"
	"testing"
)

func TestTuneLeavesOtherTaggersAlone(t *testing.T) {
	for _, tuning := range []string{
		"fit kcca; base = tagger vote; eval base; tuned = tagger 2pknn; tune kappa=30 m=1",
		"fit cca; base = tagger rwr; eval base; tuned = tagger rwr c=0.3; tune dims=2",
		"fit cca; base = tagger rwr; eval base; tuned = tagger rwr c=0.3; tune projection=kcca",
	} {
		w := newWorkbench(t).do("load demo images=120; extract rgb; " + tuning + " folds=1")
		was, winner := w.Session.Results[0].Metrics, w.numbers("F1")[0]
		if w.do("eval base"); !slices.Equal(w.Session.Results[1].Metrics, was) {
			t.Errorf("%s moved the baseline", tuning)
		}
		if got := w.do("eval tuned split=val folds=1").numbers("F1")[0]; got != winner {
			t.Errorf("%s found %v, and left a tagger that scores %v", tuning, winner, got)
		}
	}
	// With nothing else built on it, the projection itself is tuned.
	w := newWorkbench(t).do("load demo images=120; extract rgb; lin = fit cca; tagger vote; tune dims=2 folds=1")
	if got := w.Session.Object("lin").Step.Settings["dims"]; got != "2" {
		t.Errorf("dims is %s", got)
	}
}

func TestASweepSaysWhenItsSeedsVariedNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do("load demo images=80; extract rgb; fit none; tagger vote; sweep seed=1,2 split=test")
	if caption := w.last.Tables[0].Caption; caption != "" {
		t.Errorf("each seed draws other scenes, and yet: %s", caption)
	}
	writeOrFail(t, "tiny-train.arff", []byte(tinyARFF))
	writeOrFail(t, "tiny-test.arff", []byte(strings.ReplaceAll(tinyARFF, ".5,", ".7,")))
	w.do("load tiny-train.arff; fit none; tagger vote k=2; sweep seed=1:3 split=test")
	if caption := w.last.Tables[0].Caption; !strings.Contains(caption, "Nothing varied") {
		t.Errorf("the caption is %q", caption)
	}
}

const tinyARFF = `@relation 'tiny: -C -2'
@attribute x numeric
@attribute y numeric
@attribute up {0,1}
@attribute down {0,1}
@data
1.5,9,1,0
2.5,7,1,0
3.5,8,1,0
7.5,2,0,1
8.5,1,0,1
9.5,3,0,1
`

func TestExportedScriptsGiveTheSameNumbers(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 40, 1)
	drawPhotos(t, "more", 12, 2)
	const load, add = "load photos tags=tags.csv; ", "add more tags=tags.csv; "
	newWorkbench(t).do(load + "extract lbp; export features f.npz; " + add + "export features all.npz")
	for _, script := range []string{
		"import f.npz standardise=true; split test_share=0.4 seed=3; fit kcca",
		"split test_share=0.4 seed=3; import f.npz standardise=true; fit kcca",
		"import f.npz; fit cca; split seed=2; split seed=5",
		"extract rgb; fit kcca; " + add,
		"extract rgb; fit kcca; " + add + "fit kcca",
		"extract rgb; " + add + "fit cca; split test_share=0.3 seed=2",
		"extract rgb; split test_share=0.3 seed=2; fit cca; " + add,
		add + "import all.npz; split seed=4; fit cca",
	} {
		w := newWorkbench(t).do(load + script + "\neval; export script again.egsh")
		again := newWorkbench(t).do("run again.egsh; eval")
		if was, is := w.Session.Results[0].Metrics, again.Session.Results[0].Metrics; !slices.Equal(was, is) {
			t.Errorf("%s gave %v, and then %v from\n%s", script, was, is, readOrFail(t, "again.egsh"))
		}
	}
}

func TestASweepSavedByTheFirstReleaseIsPlotted(t *testing.T) {
	w := newWorkbench(t).do("open '" + root + "/testdata/sessions/v1.egz' go=skip; plot sweep")
	if len(w.last.Figures) != 1 || !strings.HasPrefix(w.last.Figures[0].Title(), "F1 against ") {
		t.Errorf("got %v", w.last.Figures)
	}
}
