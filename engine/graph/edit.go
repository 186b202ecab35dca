package graph

import (
	"fmt"
	"slices"

	"egsh/engine/dataset"
)

// applyEdits replaces links. An edit to an image that a validation fold holds out has nothing to act on there.
func applyEdits(links []Link, edits []Edit, d *dataset.Dataset) ([]Link, error) {
	for _, edit := range edits {
		a, err := edit.A.node(d)
		if err != nil {
			return nil, err
		}
		b, err := edit.B.node(d)
		if err != nil {
			return nil, err
		}
		if a < 0 || b < 0 {
			continue
		}
		links = slices.DeleteFunc(links, func(l Link) bool {
			return l.From == a && l.To == b || l.From == b && l.To == a
		})
		links = append(links, Link{a, b, float32(edit.Weight)})
	}
	return links, nil
}

func (e End) node(d *dataset.Dataset) (int32, error) {
	if e.Image == "" {
		if word := slices.Index(d.Words, e.Word); word >= 0 {
			return int32(len(d.Train) + word), nil
		}
	}
	for i := range len(d.Train) {
		if e.Image != "" && d.TrainImage(i).ID == e.Image {
			return int32(i), nil
		}
	}
	if slices.ContainsFunc(d.TrainingSplit(), func(row int) bool { return d.Images[row].ID == e.Image }) {
		return -1, nil
	}
	return 0, fmt.Errorf("the graph has an edited link to %s, which is not in the training data; "+
		"make a new one with graph", e)
}
