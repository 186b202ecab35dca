// Package dataset holds images, their tags, and the split between training and test.
package dataset

import (
	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// A Dataset is immutable once loaded; splits, folds and additions are copies
// that share its images.
type Dataset struct {
	Name        string
	Description string // one line on what it is and whose it is

	Images []Image
	Words  []string
	Tags   [][]int32 // for each image, the ascending word numbers to learn from

	// Truth and Judged are nil unless the tags judged differ from those
	// learned. Then Truth is like Tags, and Judged lists the words in both sets.
	Truth  [][]int32
	Judged []int32

	Train, Test []int // rows of Images, ascending
	Pool        []int // Train, or in a validation fold the whole training split

	// Added are photos that join the training images as neighbours, but that no
	// projection is fitted on. Their new words come last in Words.
	Added     []Image
	AddedTags [][]int32

	Own []Feature // the features that came with the data
}

// An Image is a photo, a drawn scene, or only a row of features.
type Image struct {
	ID    string
	Path  string    `json:",omitempty"` // absolute
	Scene uint64    `json:",omitempty"` // the seed of a drawn scene
	Hash  cache.Key `json:",omitempty"` // of the file or scene; empty if there are no pixels
}

// A Feature is a matrix given from outside, with a row for each image.
type Feature struct {
	Name   string
	Key    cache.Key // cache.MatrixKey(Values)
	Values *linalg.Matrix
}

// HasPhotos reports whether features can be extracted from pixels.
func (d *Dataset) HasPhotos() bool { return len(d.Images) > 0 && d.Images[0].Hash != "" }

// TruthOf returns the tags that an image is judged by.
func (d *Dataset) TruthOf(row int) []int32 {
	if d.Truth != nil {
		return d.Truth[row]
	}
	return d.Tags[row]
}

// Pick returns the listed items.
func Pick[T any](items []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = items[row]
	}
	return picked
}

// PhotosKey hashes the pixels of images, in order.
func PhotosKey(images []Image) cache.Key {
	hashes := make([]byte, 0, 33*len(images))
	for _, image := range images {
		hashes = append(append(hashes, image.Hash...), ' ')
	}
	return cache.BytesKey(hashes)
}
