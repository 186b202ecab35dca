package export

import (
	"slices"

	"egsh/commands/result"
	"egsh/engine/dataset"
)

// Labels returns all that is known of a dataset's tags, in the form that load reads back: a row for each word
// of the vocabulary, and then one for each word that is stated of each image. A row with no tag is about
// the image's other words.
func Labels(d *dataset.Dataset) *result.Table {
	t := result.NewTable("image", "tag", "state", "origin", "split")
	for _, word := range d.Words {
		t.Add(nil, word)
	}
	for row, role := range d.Roles() {
		id, split, c, first := d.Images[row].ID, role.String(), d.CoverageOf(row), len(t.Rows)
		for _, word := range slices.Concat(d.Tags[row], c.Absent) {
			t.Add(id, d.Words[word], d.State(row, word).String(), d.Origin(row, word).String(), split)
		}
		for _, word := range c.Unknown {
			t.Add(id, d.Words[word], dataset.Unknown.String(), nil, split)
		}
		switch {
		case c.Partial && role != dataset.Untagged:
			t.Add(id, nil, dataset.Unknown.String(), nil, split)
		case !c.Partial && c.By.Rest != dataset.FromFile:
			t.Add(id, nil, dataset.Absent.String(), c.By.Rest.String(), split)
		case len(t.Rows) == first:
			t.Add(id, nil, nil, nil, split)
		}
	}
	return t
}
