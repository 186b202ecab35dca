package dataset

import "slices"

// An Edit is one change to the tags: some statements about images, or else a renaming. It names
// images by their ids and words by their spelling, so it means the same after a split or a reload.
type Edit struct {
	Statements []Statement `json:",omitempty"`
	Origin     Origin      `json:",omitempty"`
	Others     Others      `json:",omitempty"`

	// From has the words that become To, which may exist already.
	From []string `json:",omitempty"`
	To   string   `json:",omitempty"`
}

// A Statement gives some words of one image their states.
type Statement struct {
	Image                    string
	Present, Absent, Unknown []string `json:",omitempty"`
}

// Others says what becomes of the words that a statement does not name.
type Others string

// The choices for Others.
const (
	// OthersAuto takes the first tags that a person gives an image for all that it has, and is otherwise OthersKept.
	OthersAuto Others = "auto"
	// OthersAbsent takes the unknown words for absent.
	OthersAbsent Others = "absent"
	// OthersKept leaves them as they are.
	OthersKept Others = "keep"
)

// Edited returns the dataset after some edits. New words join the vocabulary, and an untagged image
// starts to train, unless it is a copy of a test image. Images and words that it lacks are passed over.
func (d *Dataset) Edited(edits ...Edit) *Dataset {
	if len(edits) == 0 {
		return d
	}
	e := newEditor(d)
	for _, edit := range edits {
		for _, word := range edit.From {
			e.rename(word, edit.To)
		}
		for _, s := range edit.Statements {
			if row, held := e.rows[s.Image]; held {
				e.apply(row, s, edit)
			}
		}
	}
	return e.WithRoles(e.roles)
}

// RowsByID returns the row of each id.
func (d *Dataset) RowsByID() map[string]int {
	rows := make(map[string]int, len(d.Images))
	for row, image := range d.Images {
		rows[image.ID] = row
	}
	return rows
}

// An editor owns its columns, but shares each row's lists with the original: it replaces them, and never writes to one.
type editor struct {
	Dataset
	roles   []Role
	rows    map[string]int
	numbers map[string]int32
	copies  map[int][]int
}

func newEditor(d *Dataset) *editor {
	e := &editor{Dataset: *d, roles: d.Roles(), rows: d.RowsByID(), copies: map[int][]int{}}
	e.Words, e.Tags, e.Truth = slices.Clone(d.Words), slices.Clone(d.Tags), slices.Clone(d.Truth)
	e.Untagged = nil // It would go stale. roles stands in for it.
	e.Coverage = make([]Coverage, len(d.Images))
	copy(e.Coverage, d.Coverage)
	e.numberWords()
	for _, group := range d.Copies {
		for _, row := range group {
			e.copies[row] = group
		}
	}
	return e
}

func (e *editor) numberWords() {
	e.numbers = make(map[string]int32, len(e.Words))
	for number, word := range e.Words {
		e.numbers[word] = int32(number)
	}
}

func (e *editor) number(word string) int32 {
	if _, known := e.numbers[word]; !known {
		e.numbers[word], e.Words = int32(len(e.Words)), append(e.Words, word)
	}
	return e.numbers[word]
}

func (e *editor) apply(row int, s Statement, edit Edit) {
	c := &e.Coverage[row]
	c.Partial = c.Partial || e.roles[row] == Untagged
	describes := edit.Others == OthersAuto && edit.Origin != FromModel && len(s.Present) > 0 &&
		!e.Described(row) && len(e.withoutGuesses(row)) == 0
	switch {
	case edit.Others == OthersAbsent && edit.Origin != FromModel && (!c.Complete() || c.By.Rest == FromModel):
		c.Partial, c.Unknown, c.By.Rest = false, nil, edit.Origin
	case describes, edit.Others == OthersAbsent && c.Partial:
		c.Partial, c.By.Rest = false, edit.Origin
	}
	for state, words := range [][]string{Absent: s.Absent, Present: s.Present, Unknown: s.Unknown} {
		for _, word := range words {
			e.set(row, e.number(word), State(state), edit.Origin)
		}
	}
	e.recast(row)
}

// set is state for a fresh judgement, which may also confirm a tag and correct the truth.
func (e *editor) set(row int, word int32, state State, origin Origin) {
	by := &e.Coverage[row].By
	again := holds(e.Tags[row], word) && !holds(by.Model, word)
	e.state(row, word, state, origin)
	by.Confirmed = including(by.Confirmed, word, again && state == Present && origin == FromUser)
	if e.Truth != nil && state != Unknown && origin == FromUser && holds(e.Judged, word) {
		e.Truth[row] = including(e.Truth[row], word, state == Present)
	}
}

func (e *editor) state(row int, word int32, state State, origin Origin) {
	c, stated := &e.Coverage[row], state != Unknown
	e.Tags[row] = including(e.Tags[row], word, state == Present)
	c.Absent = including(c.Absent, word, state == Absent)
	c.Unknown = including(c.Unknown, word, state == Unknown)
	c.By.User = including(c.By.User, word, stated && origin == FromUser)
	c.By.Model = including(c.By.Model, word, stated && origin == FromModel)
}

// recast gives a row the role that suits what is now known of it.
func (e *editor) recast(row int) {
	c := e.Coverage[row]
	blank := c.Partial && len(e.Tags[row])+len(c.Absent) == 0
	switch role := e.roles[row]; {
	case blank && role == Training && row < e.Loaded():
		e.roles[row], e.Coverage[row] = Untagged, Coverage{}
	case !blank && role == Untagged:
		e.roles[row] = Training
		if slices.Contains(Pick(e.roles, e.copies[row]), Test) {
			e.roles[row] = Test
		}
		if e.Truth != nil {
			e.Unjudged = including(e.Unjudged, row, true)
		}
	}
}

// including returns an ascending list with or without an item. It never writes to the list.
func including[T int | int32](ascending []T, item T, wanted bool) []T {
	at, found := slices.BinarySearch(ascending, item)
	switch {
	case found == wanted:
		return ascending
	case wanted:
		return slices.Concat(ascending[:at], []T{item}, ascending[at:])
	}
	return slices.Concat(ascending[:at], ascending[at+1:])
}
