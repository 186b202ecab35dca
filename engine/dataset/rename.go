package dataset

import "slices"

// rename respells a word, or merges it into one that exists.
func (e *editor) rename(from, to string) {
	old, known := e.numbers[from]
	if !known || from == to {
		return
	}
	kept, merges := e.numbers[to]
	if merges {
		for row := range e.Images {
			e.merge(row, old, kept)
		}
		if holds(e.Judged, old) {
			e.Judged = including(e.Judged, kept, true)
		}
		e.Dataset = *e.WithWords(slices.Delete(slices.Clone(e.Words), int(old), int(old)+1))
	} else {
		e.Words[old] = to
	}
	e.numberWords()
}

// merge makes a word mean "either of the two": present if one is, and absent only if both are.
func (e *editor) merge(row int, old, kept int32) {
	if e.Truth != nil && holds(e.Truth[row], old) {
		e.Truth[row] = including(e.Truth[row], kept, true)
	}
	c, tags := &e.Coverage[row], e.Tags[row]
	was, is := c.State(tags, old), c.State(tags, kept)
	origin := c.Origin(tags, old)
	switch {
	case was == Present && (is != Present || c.Origin(tags, kept) == FromModel):
		confirmed := holds(c.By.Confirmed, old)
		e.state(row, kept, Present, origin)
		c.By.Confirmed = including(c.By.Confirmed, kept, confirmed)
	case was == Unknown && is == Absent:
		e.state(row, kept, Unknown, origin)
	case is == Absent && holds(c.Absent, old) && (origin == FromModel || !holds(c.Absent, kept)):
		e.state(row, kept, Absent, origin)
	}
}
