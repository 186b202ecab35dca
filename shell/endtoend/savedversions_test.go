package endtoend

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"egsh/commands/session/archive"
)

// savedAnswers asks an opened session each question, and returns a column of each answer.
func savedAnswers(w *workbench, photo string) map[string][]float64 {
	answers := map[string][]float64{
		"results": w.do("results").numbers("mAP"), "tried": w.do("info tried").numbers("iAP"),
	}
	// The order of tags can follow p, which a later release may learn better, so the highest scores are compared.
	highest := func(image, name string) []float64 {
		scores := w.do("annotate n=99 " + image + " " + name).numbers("score")
		slices.Sort(scores)
		slices.Reverse(scores)
		return scores[:min(8, len(scores))]
	}
	for _, name := range []string{"", "prop", "walk"} {
		answers["new photo "+name], answers["left out "+name] = highest("'"+photo+"'", name), highest("train:3", name)
	}
	for _, name := range []string{"", "prop", "walk", "rival", "votes"} {
		answers["test image "+name] = highest("2", name)
	}
	return answers
}

// TestEverySavedVersionOpens holds the promise that a release opens whatever an earlier one saved.
// Until a version has been released, this writes its file again:
//
//	EGSH_REWRITE=1 go test ./shell/endtoend -run TestEverySavedVersionOpens
func TestEverySavedVersionOpens(t *testing.T) {
	folder := filepath.Join(root, "testdata", "sessions")
	photo := filepath.Join(folder, "new.jpg")
	t.Chdir(t.TempDir())
	if os.Getenv("EGSH_REWRITE") != "" {
		writeSavedVersion(t, fmt.Sprintf("%s/v%d", folder, archive.Version), photo)
	}
	for v := 1; v <= archive.Version; v++ {
		stem := fmt.Sprintf("%s/v%d", folder, v)
		var want map[string][]float64
		if err := json.Unmarshal(readOrFail(t, stem+".json"), &want); err != nil {
			t.Fatal(err)
		}
		saved := readOrFail(t, stem+".egz")
		for name, data := range map[string][]byte{
			"as saved": saved, "with every cache key changed": rewriteIndex(t, saved, func(index map[string]any) {
				delete(index, "cache")
			}),
		} {
			writeOrFail(t, "old.egz", data)
			w := newWorkbench(t).do("open old.egz")
			if w.notes != nil {
				t.Errorf("version %d %s: %q", v, name, w.notes)
			}
			for question, got := range savedAnswers(w, photo) {
				if !agree(got, want[question], 0.01) {
					t.Errorf("version %d %s: %s gives %v, want %v", v, name, question, got, want[question])
				}
			}
		}
	}
}

func writeSavedVersion(t *testing.T, stem, photo string) {
	drawPhotos(t, "photos", 15, 1)
	drawPhotos(t, "more", 2, 2, "unicorn")
	if _, err := os.Stat(photo); err != nil { // Earlier versions' answers are about the same photo.
		drawPhotos(t, "new", 1, 3)
		writeOrFail(t, photo, readOrFail(t, "new/new0.jpg"))
	}
	w := newWorkbench(t).do(everyKind + `
		tried = sweep c=0.3,0.6 split=test; rival = import rival.npz as=scores
		use photos; given = import given.npz; fit cca; votes = tagger vote; annotate 1
		load photos tags=photos/tags.csv; tag train:2 clouds not:sky maybe:sea; eval min=auto time=false`)
	for _, o := range w.Session.Objects {
		if d := o.Data; d != nil {
			for row, image := range d.Images {
				d.Images[row].Path = "/absent/" + filepath.Base(image.Path)
			}
		}
	}
	answers, err := json.Marshal(savedAnswers(w.do("save '"+stem+".egz'"), photo))
	if err != nil {
		t.Fatal(err)
	}
	writeOrFail(t, stem+".json", append(answers, '\n'))
}

func TestNamesThatAreNotUTF8SurviveSaving(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "a", 8, 1)
	drawPhotos(t, "b", 8, 2)
	for from, to := range map[string]string{"a/a0.jpg": "a/caf\xe9.jpg", "a/a1.jpg": "a/caf\xe8.jpg"} {
		if err := os.Rename(from, to); err != nil {
			t.Skip("this file system takes only UTF-8 names")
		}
	}
	w := newWorkbench(t).do("load . tags=folders test_share=0.8; extract rgb; fit none; eval; save s.egz")
	before := w.Session.Clone()
	w = newWorkbench(t).do("open s.egz")
	if !slices.Equal(w.Session.Objects[0].Data.Images, before.Objects[0].Data.Images) ||
		!slices.Equal(w.Session.Results[0].Tallies[0].IDs, before.Results[0].Tallies[0].IDs) {
		t.Errorf("the images came back as %+v", w.Session.Objects[0].Data.Images)
	}
}
