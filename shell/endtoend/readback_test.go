package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestPythonReadsOurFiles(t *testing.T) {
	python := os.Getenv("EGSH_PYTHON")
	if python == "" {
		t.Skip("needs EGSH_PYTHON to name a Python with NumPy, SciPy and scikit-learn")
	}
	script := filepath.Join(root, "testdata", "readback.py")
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 100, 1, awkwardTags...)
	// A vote's scores are full of ties, on which definitions of average precision differ.
	newWorkbench(t).do(`
		load photos tags=tags.csv; extract hsv lbp; fit kcca
		eval ties=first; eval split=val folds=3 ties=first; tagger vote k=4; eval n=3 ties=first
		for format in npy npz mat {
			export features features.$format; export projection projection.$format; export scores scores.$format
		}
		neighbours 0; export neighbours neighbours.json
		graph; link 'word:=1+1' '<b>&é' 0.25; eval ties=first
		summary = info graph; export summary graph.json; export graph graph.graphml
		for r in r1 r2 r3 r4 { export $r $r.npz }
		export results results.json; export results results.csv; save work.egz`)
	if out, err := exec.Command(python, script).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
