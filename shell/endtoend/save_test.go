package endtoend

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"egsh/commands/session"
	"egsh/engine/dataset/photo"
	"egsh/engine/feature"
	"egsh/engine/method"
	"egsh/engine/method/setting"
)

// everyKind makes an object of every kind from the folders photos and more.
const everyKind = `
load photos tags=photos/tags.csv; split test_share=0.3; add more tags=more/tags.csv
extract hue hsv size=64; low = fit kcca rank=8; prop = tagger tagprop; base = eval time=false
export features given.npz; export scores rival.npz
extract lbp size=64 radius=1; lin = fit cca dims=6; graph k=3; link train:1 sky 0.4
		walk = tagger rwr c=0.5; eval split=val folds=2
`

// rewriteIndex returns a saved session with its session.json changed.
func rewriteIndex(t *testing.T, saved []byte, change func(index map[string]any)) []byte {
	t.Helper()
	from, err := zip.NewReader(bytes.NewReader(saved), int64(len(saved)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	to := zip.NewWriter(&out)
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	var index map[string]any
	text, err := from.Open("session.json")
	must(err)
	decoder := json.NewDecoder(text)
	decoder.UseNumber()
	must(decoder.Decode(&index))
	change(index)
	member, err := to.Create("session.json")
	must(err)
	must(json.NewEncoder(member).Encode(index))
	for _, array := range from.File[1:] {
		must(to.Copy(array))
	}
	must(to.Close())
	return out.Bytes()
}

// savedField follows keys and positions into JSON.
func savedField(value any, path ...any) map[string]any {
	for _, step := range path {
		if i, isPosition := step.(int); isPosition {
			value = value.([]any)[i]
		} else {
			value = value.(map[string]any)[step.(string)]
		}
	}
	return value.(map[string]any)
}

func removeOrFail(t *testing.T, paths ...string) {
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSavedSessionNeedsNoPhotosAndNoCache(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 40, 1)
	drawPhotos(t, "more", 3, 2, "unicorn")
	drawPhotos(t, "new", 2, 3)
	first := newWorkbench(t).do(everyKind + `
		plain = fit none; near = tagger jec; regions = tagger gcap; eval; rival = import rival.npz as=scores
		use photos; given = import given.npz; onGiven = fit cca; votes = tagger vote; use walk
		tried = sweep c=0.3,0.6 split=test; shape = info lin; save a.egz`)
	saved := first.Session.Clone()
	taggers, annotators := []string{"", "prop", "near", "regions", "rival", "votes"},
		[]string{"", "prop", "near", "regions"}
	scores, tags := map[string][]float32{}, map[string][]float64{}
	for _, name := range taggers {
		scores[name] = first.testScores(name)
	}
	for _, name := range annotators {
		tags[name] = slices.Concat(first.do("annotate new train:2 "+name).numbers("score"), first.numbers("p"))
	}
	removeOrFail(t, "photos", "more", "given.npz", "rival.npz")

	newWorkbench(t).do("open a.egz; save again.egz")
	writeOrFail(t, "rekeyed.egz", rewriteIndex(t, readOrFail(t, "a.egz"), func(index map[string]any) {
		delete(index, "cache")
	}))
	for _, file := range []string{"a.egz", "again.egz", "rekeyed.egz"} {
		w := newWorkbench(t).do("open " + file)
		for _, name := range []string{"tried", "shape"} {
			if got, want := w.Session.Table(name).Table, saved.Table(name).Table; !reflect.DeepEqual(got, want) {
				t.Errorf("%s: table %s is %v, want %v", file, name, got, want)
			}
		}
		for i, want := range saved.Results {
			got := w.Session.Results[i]
			if !reflect.DeepEqual(session.ResultsTable([]session.Result{got}),
				session.ResultsTable([]session.Result{want})) ||
				!slices.Equal(got.Tallies[0].Scores.Data, want.Tallies[0].Scores.Data) ||
				!slices.Equal(got.Tallies[0].Hits, want.Tallies[0].Hits) {
				t.Errorf("%s: result %s differs", file, want.Name)
			}
		}
		if w.Session.Fingerprint() != saved.Fingerprint() || w.Session.Chosen != saved.Chosen {
			t.Errorf("%s: the objects differ", file)
		}
		for _, name := range taggers {
			if !slices.Equal(w.testScores(name), scores[name]) {
				t.Errorf("%s: the test scores of %q differ", file, name)
			}
		}
		for _, name := range annotators {
			if got := slices.Concat(w.do("annotate new train:2 "+name).numbers("score"),
				w.numbers("p")); !slices.Equal(got, tags[name]) {
				t.Errorf("%s: %q gives new photos %v, want %v", file, name, got, tags[name])
			}
		}
	}
}

func TestOpenedPipelineIsNotFittedAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "new", 1, 3)
	w := newWorkbench(t).do("load demo images=40; extract hsv; fit kcca")
	if !slices.Contains(w.tasks, "kernel") {
		t.Fatalf("a fit's tasks are %v", w.tasks)
	}
	w.do("annotate new; eval; save a.egz")
	if w = newWorkbench(t).do("open a.egz; annotate new train:3; eval"); slices.Contains(w.tasks, "kernel") {
		t.Errorf("the tasks after open are %v", w.tasks)
	}
}

