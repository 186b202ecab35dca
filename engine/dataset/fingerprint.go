package dataset

import (
	"fmt"

	"egsh/engine/work/cache"
)

// A Fingerprint is the hash of one part of a dataset.
type Fingerprint struct {
	Name, Size string
	Key        cache.Key
}

// Fingerprints hashes all that a result can depend on, and not where the files are.
func (d *Dataset) Fingerprints() (parts []Fingerprint) {
	if d.HasPhotos() {
		parts = append(parts, Fingerprint{"photos", fmt.Sprint(len(d.Images), " images"), PhotosKey(d.Images)})
	}
	for _, f := range d.Features {
		parts = append(parts, Fingerprint{f.Name, fmt.Sprintf("%d × %d", f.Values.Rows, f.Values.Cols), f.Key})
	}
	tags := cache.NewKey(d.Words, cache.ListsKey(d.Tags...), d.Coverage,
		cache.ListsKey(d.Truth...), cache.ListsKey(d.Judged), d.Unjudged)
	split := cache.ListsKey(d.Train, d.Test, d.TrainingSplit(), d.Additions).With(cache.ListsKey(d.Copies...))
	return append(parts,
		Fingerprint{"tags", fmt.Sprint(len(d.Words), " words"), tags},
		Fingerprint{"split", fmt.Sprintf("%d train, %d test", len(d.Train), len(d.Test)), split})
}

// TrainingKey hashes which rows train, and all that is known of their words.
func (d *Dataset) TrainingKey() cache.Key {
	rows := cache.ListsKey(d.Train, d.TrainingSplit())
	return rows.With(len(d.Words), cache.ListsKey(d.TrainTags()...), d.TrainCoverage(), cache.ListsKey(d.Copies...))
}
