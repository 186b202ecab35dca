package loader

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Whatever one file of a layout holds, load returns an error or a dataset whose parts agree.
func FuzzLayouts(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/layouts.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for i, file := range archive.Files {
		if !strings.HasSuffix(file.Name, "/script") {
			f.Add(uint(i), string(file.Data[:len(file.Data)/2]))
		}
	}
	cases := casesIn(archive)
	f.Fuzz(func(t *testing.T, nth uint, text string) {
		name, path, _ := strings.Cut(archive.Files[nth%uint(len(archive.Files))].Name, "/")
		files := maps.Clone(cases[name])
		addPhotos(files, files["script"])
		files[path] = text + "\n"
		d, err := Load(t.Context(), folderOf(t, files), nil)
		if err != nil {
			return
		}
		if len(d.Train)+len(d.Test)+len(d.Untagged) != len(d.Images) || slices.Contains(d.Words, "") {
			t.Fatalf("%s, with the words %q", spelled(d), d.Words)
		}
	})
}
