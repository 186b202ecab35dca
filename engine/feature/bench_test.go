package feature

import (
	"path/filepath"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/loader/realdata"
)

// BenchmarkPhoto is the cost of one Corel5k photo on one core, after decoding.
func BenchmarkPhoto(b *testing.B) {
	d := corelSample(b, 100)
	for _, c := range []struct {
		name     string
		features []string
	}{
		{"lbp+colour", []string{"lbp", "hsv", "lab3"}},
		{"gist", []string{"gist"}},
		{"sift", []string{"sift"}},
		{"fisher", []string{"fisher"}},
		{"sift+fisher", []string{"sift", "fisher"}},
		{"regions", []string{"regions"}},
		{"all", Groups["all"]},
	} {
		b.Run(c.name, func(b *testing.B) {
			set := planned(builtins(c.features...), d, nil)
			coders := must(set.training.coders(b.Context(), set.views))
			photos := make([]photo.Photo, len(d.Images))
			for i, image := range d.Images {
				if err := image.Decode(&photos[i], set.size); err != nil {
					b.Fatal(err)
				}
			}
			w := new(workspace)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				w.photo = photos[i%len(photos)]
				w.forget()
				for v, view := range set.views {
					must(view.describe(w, coders[v]))
				}
			}
		})
	}
}

// corelSample is some training photos, spread over the collection.
func corelSample(b *testing.B, count int) *dataset.Dataset {
	paths, d := must(
		filepath.Glob(filepath.Join(realdata.Path(b, "corel5k"), "db", "train", "*.jpeg")),
	), new(
		dataset.Dataset,
	)
	for i := range count {
		path := paths[i*len(paths)/count]
		d.Images, d.Train = append(d.Images, must(dataset.ReadImage(filepath.Base(path), path))), append(d.Train, i)
	}
	return d
}
