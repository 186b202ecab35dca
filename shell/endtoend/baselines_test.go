package endtoend

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/x448/float16"
	"gonum.org/v1/gonum/floats"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/encoder/seeded"
	"egsh/engine/linalg"
	"egsh/engine/loader/demo"
	"egsh/engine/loader/realdata"
	"egsh/engine/metric"
)

func lastMetric(w *workbench, name string) float64 {
	value, _ := w.Session.Results[len(w.Session.Results)-1].Metric(name)
	return value
}

// guessCommonest scores the current dataset by giving every image the training split's commonest words.
func guessCommonest(w *workbench, n int) session.Result {
	d, _ := w.Session.Data()
	scores := linalg.NewMatrix(len(d.Test), len(d.Words))
	for word, count := range dataset.WordCounts(d.TrainTags(), len(d.Words)) {
		for i := range scores.Rows {
			scores.Set(i, word, float32(count))
		}
	}
	outcome := metric.NewOutcome(d, metric.Scored(dataset.Pick(d.Images, d.Test), d.Words, scores), metric.Choice{N: n})
	r, err := w.Session.Measure(w.t.Context(), session.Result{Tallies: []*metric.Tally{outcome.Count()}})
	if err != nil {
		w.t.Fatal(err)
	}
	return r
}

func TestDefaultsBeatTheCommonestWordsOnNUSWIDE(t *testing.T) {
	w := newWorkbench(t).do("load '" + realdata.Path(t, "nuswide-1800") + "'")
	guess := guessCommonest(w, 5)
	for _, projection := range []string{"kcca", "cca"} {
		w.do("fit " + projection + "; eval time=false")
		for name, factor := range map[string]float64{"F1": 2, "mAP": 2, "iF1": 1.1} {
			base, _ := guess.Metric(name)
			if t.Logf("%s: %s is %.1f, and guessing gives %.1f", projection, name, lastMetric(w, name),
				base); lastMetric(w, name) < factor*base {
				t.Errorf("%s: %s is not %g times that of guessing", projection, name, factor)
			}
		}
	}
}

// embeddings returns a float16 NPY like a neural network's output: each row is the sum of its words'
// directions and of noise, at uneven scales, far from the origin by offset, and of unit length.
func embeddings(d *dataset.Dataset, dims int, offset float64) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() []float64 {
		v := make([]float64, dims)
		for j := range v {
			v[j] = random.NormFloat64() / math.Sqrt(1+float64(j)/16)
		}
		return v
	}
	mean, directions := draw(), make([][]float64, len(d.Words))
	for word := range directions {
		directions[word] = draw()
	}
	header := fmt.Sprintf("{'descr': '<f2', 'fortran_order': False, 'shape': (%d, %d), }\n", len(d.Images), dims)
	file := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	for _, tags := range d.Tags {
		row := draw()
		floats.Scale(4, row)
		floats.AddScaled(row, offset, mean)
		for _, word := range tags {
			floats.Add(row, directions[word])
		}
		floats.Scale(1/floats.Norm(row, 2), row)
		for _, x := range row {
			file = binary.LittleEndian.AppendUint16(file, float16.Fromfloat32(float32(x)).Bits())
		}
	}
	return file
}

func TestDefaultsSuitEmbeddings(t *testing.T) {
	t.Chdir(t.TempDir())
	d := demo.Dataset(600, 1)
	w := newWorkbench(t).do("load demo images=600")
	writeOrFail(t, "centred.npy", embeddings(d, 256, 0))
	writeOrFail(t, "shifted.npy", embeddings(d, 256, 40))
	guess, _ := guessCommonest(w, 5).Metric("mAP")
	mAP := func(file, projection string) float64 {
		value := lastMetric(w.do("import "+file+"; fit "+projection+"; eval time=false"), "mAP")
		t.Logf("%s, fit %s: mAP %.1f and F1 %.1f; guessing gives mAP %.1f", file, projection, value,
			lastMetric(w, "F1"), guess)
		return value
	}
	raw := mAP("shifted.npy", "none")
	for _, projection := range []string{"cca", "kcca"} {
		if centred, shifted := mAP("centred.npy", projection), mAP("shifted.npy", projection); shifted < centred-3 ||
			shifted < raw || shifted < 4*guess {
			t.Errorf("fit %s suffers from a common mean, or does no better than no fit", projection)
		}
	}
}

// TestEmbeddingsPageRuns runs the page's commands with seeded models in place of the published ones.
func TestEmbeddingsPageRuns(t *testing.T) {
	page := string(readOrFail(t, filepath.Join(root, "docs", "embeddings.md")))
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 60, 1, "car", "cars")
	writeOrFail(t, "dog.jpg", readOrFail(t, "photos/photos1.jpg"))
	writeOrFail(t, "words.txt", []byte("sky\nhot air balloon\n"))
	err := errors.Join(os.Rename("photos/tags.csv", "tags.csv"),
		seeded.DINO("dino", 1), seeded.CLIPWithTokenizer("clip", 1), seeded.BERTWithTokenizer("bert", 1))
	if err != nil {
		t.Fatal(err)
	}
	newWorkbench(t).do("load photos tags=tags.csv; extract hsv; export projection other.npz; export scores rival.npz")
	seededModels := strings.NewReplacer(
		"extract dino", "extract dino model=./dino patches=16", "extract clip", "extract clip model=./clip",
		"meaning=true", "meaning=true model=./bert near=0",
		"aliases aliases.txt", "aliases aliases.txt model=./bert min=1.05")
	var commands []string
	for line := range strings.Lines(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page, "")) {
		if strings.HasPrefix(line, "    ") {
			commands = append(commands, seededModels.Replace(line))
		}
	}
	if w := newWorkbench(t).do(strings.Join(commands, "")); w.Session.Result("zero") == nil || w.Session.Unsaved() {
		t.Errorf("the page's commands did not score and save: %q", commands)
	}
}
