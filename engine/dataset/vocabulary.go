package dataset

import "slices"

// WithWords returns the dataset with another vocabulary. A word that it did not have is unknown in every image.
func (d *Dataset) WithWords(words []string) *Dataset {
	if slices.Equal(words, d.Words) {
		return d
	}
	numbers := make(map[string]int32, len(d.Words))
	for number, word := range d.Words {
		numbers[word] = int32(number)
	}
	renumbered, fresh := slices.Repeat([]int32{-1}, len(d.Words)), []int32(nil)
	for number, word := range words {
		if old, known := numbers[word]; known {
			renumbered[old] = int32(number)
		} else {
			fresh = append(fresh, int32(number))
		}
	}
	renumber := func(list []int32) (kept []int32) {
		for _, word := range list {
			if renumbered[word] >= 0 {
				kept = append(kept, renumbered[word])
			}
		}
		slices.Sort(kept)
		return kept
	}
	other := *d
	other.Words, other.Tags, other.Coverage = words, make([][]int32, len(d.Tags)), make([]Coverage, len(d.Tags))
	for row, tags := range d.Tags {
		c := d.CoverageOf(row)
		by := Origins{renumber(c.By.User), renumber(c.By.Model), c.By.Rest, renumber(c.By.Confirmed)}
		other.Tags[row], other.Coverage[row] = renumber(tags), Coverage{renumber(c.Absent), fresh, c.Partial, by}
		if len(c.Unknown) > 0 {
			other.Coverage[row].Unknown = slices.Sorted(slices.Values(append(renumber(c.Unknown), fresh...)))
		}
	}
	if d.Truth != nil {
		other.Truth, other.Judged = make([][]int32, len(d.Truth)), append([]int32{}, renumber(d.Judged)...)
		for row, truth := range d.Truth {
			other.Truth[row] = renumber(truth)
		}
	}
	return &other
}
