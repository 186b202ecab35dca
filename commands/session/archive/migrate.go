package archive

import (
	"cmp"
	"slices"
	"strings"

	"egsh/engine/linalg"
)

// migrate brings an index, and its arrays, up to today's Version.
func (d *decoder) migrate(in *index) {
	if in.Version < 2 {
		pointImportsAtLoads(in)
		joinAddedPhotos(in.Objects)
		d.joinAddedFeatures(in.Features)
	}
}

// pointImportsAtLoads ties version 1's imported features, which have no rows for added photos, to the table as loaded.
func pointImportsAtLoads(in *index) {
	loadOf := map[int]int{}
	for _, o := range in.Objects {
		if o.Data != nil {
			loadOf[o.ID] = cmp.Or(loadOf[o.Input], o.ID)
		}
	}
	point := func(imports []imported) {
		for i, f := range imports {
			imports[i].Dataset = loadOf[f.Dataset]
		}
	}
	for _, o := range in.Objects {
		if o.Kind == "features" {
			point(o.Imported)
		}
	}
	for _, f := range in.Features {
		point(f.Imported)
	}
}

// joinAddedPhotos makes version 1's added photos the last rows of their table.
func joinAddedPhotos(objects []object) {
	earlier := map[int]*data{}
	for _, o := range objects {
		table := o.Data
		if earlier[o.ID] = table; table == nil || len(table.Added) == 0 {
			continue
		}
		table.Additions = []int{len(table.Images)}
		if input := earlier[o.Input]; input != nil && len(input.Additions) > 0 {
			if table.Additions = input.Additions; o.Method == "add" {
				table.Additions = append(slices.Clone(input.Additions), len(input.Images))
			}
		}
		for _, photo := range table.Added {
			row := len(table.Images)
			table.Images, table.Train = append(table.Images, photo), append(table.Train, row)
			if table.Truth != nil {
				table.Truth, table.Unjudged = append(table.Truth, nil), append(table.Unjudged, row)
			}
		}
		table.Tags = append(table.Tags, table.AddedTags...)
	}
}

// joinAddedFeatures puts version 1's "added/VIEW" below "values/VIEW".
func (d *decoder) joinAddedFeatures(all []extracted) {
	for _, f := range all {
		for name, added := range f.Arrays {
			view, isAdded := strings.CutPrefix(name, "added/")
			if !isAdded {
				continue
			}
			delete(f.Arrays, name)
			loaded := f.Arrays["values/"+view]
			if above, below := d.arrays[loaded],
				d.arrays[added]; above != nil && below != nil && above.Cols == below.Cols {
				joined := loaded + "+" + added
				d.arrays[joined], f.Arrays["values/"+view] = linalg.Stack(above, below), joined
			}
		}
	}
}
