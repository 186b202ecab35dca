package endtoend

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"egsh/engine/encoder/seeded"
)

// fixtures are the commands with which a transcript makes files that are not text.
func fixtures(t *testing.T) map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		// seed-clip FOLDER writes a tiny CLIP with random weights.
		"seed-clip": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(seeded.CLIPWithTokenizer(ts.MkAbs(args[0]), 1))
		},
		// draw-photos FOLDER COUNT writes photos with no tags.
		"draw-photos": func(ts *testscript.TestScript, _ bool, args []string) {
			count, err := strconv.Atoi(args[1])
			ts.Check(err)
			drawPhotos(t, ts.MkAbs(args[0]), count, 1)
			ts.Check(os.Remove(filepath.Join(ts.MkAbs(args[0]), "tags.csv")))
		},
	}
}
