// Package dataset holds one table of images: their roles, and what is known of their tags.
package dataset

import (
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// A Dataset is a table with a row for each image. It is immutable once loaded:
// splits, folds and additions are copies that share what they do not change.
type Dataset struct {
	Name        string
	Description string // one line on what it is and whose it is

	Images   []Image
	Words    []string
	Tags     [][]int32  // for each image, the ascending numbers of the words that are present
	Coverage []Coverage // for each image, what is known of its other words; nil if all are absent
	Features []Feature  // those that came with the data

	// Train, Test and Untagged are the rows of each role, ascending. No row is in two.
	Train, Test, Untagged []int

	// Truth and Judged are nil unless the tags judged differ from those learned.
	// Then Truth is like Tags, Judged lists the words in both sets, and Unjudged
	// has the ascending rows that the truth says nothing about.
	Truth    [][]int32
	Judged   []int32
	Unjudged []int

	// Copies are the groups of two or more ascending rows that show the same
	// picture. No drawn split, fold or left-out score parts a group.
	Copies [][]int

	// Published says that the split is a benchmark's, which stays as it is even where it parts copies.
	Published bool

	// Additions has the first row of each add. Those rows come last, always
	// train, and their new words come last in Words.
	Additions []int

	unfolded []int // in a validation fold, the training split that it was cut from
}

// A Role is the part that an image plays.
type Role uint8

// The roles.
const (
	Training Role = iota // learned from
	Test                 // only scored
	Untagged             // neither: nothing is known of its words
)

func (r Role) String() string { return [...]string{"train", "test", "untagged"}[r] }

// RoleOf returns the role of a row.
func (d *Dataset) RoleOf(row int) Role {
	switch {
	case holds(d.Train, row):
		return Training
	case holds(d.Test, row):
		return Test
	}
	return Untagged
}

// Roles returns the role of every row.
func (d *Dataset) Roles() []Role {
	roles := slices.Repeat([]Role{Untagged}, len(d.Images))
	for _, row := range d.Train {
		roles[row] = Training
	}
	for _, row := range d.Test {
		roles[row] = Test
	}
	return roles
}

// WithRoles returns the dataset with a new role for every row.
func (d *Dataset) WithRoles(roles []Role) *Dataset {
	var rows [Untagged + 1][]int
	for row, role := range roles {
		rows[role] = append(rows[role], row)
	}
	recast := *d
	recast.Train, recast.Test, recast.Untagged, recast.unfolded = rows[Training], rows[Test], rows[Untagged], nil
	return &recast
}

func holds[T int | int32](ascending []T, x T) bool {
	_, found := slices.BinarySearch(ascending, x)
	return found
}

// TrainImage returns the i-th training image.
func (d *Dataset) TrainImage(i int) Image { return d.Images[d.Train[i]] }

// TrainTags returns the tags of each training image.
func (d *Dataset) TrainTags() [][]int32 { return Pick(d.Tags, d.Train) }

// Loaded counts the rows that came with load, and not with add.
func (d *Dataset) Loaded() int {
	if len(d.Additions) == 0 {
		return len(d.Images)
	}
	return d.Additions[0]
}

// AsOf returns the table as it was after its first so many additions, but with today's words.
func (d *Dataset) AsOf(additions int) *Dataset {
	if additions >= len(d.Additions) {
		return d
	}
	end, earlier := d.Additions[additions], *d
	earlier.Images, earlier.Tags, earlier.Additions = d.Images[:end], d.Tags[:end], d.Additions[:additions]
	earlier.Train, earlier.unfolded, earlier.Copies = below(d.Train, end), below(d.unfolded, end), nil
	for _, group := range d.Copies {
		if group = below(group, end); len(group) > 1 {
			earlier.Copies = append(earlier.Copies, group)
		}
	}
	return &earlier
}

func below(ascending []int, end int) []int {
	count, _ := slices.BinarySearch(ascending, end)
	return ascending[:count:count]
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
	Copies [][]int // the groups of equal rows, if it was imported and the dataset lacks some
	// Standardise is "true" for a table of measurements, "false" for anything else, and empty to let the values tell.
	Standardise string
}

// HasPhotos reports whether features can be extracted from pixels.
func (d *Dataset) HasPhotos() bool { return len(d.Images) > 0 && d.Images[0].Hash != "" }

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
