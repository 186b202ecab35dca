package dataset

import "slices"

// An Origin is who said that a word is present or absent.
type Origin uint8

// The origins. What a model said is learned from, but is never the truth.
const (
	FromFile Origin = iota
	FromUser
	FromModel
)

// OriginNames has the name of each origin.
var OriginNames = []string{"file", "user", "model"}

func (o Origin) String() string { return OriginNames[o] }

// ParseOrigin returns the origin with a name. No name is that of a file.
func ParseOrigin(name string) (Origin, bool) {
	at := slices.Index(OriginNames, name)
	return Origin(max(at, 0)), at >= 0 || name == ""
}

// Origins says where the knowledge of one image's words came from. The zero value says a file.
type Origins struct {
	User  []int32 `json:",omitempty"` // ascending words, present or absent, that the user stated
	Model []int32 `json:",omitempty"` // likewise for accepted guesses
	// Rest is who takes the words in no list for absent.
	Rest Origin `json:",omitempty"`
	// Confirmed has the ascending tags that the user has looked at again, and kept.
	Confirmed []int32 `json:",omitempty"`
}

// Origin returns who gave a word its state, given the image's ascending tags.
func (c Coverage) Origin(tags []int32, word int32) Origin {
	switch {
	case holds(c.By.User, word):
		return FromUser
	case holds(c.By.Model, word):
		return FromModel
	case holds(tags, word), holds(c.Absent, word):
		return FromFile
	}
	return c.By.Rest
}

// Origin returns who gave a word its state in a row.
func (d *Dataset) Origin(row int, word int32) Origin {
	return d.CoverageOf(row).Origin(d.Tags[row], word)
}

// Guessed reports whether a row is described by a model rather than by people, and so can judge nothing.
func (d *Dataset) Guessed(row int) bool {
	if d.Coverage == nil {
		return false
	}
	c := d.Coverage[row]
	onlyGuesses := c.Partial && len(c.By.Model) > 0 && len(c.By.Model) == len(d.Tags[row])+len(c.Absent)
	return c.By.Rest == FromModel || onlyGuesses
}

// withoutGuesses returns a row's tags, less those that a model gave.
func (d *Dataset) withoutGuesses(row int) []int32 {
	if d.Coverage == nil || len(d.Coverage[row].By.Model) == 0 {
		return d.Tags[row]
	}
	guesses := d.Coverage[row].By.Model
	return slices.DeleteFunc(slices.Clone(d.Tags[row]), func(word int32) bool { return holds(guesses, word) })
}

// Settled reports whether the user has checked a word in a row: ruled it out, or looked at the tag again and kept it.
func (d *Dataset) Settled(row int, word int32) bool {
	c := d.CoverageOf(row)
	return holds(c.By.Confirmed, word) || holds(c.Absent, word) && holds(c.By.User, word)
}
