package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"egsh/engine/dataset"
)

// An archive in testdata holds cases, each a folder with a script. Binary files are in testdata/cases. The lines are:
//
//	photos PATH…       makes different pictures; a path with %02d stands for twelve
//	load PATH NAME=VALUE…
//	import PATH NAME=VALUE…
//	= TEXT             the dataset is this, as spelled writes it
//	! TEXT             the command failed, and its error has this
//	~ TEXT             the notes or the description have this
type scriptRun struct {
	data     *dataset.Dataset
	imported dataset.Feature
	said     string
	err      error
}

func eachCase(t *testing.T, archive string, check func(t *testing.T, name string, r *scriptRun)) {
	read, err := txtar.ParseFile(filepath.Join("testdata", archive))
	if err != nil {
		t.Fatal(err)
	}
	for name, files := range casesIn(read) {
		t.Run(name, func(t *testing.T) {
			script := files["script"]
			delete(files, "script")
			addPhotos(files, script)
			root := folderOf(t, files)
			if binary := filepath.Join("testdata", "cases", name); exists(binary) {
				if err := os.CopyFS(root, os.DirFS(binary)); err != nil {
					t.Fatal(err)
				}
			}
			t.Chdir(root)
			r := &scriptRun{}
			for line := range strings.Lines(script) {
				r.run(t, strings.TrimSpace(line))
			}
			check(t, name, r)
		})
	}
}

func casesIn(archive *txtar.Archive) map[string]map[string]string {
	cases := map[string]map[string]string{}
	for _, file := range archive.Files {
		name, path, _ := strings.Cut(file.Name, "/")
		if cases[name] == nil {
			cases[name] = map[string]string{}
		}
		cases[name][path] = string(file.Data)
	}
	return cases
}

func addPhotos(files map[string]string, script string) {
	for line := range strings.Lines(script) {
		paths, isPhotos := strings.CutPrefix(line, "photos ")
		for path := range strings.FieldsSeq(paths) {
			for i := 0; isPhotos && i < 12; i++ {
				files[strings.ReplaceAll(path, "%02d", fmt.Sprintf("%02d", i))] = fmt.Sprint("#", len(files))
				if !strings.Contains(path, "%02d") {
					break
				}
			}
		}
	}
}

func (r *scriptRun) run(t *testing.T, line string) {
	verb, rest, _ := strings.Cut(line, " ")
	args := strings.Fields(rest)
	ctx, notes := listen(t)
	switch verb {
	case "load":
		if r.data, r.err = Load(ctx, args[0], parse(t, Settings, args[1:]...)); r.err == nil {
			r.said = notes.String() + r.data.Description
		}
	case "import":
		if r.err == nil {
			r.imported, r.err = ImportFeatures(ctx, r.data, args[0], parse(t, ImportSettings, args[1:]...))
		}
	case "=":
		if r.err != nil {
			t.Errorf("got %v, want %s", r.err, rest)
		} else {
			equal(t, spelled(r.data), rest)
		}
	case "!":
		mentions(t, r.err, rest)
	case "~":
		mentions(t, r.said, rest)
	}
}

// spelled gives the training, test and untagged images. A word after - is a checked absence, one after ? is
// unknown, and ? alone stands for every other word.
func spelled(d *dataset.Dataset) string {
	var parts []string
	for _, rows := range [][]int{d.Train, d.Test, d.Untagged} {
		var images []string
		for _, row := range rows {
			text, c := d.Images[row].ID, d.CoverageOf(row)
			if d.RoleOf(row) != dataset.Untagged {
				text += "=" + wordsOf(d, d.Tags[row])
				for _, word := range c.Absent {
					text += "-" + d.Words[word]
				}
				for _, word := range c.Unknown {
					text += "?" + d.Words[word]
				}
				if c.Partial {
					text += "?"
				}
			}
			images = append(images, text)
		}
		parts = append(parts, strings.Join(images, " "))
	}
	return strings.Join(strings.Fields(strings.TrimRight(strings.Join(parts, " | "), " |")), " ")
}

var twelveTags = []string{
	"sea sky", "sky tree", "boat sea", "tree", "boat sea sky", "sky",
	"sea tree", "boat sky tree", "sea", "boat sky", "sea tree", "sea sky tree",
}

func TestEveryPublishedFormGivesTheSameTags(t *testing.T) {
	withSplit := []string{
		"blank-flags", "celeba-partition", "fastai-is-valid", "flag-vector-lines", "nuswide-release", "roboflow",
		"split-val-test", "voc-root", "yolo-layout",
	}
	meanings := strings.NewReplacer("w0", "sky", "w1", "sea", "w2", "tree", "w3", "boat",
		"/m/0a1", "sky", "/m/0b2", "sea", "/m/0c3", "tree", "/m/0d4", "boat")
	eachCase(t, "published.txtar", func(t *testing.T, name string, r *scriptRun) {
		if name == "hpa-channels" {
			mentions(t, r.err, "p00 fits 4 files")
			return
		} else if r.err != nil {
			t.Fatal(r.err)
		}
		d, tags, tested := r.data, make([]string, len(r.data.Images)), []int{}
		for row, image := range d.Images {
			var number int
			if _, err := fmt.Sscanf(image.ID, "p%02d", &number); err != nil || number >= len(tags) {
				t.Fatalf("there is an image %s", image.ID)
			}
			words := strings.Split(meanings.Replace(wordsOf(d, d.Tags[row])), "+")
			if tags[number] = strings.Join(slices.Sorted(slices.Values(words)), " "); d.RoleOf(row) == dataset.Test {
				tested = append(tested, number)
			}
		}
		want := twelveTags
		if name == "labelstudio-prefix" {
			want = strings.Fields("sky sky sea tree sky sky sea sky sea sky sea sky")
		}
		equal(t, strings.Join(tags, ","), strings.Join(want, ","))
		if slices.Sort(tested); slices.Contains(withSplit, name) {
			equal(t, tested, "[9 10 11]")
		}
		switch first := d.CoverageOf(0); {
		case name == "blank-flags":
			equal(t, []any{wordsOf(d, first.Unknown), len(d.Words)}, "[tree 4]")
		case name == "openimages-negatives":
			equal(t, meanings.Replace(wordsOf(d, first.Absent)), "tree+boat")
		case strings.HasPrefix(name, "emb-"):
			m := r.imported.Values
			equal(t, []any{m.Rows, m.Cols, m.Row(11)[:3]}, "[12 6 [0.236 0.76 -1.649]]")
		}
	})
}

func TestLayoutsAndTagFiles(t *testing.T) {
	for _, archive := range []string{"layouts.txtar", "tables.txtar", "tools.txtar"} {
		eachCase(t, archive, func(*testing.T, string, *scriptRun) {})
	}
}

func TestARFFAsWekaWritesIt(t *testing.T) {
	d, notes := mustLoad(t, "testdata/arff/stale_c.arff")
	equal(t, []any{d.Words, d.Features[0].Values.Cols}, "[[sky sea] 3]")
	mentions(t, notes, "not of -C 2")
	for name, word := range map[string]string{"backslash": `a\~b`, "weight_dense": "a", "weight_sparse": "a"} {
		d, notes = mustLoad(t, "testdata/arff/"+name+".arff")
		equal(t, []any{spelled(d), d.Features[0].Values.Data}, "[0="+word+" [2]]")
		equal(t, strings.Contains(notes, "instance weight"), fmt.Sprint(word == "a"))
	}
}
