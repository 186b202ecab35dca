package endtoend

import (
	"encoding/csv"
	"fmt"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"egsh/commands/result"
	"egsh/engine/dataset/photo"
	"egsh/engine/loader/demo"
	"egsh/engine/work/cache"
	"egsh/shell"
	"egsh/shell/cli"
)

// A workbench is a shell in the test's own process, with a cache of its own and none on disk.
type workbench struct {
	*shell.Shell
	t            *testing.T
	last         *result.Output
	notes, tasks []string
}

func newWorkbench(t *testing.T) *workbench {
	w := &workbench{t: t}
	w.Shell = shell.New(w, cache.NewStore("", 1<<30, 0), cli.Version)
	return w
}

func (w *workbench) Show(e shell.Entry) error { w.last = e.Result; return nil }

func (w *workbench) Note(text string) { w.notes = append(w.notes, text) }

func (w *workbench) Progress(task string, done, _ int) {
	if done == 0 {
		w.tasks = append(w.tasks, task)
	}
}

func (w *workbench) do(script string) *workbench {
	w.t.Helper()
	w.notes, w.tasks = nil, nil
	if err := w.RunText(w.t.Context(), script, ""); err != nil {
		w.t.Fatalf("%s: %v", script, err)
	}
	return w
}

// refuses checks that a command fails with a message, and leaves the session as it was.
func (w *workbench) refuses(script, message string) {
	w.t.Helper()
	before := w.Session.Fingerprint()
	if err := w.RunText(w.t.Context(), script, ""); err == nil || !strings.Contains(err.Error(), message) {
		w.t.Errorf("%s: got %v, want an error with %q", script, err, message)
	}
	if w.Session.Fingerprint() != before {
		w.t.Errorf("%s changed the session", script)
	}
}

func (w *workbench) noted(text string) bool {
	return slices.ContainsFunc(w.notes, func(note string) bool { return strings.Contains(note, text) })
}

// numbers returns a column of the last table.
func (w *workbench) numbers(column string) (values []float64) {
	t := w.last.Tables[0]
	for _, row := range t.Rows {
		x, _ := result.Number(row[t.Index(column)])
		values = append(values, x)
	}
	return values
}

// testScores evaluates the pipeline through an object, and returns every score.
func (w *workbench) testScores(object string) []float32 {
	w.t.Helper()
	w.do("eval time=false " + object)
	return w.Session.Results[len(w.Session.Results)-1].Tallies[0].Scores.Data
}

// agree reports whether two lists are the same but for a share of the largest value.
func agree(got, want []float64, share float64) bool {
	return len(want) > 0 && slices.EqualFunc(got, want, func(a, b float64) bool {
		return math.Abs(a-b) <= share*slices.Max(want)
	})
}

func writeOrFail(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func readOrFail(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// drawPhotos writes demo scenes into a folder as FOLDER0.jpg and so on,
// with a tags.csv that also gives them the extra tags in turn.
func drawPhotos(t *testing.T, folder string, count, seed int, extra ...string) {
	t.Helper()
	if err := os.MkdirAll(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	d, rows := demo.Dataset(max(count, 10), seed), [][]string{{"image", "tag"}}
	for i, im := range d.Images[:count] {
		var pixels photo.Photo
		var encoded strings.Builder
		if err := im.Decode(&pixels, 128); err != nil {
			t.Fatal(err)
		}
		if err := jpeg.Encode(&encoded, pixels.Image(), nil); err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprintf("%s%d.jpg", filepath.Base(folder), i)
		writeOrFail(t, filepath.Join(folder, name), []byte(encoded.String()))
		for _, word := range d.Tags[i] {
			rows = append(rows, []string{name, d.Words[word]})
		}
		if extra != nil {
			rows = append(rows, []string{name, extra[i%len(extra)]})
		}
	}
	var tags strings.Builder
	if err := csv.NewWriter(&tags).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	writeOrFail(t, filepath.Join(folder, "tags.csv"), []byte(tags.String()))
}
