package endtoend

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// untaggedArchive draws photos, and names them as a camera would.
func untaggedArchive(t *testing.T, folder string, count int) {
	drawPhotos(t, folder, count, 1)
	err := os.Remove(filepath.Join(folder, "tags.csv"))
	for i := range count {
		drawn := filepath.Join(folder, fmt.Sprintf("%s%d.jpg", filepath.Base(folder), i))
		err = errors.Join(err, os.Rename(drawn, filepath.Join(folder, fmt.Sprintf("IMG_%04d.jpg", i))))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// TestTutorial types the tutorial's commands, in order, and looks for every file that they name.
func TestTutorial(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(root, "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```egsh\r?\n(.*?)```").FindAllSubmatch(text, -1) {
		script.Write(bytes.ReplaceAll(block[1], []byte("\r"), nil))
	}
	dir := t.TempDir()
	photos := filepath.Join(dir, "photos")
	untaggedArchive(t, photos, 50)
	offline := strings.NewReplacer("extract dino\n", "extract lbp hsv\n", "review\n", "review browser=false\n")
	command := exec.CommandContext(t.Context(), "egsh", "--no-cache")
	command.Dir, command.Stdin = dir, strings.NewReader(offline.Replace(script.String()))
	command.Env = append(os.Environ(), "XDG_DATA_HOME="+t.TempDir())
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	for _, name := range regexp.MustCompile(`\w+\.(pdf|tex|egz|html|csv)\b`).FindAllString(script.String(), -1) {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s was not written: %v", name, err)
		}
	}
	sidecar, err := os.ReadFile(filepath.Join(photos, "IMG_0007.jpg.xmp"))
	if !strings.Contains(string(sidecar), ">mountain<") {
		t.Errorf("the sidecar lacks its tag (%v):\n%s", err, sidecar)
	}
	page, _ := os.ReadFile(filepath.Join(dir, "tutorial.html"))
	for _, part := range []string{">load demo<", "data:image/png", "data:image/jpeg", "Best and worst"} {
		if !strings.Contains(string(page), part) {
			t.Errorf("the report lacks %q", part)
		}
	}
}
