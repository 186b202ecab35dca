package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestLinearMatchesScikitLearn(t *testing.T) {
	python := os.Getenv("EGSH_PYTHON")
	if python == "" {
		t.Skip("needs EGSH_PYTHON to name a Python with NumPy and scikit-learn")
	}
	egsh, err := exec.LookPath("egsh")
	if err != nil {
		t.Fatal(err)
	}
	script := filepath.Join(root, "scripts", "bench", "probe.py")
	if out, err := exec.CommandContext(t.Context(), python, script, egsh, "300", "40", "6").
		CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
