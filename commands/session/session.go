// Package session keeps a user's named objects and results, and decides which are current.
//
// A Session holds recipes, not values, which live in the cache. It is therefore
// cheap to copy, and that is how a failed command is undone and how a sweep
// tries a setting without making it.
package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

// An Object is a named recipe.
type Object struct {
	ID    int
	Name  string
	Stage pipeline.Stage
	Step  pipeline.Step
	Input int // the ID of the object that it is built on, or 0
	// Named and Defaulted say that the user gave the name, and that the user did not give the recipe.
	Named, Defaulted bool
	Data             *dataset.Dataset `json:"-"` // a dataset's value

	// Edits are the changes to a loaded dataset's tags, oldest first. Its splits and additions share them.
	Edits []Edit `json:"-"`
	// Inherited counts the edits that came before a split or an addition.
	Inherited int `json:",omitempty"`
	// Unedited is Data as it was made, or nil if no edit has come since.
	Unedited *dataset.Dataset `json:"-"`
}

// A Kept table is the output of an earlier command, under a name that the user gave or under its verb.
type Kept struct {
	Name, Verb string
	Table      *result.Table
}

// A Snippet is a piece of Go, with the place where it starts. One typed at a prompt has no file.
type Snippet struct {
	File string
	Line int
	Text string
}

// A Session is everything that a user has made.
type Session struct {
	Methods pipeline.Methods `json:"-"`
	Objects []Object         // oldest first
	Results []Result
	Tables  []Kept // the latest last
	// Code is the Go that must be run again, in order, to restore the methods that scripts registered.
	Code []Snippet
	// Declined is the Code that came with an opened file, and that the user did not agree to run.
	Declined []Snippet
	// Versions has that of each scripted method, by kind and name, to tell whether Code restores it. It is treated
	// as immutable.
	Versions map[string]string

	// Chosen has the ID of each stage's object, or 0 where it is left to its default.
	Chosen [pipeline.Stages]int
	// DefaultProjection is the method used while none is chosen, with its own
	// tagger. It is empty until the user turns to one, and the tagger is then auto.
	DefaultProjection string
	// Saved is the Fingerprint of the work when it was last saved or opened.
	Saved string
	// announced has the defaults that the user has been told of.
	announced [pipeline.Stages]int
}

// New returns an empty session with the built-in methods.
func New() *Session { return &Session{Methods: pipeline.Builtins()} }

// Clone returns a session that can be changed without touching s.
func (s *Session) Clone() *Session {
	c := *s
	c.Objects, c.Results, c.Tables = slices.Clone(s.Objects), slices.Clone(s.Results), slices.Clone(s.Tables)
	c.Code = slices.Clone(s.Code)
	return &c
}

// ByID returns an object, or nil. The pointer is good until one is added or removed.
func (s *Session) ByID(id int) *Object {
	return find(s.Objects, func(o Object) bool { return o.ID == id })
}

// Object returns the named object, or nil.
func (s *Session) Object(name string) *Object {
	return find(s.Objects, func(o Object) bool { return o.Name == name })
}

// Result returns the named result, or nil.
func (s *Session) Result(name string) *Result {
	return find(s.Results, func(r Result) bool { return r.Name == name })
}

// Table returns the table kept under a name, or the latest that a verb gave, or nil.
func (s *Session) Table(name string) *Kept {
	if kept := find(s.Tables, func(k Kept) bool { return k.Name == name }); kept != nil {
		return kept
	}
	return find(s.Tables, func(k Kept) bool { return k.Verb == name })
}

// find returns the last match.
func find[T any](items []T, match func(T) bool) *T {
	for i, item := range slices.Backward(items) {
		if match(item) {
			return &items[i]
		}
	}
	return nil
}

// Keep remembers a command's table, in place of the last unnamed one from the same verb.
func (s *Session) Keep(name, verb string, table *result.Table) {
	s.release(name)
	s.Tables = slices.DeleteFunc(s.Tables, func(k Kept) bool { return k.Name == "" && k.Verb == verb })
	s.Tables = append(s.Tables, Kept{name, verb, table})
}

// Names lists the objects, results and named tables.
func (s *Session) Names() (names []string) {
	for _, o := range s.Objects {
		names = append(names, o.Name)
	}
	for _, r := range s.Results {
		names = append(names, r.Name)
	}
	for _, k := range s.Tables {
		if k.Name != "" {
			names = append(names, k.Name)
		}
	}
	return names
}

// Unknown is the error for a name that no object has.
func (s *Session) Unknown(name string) error {
	if _, isStage := pipeline.ParseStage(name); isStage {
		return fmt.Errorf("%s is a kind of object; give the name of one, as ls lists them", name)
	}
	if s.Result(name) != nil {
		return fmt.Errorf("%s is a result, which keeps scores and no pipeline; "+
			"info %[1]s gives its settings, and ls the objects", name)
	}
	if slices.Contains(s.Names(), name) {
		return fmt.Errorf("%s is a table, not an object; ls lists the objects", name)
	}
	return setting.Unknown("object or result", name, s.Names())
}

var validName = regexp.MustCompile(`^[\pL\pN_]+$`)

