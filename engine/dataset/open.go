package dataset

import "slices"

// Learnable returns the ascending rows that train, or would once they were tagged: all but the test
// images and their copies.
func (d *Dataset) Learnable() []int {
	roles := d.Roles()
	for _, group := range d.Copies {
		if slices.Contains(Pick(roles, group), Test) {
			for _, row := range group {
				roles[row] = Test
			}
		}
	}
	return slices.DeleteFunc(Sequence(len(roles)), func(row int) bool { return roles[row] == Test })
}

// Described reports whether people have said what is in a row, and not only whether it has a word or two.
func (d *Dataset) Described(row int) bool {
	c := d.CoverageOf(row)
	if !c.Partial && c.By.Rest != FromModel {
		return true
	}
	fromFile := func(word int32) bool { return c.Origin(d.Tags[row], word) == FromFile }
	return slices.ContainsFunc(d.Tags[row], fromFile) || slices.ContainsFunc(c.Absent, fromFile)
}
