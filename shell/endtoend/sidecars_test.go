package endtoend

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"egsh/engine/dataset/photo/keywords"
)

func filesIn(t *testing.T, pattern string) map[string]string {
	paths, _ := filepath.Glob(pattern)
	files := map[string]string{}
	for _, path := range paths {
		files[path] = string(readOrFail(t, path))
	}
	return files
}

func keywordsBeside(t *testing.T, photo string) []string {
	set, err := keywords.Read(photo)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(slices.Values(set.Words()))
}

const ratedSidecar = `<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
xmlns:dc="http://purl.org/dc/elements/1.1/" xmp:Rating="5">
<dc:subject><rdf:Bag><rdf:li>Grandma</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>`

func TestSidecarsTakeTagsAndGuessesApart(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 40, 1)
	drawPhotos(t, "new", 3, 2)
	writeOrFail(t, "new/new0.xmp", []byte(ratedSidecar))
	photos := filesIn(t, "*/*.jpg")
	w := newWorkbench(t).do("load photos tags=tags.csv; extract rgb; fit none; tag id:photos3 kite")
	w.do("export xmp photos new n=2")
	if got := fmt.Sprint(w.numbers("photos"), w.numbers("created"), w.numbers("updated")); got != "[43] [42] [1]" {
		t.Errorf("got %s", got)
	}
	d, _ := w.Session.Data()
	for row, image := range d.Images {
		var want []string
		for _, word := range d.Tags[row] {
			want = append(want, d.Words[word])
		}
		if got := keywordsBeside(t, image.Path); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s reads back as %q, and has %q", image.ID, got, want)
		}
	}
	sidecars := filesIn(t, "*/*.xmp")
	w.do("export xmp photos new n=2")
	if w.numbers("unchanged")[0] != 43 || !maps.Equal(sidecars, filesIn(t, "*/*.xmp")) {
		t.Error("a second run changed a sidecar")
	}
	if !maps.Equal(photos, filesIn(t, "*/*.jpg")) {
		t.Error("a photo changed")
	}

	t.Run("exiftool", func(t *testing.T) {
		if _, err := exec.LookPath("exiftool"); err != nil {
			t.Skip("exiftool is not installed")
		}
		var read []struct {
			Subject, HierarchicalSubject []string
			Rating                       int
			Validate                     string
		}
		out, _ := exec.CommandContext(t.Context(), "exiftool", "-j", "-struct", "-xmp:all", "-validate",
			"new/new0.xmp", "new/new1.jpg.xmp").Output()
		if err := json.Unmarshal(out, &read); err != nil {
			t.Fatal(err)
		}
		guesses := w.do("annotate new/new0.jpg n=2").texts("word")
		want := fmt.Sprintf("{[Grandma] [Grandma egsh guesses|%s egsh guesses|%s] 5 OK}", guesses[0], guesses[1])
		if got := fmt.Sprint(read[0]); got != want || read[1].Subject != nil || read[1].Validate != "OK" {
			t.Errorf("got %v, want %s first", read, want)
		}
	})

	w.do("export xmp new guesses=false")
	text := string(readOrFail(t, "new/new0.xmp"))
	if strings.Contains(text, "guesses") || !strings.Contains(text, "Grandma") {
		t.Errorf("without guesses, the sidecar is %s", text)
	}
}

func TestASidecarThatCannotBeReadIsLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	drawPhotos(t, "photos", 12, 1)
	writeOrFail(t, "photos/photos0.jpg.xmp", []byte("<notes"))
	w := newWorkbench(t).do("load photos tags=tags.csv")
	w.refuses("export xmp photos guesses=false sidecar=short", "1 of 12 photos could not be written")
	_, err := os.Stat("photos/photos11.xmp")
	if err != nil || string(readOrFail(t, "photos/photos0.jpg.xmp")) != "<notes" {
		t.Errorf("the others were not written, or it was: %v", err)
	}
	w.refuses("export labels l.csv guesses=false", "only export xmp")
	w.do("load demo images=20").refuses("export xmp test guesses=false", "no photo's file")
}