// CheckName refuses a name that could not be told from something else later.
func CheckName(name string) error {
	if _, isStage := pipeline.ParseStage(name); isStage {
		return fmt.Errorf("%s always means the current %[1]s; pick another name", name)
	}
	if _, err := strconv.Atoi(name); err == nil || !validName.MatchString(name) {
		return fmt.Errorf("%q cannot be a name: use letters, digits and _, and not digits alone", name)
	}
	return nil
}

// freshName returns the prefix with the next number.
func (s *Session) freshName(prefix string, from int) string {
	names := s.Names()
	for n := from; ; n++ {
		if name := prefix + strconv.Itoa(n); !slices.Contains(names, name) {
			return name
		}
	}
}

// release frees a name for reuse. An object or result that had it lives on under another.
func (s *Session) release(name string) {
	if name == "" {
		return
	}
	if o := s.Object(name); o != nil {
		o.Name, o.Named = s.nameFor(*o), false
	}
	if r := s.Result(name); r != nil {
		r.Name = s.freshName("r", 1+slices.IndexFunc(s.Results, func(r Result) bool { return r.Name == name }))
	}
	s.Tables = slices.DeleteFunc(s.Tables, func(k Kept) bool { return k.Name == name })
}

var notInName = regexp.MustCompile(`[^\pL\pN_]+`)

func (s *Session) nameFor(o Object) string {
	switch {
	case o.Stage == pipeline.Features:
		return s.freshName("features", 1)
	case o.Step.Method != "load":
		return s.freshName(o.Step.Method, 1)
	}
	name := notInName.ReplaceAllString(o.Data.Name, "_")
	if CheckName(name) == nil && !slices.Contains(s.Names(), name) {
		return name
	}
	return s.freshName(name+"_", 2)
}

// add makes an object, or finds the unnamed one with the same recipe, and returns its ID.
func (s *Session) add(o Object) int {
	same := find(s.Objects, func(old Object) bool {
		return (old.Name == o.Name || !old.Named && o.Name == "") && old.Stage == o.Stage && old.Input == o.Input &&
			old.Step.Equal(o.Step) && old.Inherited == o.Inherited && old.Unedited == nil
	})
	if same != nil {
		same.Data, same.Defaulted = o.Data, same.Defaulted && o.Defaulted
		return same.ID
	}
	s.release(o.Name)
	if o.Named = o.Name != ""; !o.Named {
		o.Name = s.nameFor(o)
	}
	if o.ID = 1; len(s.Objects) > 0 {
		o.ID = s.Objects[len(s.Objects)-1].ID + 1
	}
	s.Objects = append(s.Objects, o)
	return o.ID
}

// Lineage returns an object's inputs, the first dataset first, and then the object.
func (s *Session) Lineage(id int) (lineage []Object) {
	for o := s.ByID(id); o != nil; o = s.ByID(o.Input) {
		lineage = append(lineage, *o)
	}
	slices.Reverse(lineage)
	return lineage
}

// Remove deletes a result, a table, or an object with all that is built on it. It returns the names that went.
func (s *Session) Remove(name string) ([]string, error) {
	if !slices.Contains(s.Names(), name) {
		return nil, s.Unknown(name)
	}
	if s.Object(name) != nil {
		s.settle()
	}
	before := s.Names()
	if o := s.Object(name); o != nil {
		whole, id, input := s.Clone(), o.ID, o.Input
		s.Objects = slices.DeleteFunc(s.Objects, func(o Object) bool {
			return slices.ContainsFunc(whole.Lineage(o.ID), func(input Object) bool { return input.ID == id })
		})
		if whole.Chosen[pipeline.Dataset] != 0 && s.ByID(s.Chosen[pipeline.Dataset]) == nil {
			s.Chosen[pipeline.Dataset] = input // A split or an addition gives way to what it was made from.
		}
		for stage := range pipeline.Stages {
			if s.ByID(s.Chosen[stage]) == nil {
				s.Chosen[stage] = 0
			}
		}
		s.announced = [pipeline.Stages]int{}
	}
	s.Results = slices.DeleteFunc(s.Results, func(r Result) bool { return r.Name == name })
	s.Tables = slices.DeleteFunc(s.Tables, func(k Kept) bool { return k.Name == name })
	after := s.Names()
	return slices.DeleteFunc(before, func(name string) bool { return slices.Contains(after, name) }), nil
}

// settle lets every chosen object follow its inputs now, and not at the next question.
func (s *Session) settle() {
	for stage := pipeline.Features; stage < pipeline.Stages; stage++ {
		if s.Chosen[stage] != 0 {
			_, _ = s.Current(context.Background(), stage) // One that cannot follow stays where it is.
		}
	}
}

// ErrNoDataset is the error of any command that comes before load.
var ErrNoDataset = errors.New("no dataset is loaded; try load demo")

// Data returns the current dataset.
func (s *Session) Data() (*dataset.Dataset, error) {
	if o := s.ByID(s.Chosen[pipeline.Dataset]); o != nil {
		return o.Data, nil
	}
	return nil, ErrNoDataset
}
