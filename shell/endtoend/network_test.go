package endtoend

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"egsh/engine/encoder/seeded"
)

// seededDINO writes a tiny network, and leaves no other within reach.
func seededDINO(t *testing.T, seed uint64) (folder string) {
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	folder = t.TempDir()
	if err := seeded.DINO(folder, seed); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestASessionNamesItsWeightsAndOpensWithoutThem(t *testing.T) {
	model, photos, strangers := seededDINO(t, 1), t.TempDir(), t.TempDir()
	drawPhotos(t, photos, 30, 1)
	drawPhotos(t, strangers, 2, 2)
	file := filepath.Join(t.TempDir(), "s.egz")
	w := newWorkbench(
		t,
	).do(
		fmt.Sprintf("load %q tags=tags.csv; extract dino hsv model=%q patches=12; fit kcca", photos, model),
	)
	want, annotate := w.testScores(""), fmt.Sprintf("annotate %q", strangers)
	tags := fmt.Sprint(w.do(annotate).last.Tables[0].Rows)
	w.do(fmt.Sprintf("save %q", file))

	hash := fmt.Sprintf("%x", sha256.Sum256(readOrFail(t, filepath.Join(model, "model.safetensors"))))
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if index, _ := fs.ReadFile(archive, "session.json"); !strings.Contains(string(index), hash) {
		t.Error("the session does not name its weights")
	}

	moved := filepath.Join(t.TempDir(), "moved")
	if os.Rename(model, moved) != nil || os.RemoveAll(photos) != nil {
		t.Fatal("the files cannot be taken away")
	}
	opened := newWorkbench(t).do(fmt.Sprintf("open %q", file))
	if !slices.Equal(opened.testScores(""), want) {
		t.Error("the scores differ")
	}
	opened.refuses(annotate, "no longer in")
	if got := fmt.Sprint(opened.do(fmt.Sprintf("set model=%q; %s", moved, annotate)).last.Tables[0].Rows); got != tags {
		t.Errorf("new photos got %s, and before %s", got, tags)
	}
	opened.do("fit cca; eval")
}

func TestChangingTheModelChangesTheFeatures(t *testing.T) {
	first, second := seededDINO(t, 1), seededDINO(t, 2)
	w := newWorkbench(t).do(fmt.Sprintf("load demo images=60; extract dino model=%q patches=9; fit none", first))
	before := w.testScores("")
	after := w.do(fmt.Sprintf("set model=%q", second)).testScores("")
	if err := seeded.DINO(first, 2); err != nil {
		t.Fatal(err)
	}
	rewritten := w.do(fmt.Sprintf("extract dino model=%q patches=9", first)).testScores("")
	if slices.Equal(before, after) || !slices.Equal(after, rewritten) {
		t.Error("the scores do not follow the weights")
	}
	w.refuses("set model=./nowhere", "neither a folder nor")
	w.refuses("extract dino", "HF_HUB_OFFLINE")
	w.refuses("fetch clip", "HF_HUB_OFFLINE")
	w.refuses(fmt.Sprintf("fetch clip model=%q", first), "is DINOv2 and not CLIP")
}

func TestExplainShowsWhere(t *testing.T) {
	w := newWorkbench(t).do(fmt.Sprintf("load demo images=60; extract dino model=%q patches=12", seededDINO(t, 1)))
	for _, tagger := range []string{"vote", "ridge"} {
		r := w.do("tagger " + tagger + "; explain 1").last
		if len(r.Galleries) == 0 || r.Galleries[0].Strips[0].Tiles[1].Light == nil {
			t.Errorf("%s: no photo is shaded, and the notes are %q", tagger, w.notes)
		}
	}
}

func TestDefaultFeaturesOfPhotosTellOfDINOOnce(t *testing.T) {
	photos := t.TempDir()
	drawPhotos(t, photos, 30, 1)
	w := newWorkbench(t)
	if !w.do(fmt.Sprintf("load %q tags=tags.csv; fit cca", photos)).noted("extract dino") ||
		w.do("eval").noted("extract dino") {
		t.Errorf("the notes are %q", w.notes)
	}
	if w.do("load demo images=60; fit cca").noted("extract dino") {
		t.Error("drawn scenes were taken for photos")
	}
}

func TestSlurmExtractsWithANetwork(t *testing.T) {
	s, model := onSlurm(t), t.TempDir()
	if err := seeded.DINO(model, 1); err != nil {
		t.Fatal(err)
	}
	script := fmt.Sprintf("load demo images=60; extract dino hsv model=%q patches=12 VIA; fit none; annotate 1", model)
	if notes := s.matchesLocal(script, "tasks=3"); strings.Contains(notes, "extracted here") {
		t.Errorf("the tasks left work undone: %s", notes)
	}
}
