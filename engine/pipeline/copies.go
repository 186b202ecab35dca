package pipeline

import (
	"slices"

	"egsh/engine/dataset/copies"
)

// WithImportedCopies returns the pipeline on data that knows the copies which only its imported features reveal.
// They come to light after the split, so training images give way to their copies in the test split, as at load.
func (p Pipeline) WithImportedCopies() Pipeline {
	for _, f := range p.Steps[Features].Imported {
		if f.Copies == nil || f.Images != ImagesKey(p.Data) {
			continue
		}
		d := *p.Data
		d.Copies = copies.Merge(len(d.Images), d.Copies, f.Copies)
		if !d.Published && !f.keepsLeaks() {
			leaks := d.TrainingCopiesOfTest(f.Copies)
			d.Train = slices.DeleteFunc(slices.Clone(d.Train), func(row int) bool {
				_, leaked := slices.BinarySearch(leaks, row)
				return leaked
			})
		}
		p.Data = &d
	}
	return p
}

func (f Imported) keepsLeaks() bool { return f.Settings["keep_leaks"] == "true" }
