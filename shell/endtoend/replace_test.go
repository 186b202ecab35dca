package endtoend

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyOwnOutputIsReplacedInSilence(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	drawPhotos(t, "photos", 30, 1)
	newWorkbench(t).do("load photos tags=tags.csv; extract rgb; fit cca; eval; save s.egz")
	w := newWorkbench(t).do("open s.egz")
	for command, file := range map[string]string{
		"export tags photos": "hand.csv", "export results": "t.tex", "export script": "study.egsh",
		"export features": "f.npz", "plot spectrum": "0.png", "report": "r.html", "save": "notes.egz",
	} {
		command += " " + file
		writeOrFail(t, file, []byte("the user's"))
		if w.refuses(command, "replace=true"); string(readOrFail(t, file)) != "the user's" {
			t.Errorf("%s replaced the user's file", command)
		}
		w.do(command + " replace=true; set dims=3; eval; " + command + "; set dims=4; " + command)
	}
	w.refuses("export tags photos photos/tags.csv", "replace=true")

	edited := append(readOrFail(t, "t.tex"), "% checked\n"...)
	writeOrFail(t, "t.tex", edited)
	if w.refuses("export results t.tex", "edited"); !bytes.Equal(readOrFail(t, "t.tex"), edited) {
		t.Error("an edit was lost")
	}
	writeOrFail(t, "final.egsh", readOrFail(t, "study.egsh"))
	w.do("set dims=2").refuses("export script final.egsh", "replace=true")

	// On another machine the same bytes can be written again, since nothing is lost.
	w.do("export script study.egsh")
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	w.do("export script study.egsh")
}

func TestAKilledSaveIsClearedAway(t *testing.T) {
	t.Chdir(t.TempDir())
	writeOrFail(t, ".old.egz.egsh-ABCDEFGH", []byte("half"))
	writeOrFail(t, ".old.egz.ORIGINAL", []byte("the user's"))
	newWorkbench(t).do("load demo images=20; save new.egz computed=false")
	if hidden, _ := filepath.Glob(".old*"); len(hidden) != 1 {
		t.Errorf("hidden files: %v", hidden)
	}
	if _, err := os.Stat(".old.egz.ORIGINAL"); err != nil {
		t.Error(err)
	}
}
