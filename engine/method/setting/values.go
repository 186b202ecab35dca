package setting

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Specs are the settings of one method or command.
type Specs []Spec

// Find returns the setting with a name.
func (specs Specs) Find(name string) (Spec, bool) {
	if i := slices.IndexFunc(specs, func(s Spec) bool { return s.Name == name }); i >= 0 {
		return specs[i], true
	}
	return Spec{}, false
}

// Names lists the settings in order.
func (specs Specs) Names() []string {
	names := make([]string, len(specs))
	for i, s := range specs {
		names[i] = s.Name
	}
	return names
}

// Defaults returns every setting at its default.
func (specs Specs) Defaults() Values {
	values := make(Values, len(specs))
	for _, s := range specs {
		values[s.Name] = s.Default
	}
	return values
}

// Parse checks the given settings and fills in the rest with defaults.
func (specs Specs) Parse(given map[string]string) (Values, error) {
	values := specs.Defaults()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		spec, ok := specs.Find(name)
		if !ok {
			return nil, Unknown("setting", name, specs.Names())
		}
		var err error
		if values[name], err = spec.Parse(given[name]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Values are checked settings in canonical text, treated as immutable. Reading
// one that was not declared is a bug, and panics.
type Values map[string]string

// Text returns a setting as it is written.
func (v Values) Text(name string) string {
	text, ok := v[name]
	if !ok {
		panic("undeclared setting " + name)
	}
	return text
}

// Float returns a number, or 0 where a word such as "auto" stands for it.
func (v Values) Float(name string) float64 {
	x, _ := strconv.ParseFloat(v.Text(name), 64)
	return x
}

// Int returns a whole number, or 0 where a word such as "all" stands for it.
func (v Values) Int(name string) int { return int(v.Float(name)) }

// Bool returns a switch.
func (v Values) Bool(name string) bool { return v.Text(name) == "true" }

// Texts returns the items of a list.
func (v Values) Texts(name string) []string { return splitList(v.Text(name)) }

// Floats returns the numbers of a list.
func (v Values) Floats(name string) []float64 {
	var numbers []float64
	for _, item := range v.Texts(name) {
		x, _ := strconv.ParseFloat(item, 64)
		numbers = append(numbers, x)
	}
	return numbers
}

// With returns a copy in which one setting has other canonical text.
func (v Values) With(name, text string) Values {
	changed := Values{}
	maps.Copy(changed, v)
	changed[name] = text
	return changed
}

// Only returns a copy with just the named settings.
func (v Values) Only(names ...string) Values {
	some := make(Values, len(names))
	for _, name := range names {
		some[name] = v.Text(name)
	}
	return some
}

// Unknown is the error for a name that is not among the known ones.
func Unknown(what, name string, known []string) error {
	e := UnknownError{What: what, Name: name, Suggestion: Suggest(name, known)}
	if len(known) <= 24 {
		e.Choices = strings.Join(known, ", ")
	}
	return e
}

// An UnknownError is what Unknown returns.
type UnknownError struct {
	What, Name string
	Suggestion string // as Suggest gives it
	Choices    string // all the known names, if they are few
}

func (e UnknownError) Error() string {
	hint := e.Suggestion
	if hint == "" && e.Choices != "" {
		hint = "; choose from " + e.Choices
	}
	return fmt.Sprintf("no %s named %q%s", e.What, e.Name, hint)
}

// Suggest returns "; did you mean …?" for the known name nearest to a typo, or
// nothing if none is near.
func Suggest(typo string, known []string) string {
	best, limit := "", min(2, len(typo)/2)+1
	for _, name := range known {
		if len(typo) > len(name)+limit {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(typo), strings.ToLower(name)); d < limit {
			best, limit = name, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
