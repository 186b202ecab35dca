package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTutorial types the tutorial's commands, in order, and looks for every file that they name.
func TestTutorial(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(root, "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```egsh\r?\n(.*?)```").FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	dir := t.TempDir()
	command := exec.CommandContext(t.Context(), "egsh", "--no-cache")
	command.Dir, command.Stdin = dir, strings.NewReader(script.String())
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	for _, name := range regexp.MustCompile(`\w+\.(pdf|tex|egz|html)\b`).FindAllString(script.String(), -1) {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s was not written: %v", name, err)
		}
	}
	page, _ := os.ReadFile(filepath.Join(dir, "tutorial.html"))
	for _, part := range []string{">load demo<", "data:image/png", "data:image/jpeg", "Best and worst"} {
		if !strings.Contains(string(page), part) {
			t.Errorf("the report lacks %q", part)
		}
	}
}