func TestSaveComputesOnlyTheCurrentPipeline(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do("load demo images=40; old = extract lbp; idle = fit kcca; extract hsv; fit cca; " +
		"annotate 1; set old.radius=3 idle.kappa=2")
	if w.do("save a.egz"); slices.Contains(w.tasks, "kernel") || !w.noted("lbp has not been extracted") {
		t.Errorf("tasks %v, notes %v", w.tasks, w.notes)
	}
	if w = newWorkbench(t).do("load demo images=40; save b.egz computed=false"); !slices.Equal(w.tasks,
		[]string{"saving"}) {
		t.Errorf("tasks %v", w.tasks)
	}
	if !slices.Equal(newWorkbench(t).do("open b.egz").testScores(""), w.testScores("")) {
		t.Error("the recipes give other scores")
	}
}

func TestOpenKeepsUnsavedWork(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do("save empty.egz; load demo images=30; extract hsv; save a.egz; annotate 1; open a.egz")
	for _, work := range []string{"eval", "set m=1", "sweep m=1,2 split=test", "kept = annotate 1", "rm features1"} {
		w.do(work).refuses("open a.egz", "discard=true")
		w.do("open a.egz discard=true")
	}
	if w.do("open empty.egz"); len(w.Session.Objects) > 0 {
		t.Error("objects outlived open")
	}
}

func TestBadFilesChangeNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorkbench(t).do("load demo images=30; extract hsv; eval; export features f.npz; save a.egz")
	good := readOrFail(t, "a.egz")
	refused := func(data []byte, message string) {
		t.Helper()
		writeOrFail(t, "bad.egz", data)
		w.refuses("open bad.egz", message)
	}
	for length := 50; length < len(good); length += len(good) / 20 {
		refused(good[:length], "damaged or cut short")
	}
	archive, _ := zip.NewReader(bytes.NewReader(good), int64(len(good)))
	for _, member := range archive.File {
		start, _ := member.DataOffset()
		flipped := slices.Clone(good)
		flipped[start+int64(member.CompressedSize64/2)] ^= 0x10
		refused(flipped, "damaged")
	}
	for message, change := range map[string]func(index map[string]any){
		"install a newer egsh": func(index map[string]any) {
			index["version"], index["objects"] = 99, "of another shape"
		},
		"lacks its input": func(index map[string]any) { savedField(index, "objects", 1)["input"] = 2 },
		"splits of demo": func(index map[string]any) {
			savedField(index, "objects", 0, "data")["test"] = []int{30}
		},
		"truth of r1": func(index map[string]any) {
			savedField(index, "results", 0, "parts", 0)["ids"] = nil
		},
		`lacks "gone.npy"`: func(index map[string]any) {
			savedField(index, "results", 0, "parts", 0)["scores"] = "gone.npy"
		},
		"lacks its current data": func(index map[string]any) { savedField(index, "chosen")["dataset"] = 2 },
	} {
		refused(rewriteIndex(t, good, change), message)
	}
	for name, message := range map[string]string{"session.json": "past the limit", "arrays/99.npy": "of memory"} {
		var huge bytes.Buffer
		to := zip.NewWriter(&huge)
		member, _ := to.CreateRaw(&zip.FileHeader{
			Name: name, Method: zip.Deflate, UncompressedSize64: 1 << 50, CompressedSize64: 1,
		})
		_, _ = io.WriteString(member, "x")
		_ = to.Copy(archive.File[0])
		_ = to.Close()
		refused(huge.Bytes(), message)
	}
	refused(nil, "not a saved session")
	w.refuses("open f.npz", "not a saved session")
	w.refuses("open .", "not a saved session")
	w.refuses("open absent.egz", "cannot open absent.egz: no such file")
	w.refuses("save f.npz", "is not a saved session")
	w.refuses("save absent/a.egz", "no folder absent")
}

