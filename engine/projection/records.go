package projection

import (
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/work/cache"
)

// Records implements Space.
func (c *Canonical) Records() []cache.Key {
	leverages := c.leverageKey(dataset.Subset(len(c.data.Train), wholeLeverages))
	return slices.Concat(c.beneath, []cache.Key{c.fitKey, c.testKey(), c.addedKey(), leverages})
}

func (c *Canonical) testKey() cache.Key { return dataset.Rows(c.data.Test).Key.With(c.fitKey, "test") }

func (c *Canonical) addedKey() cache.Key { return c.added().Key.With(c.fitKey, "added") }

func (c *Canonical) leverageKey(which []int) cache.Key {
	return c.fitKey.With("slack", cache.ListsKey(which))
}

// added returns the photos that came after the fit. Its keys know nothing of their rows, so they go by their pixels.
func (c *Canonical) added() dataset.Batch {
	later := c.grown.Train[len(c.data.Train):]
	return dataset.Batch{Key: dataset.PhotosKey(dataset.Pick(c.grown.Images, later)), Rows: later}
}
