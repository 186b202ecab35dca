package projection

import (
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/projection/regression"
	"egsh/engine/work/cache"
)

// Records implements Space.
func (c *Canonical) Records() []cache.Key {
	deletions := regression.DeletionsKey(c.fitKey, c.data.TrainGroups())
	return slices.Concat(c.beneath, []cache.Key{c.fitKey, c.testKey(), c.addedKey(), deletions})
}

func (c *Canonical) testKey() cache.Key { return dataset.Rows(c.data.Test).Key.With(c.fitKey, "test") }

func (c *Canonical) addedKey() cache.Key { return c.added().Key.With(c.fitKey, "added") }

// added returns the photos that came after the fit. Its keys know nothing of their rows, so they go by their pixels.
func (c *Canonical) added() dataset.Batch {
	later := c.grown.Train[len(c.data.Train):]
	return dataset.Batch{Key: dataset.PhotosKey(dataset.Pick(c.grown.Images, later)), Rows: later}
}
