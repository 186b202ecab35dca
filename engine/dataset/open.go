package dataset

import "slices"

// Open returns the ascending rows that have a word still unknown, and that would train once it was known.
// That leaves out the test images and their copies.
func (d *Dataset) Open() (rows []int) {
	roles := d.Roles()
	for _, group := range d.Copies {
		if slices.Contains(Pick(roles, group), Test) {
			for _, row := range group {
				roles[row] = Test
			}
		}
	}
	for row, role := range roles {
		if role != Test && !d.CoverageOf(row).Complete() {
			rows = append(rows, row)
		}
	}
	return rows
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