func TestFileFromAReleaseWithOtherMethods(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 30, 1)
	first := newWorkbench(t).do("load photos tags=photos/tags.csv; extract hsv; fit cca; tagger vote k=2; save a.egz")
	want := first.testScores("")
	writeOrFail(t, "old.egz", rewriteIndex(t, readOrFail(t, "a.egz"), func(index map[string]any) {
		// In that release these features and this tagger were the defaults, and the settings were others.
		savedField(index, "chosen")["features"], savedField(index, "chosen")["tagger"] = 0, 0
		delete(savedField(index, "objects", 2, "settings"), "unit")
		savedField(index, "objects", 2, "settings")["retired"] = "1"
		savedField(index, "features", 0, "versions")["hsv"] = "older"
		delete(index, "cache")
	}))
	w := newWorkbench(t).do("open old.egz")
	if !w.noted("retired=1") || !w.noted("hsv has changed since the file was saved, so it will be extracted again") {
		t.Errorf("notes: %v", w.notes)
	}
	if !slices.Equal(w.testScores(""), want) || !slices.Contains(w.tasks, "extracting features") {
		t.Errorf("beside its photos, the scores differ or nothing was extracted: %v", w.tasks)
	}
	removeOrFail(t, "photos")
	if w = newWorkbench(t).do("open old.egz"); !w.noted("may be tagged less well") ||
		!slices.Equal(w.testScores(""), want) {
		t.Errorf("without its photos, the scores differ or there is no warning: %v", w.notes)
	}
	if w.do("save again.egz"); !newWorkbench(t).do("open again.egz").noted("may be tagged less well") {
		t.Error("saving again passed the old features off as new")
	}
}

func TestGoThatWasNotRunIsNotLost(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 30, 1)
	corner := feature.Method{Info: method.Info{Name: "corner"},
		Extract: func(p *photo.Photo, _ setting.Values) []float32 {
			return []float32{float32(p.Planes[0][0]), float32(p.Planes[1][0]), float32(p.Planes[2][0])}
		}}
	w := newWorkbench(t)
	w.Session.Methods.Features.Add(corner)
	w.Session.Code = []session.Snippet{{Line: 1, Text: `panic("nobody agreed to this")`}}
	w.do("load photos tags=photos/tags.csv; extract hsv; plain = fit cca; extract corner hsv; fit kcca; save a.egz")
	want := w.testScores("plain")
	removeOrFail(t, "photos")
	if w = newWorkbench(t).do("open a.egz"); !w.noted("go=run") || !slices.Equal(w.testScores("plain"), want) {
		t.Errorf("what needs no Go does not work, or there is no note: %v", w.notes)
	}
	w.refuses("eval", "corner")
	w.do("save b.egz")
	rewriteIndex(t, readOrFail(t, "b.egz"), func(index map[string]any) {
		text, _ := json.Marshal(index)
		for _, kept := range []string{"nobody agreed", `"values/corner"`, `"correlations"`} {
			if !strings.Contains(string(text), kept) {
				t.Errorf("%s was lost", kept)
			}
		}
	})
}
