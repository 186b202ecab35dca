// Package setting declares settings as data. Parsing, checks, completion,
// help, sweeps, saving and the reference pages all read the same Spec.
package setting

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Type is the kind of value that a setting takes.
type Type string

// The types of settings.
const (
	IntType    Type = "integer"
	FloatType  Type = "number"
	BoolType   Type = "true or false"
	ChoiceType Type = "choice"
	TextType   Type = "text"
	PathType   Type = "path"
)

// A Spec declares one setting.
type Spec struct {
	Name     string
	Help     string
	Type     Type
	Default  string   // in canonical form
	Min, Max float64  // inclusive bounds of a number
	Choices  []string // every value of a choice, or the words that may stand for a number
	From     string   // the registry whose names are further choices
	IsList   bool     // takes [a,b,c] as well as one value
	Search   []string // the values that tune tries when given none
	Former   string   // what sessions saved before the setting existed take, if not the default
	// Read, unless nil, takes the place of Parse's checks, for text that has a form of its own.
	Read func(text string) (canonical string, err error) `json:"-"`
}

// Int declares a whole number from lo to hi.
func Int(name string, value, lo, hi int, help string) Spec {
	return Spec{Name: name, Help: help, Type: IntType, Default: strconv.Itoa(value), Min: float64(lo), Max: float64(hi)}
}

// Float declares a number from lo to hi.
func Float(name string, value, lo, hi float64, help string) Spec {
	return Spec{Name: name, Help: help, Type: FloatType, Default: FormatFloat(value), Min: lo, Max: hi}
}

// Bool declares a switch.
func Bool(name string, value bool, help string) Spec {
	return Spec{
		Name: name, Help: help, Type: BoolType, Default: strconv.FormatBool(value), Choices: []string{"true", "false"},
	}
}

// Choice declares one of several words; the first is the default.
func Choice(name string, choices []string, help string) Spec {
	return Spec{Name: name, Help: help, Type: ChoiceType, Default: choices[0], Choices: choices}
}

// Text declares free text.
func Text(name, value, help string) Spec {
	return Spec{Name: name, Help: help, Type: TextType, Default: value}
}

// Path declares a file or folder, by default none.
func Path(name, help string) Spec {
	return Spec{Name: name, Help: help, Type: PathType}
}

// Seed declares the seed of whatever is random.
func Seed(help string) Spec { return Int("seed", 1, 0, math.MaxInt32, help) }

// Or lets words such as "auto" stand for a number.
func (s Spec) Or(words ...string) Spec { s.Choices = slices.Concat(s.Choices, words); return s }

// WithDefault replaces the default.
func (s Spec) WithDefault(text string) Spec { s.Default = text; return s }

// Formerly gives a new setting the value at which its method behaves as it did in earlier releases.
func (s Spec) Formerly(text string) Spec { s.Former = text; return s }

// List lets the setting take several values.
func (s Spec) List() Spec { s.IsList = true; return s }

// Registered makes the names in one of the session's registries further choices.
func (s Spec) Registered(registry string) Spec { s.From = registry; return s }

// Tuned gives the values, separated by spaces, that tune tries when given none.
func (s Spec) Tuned(values string) Spec { s.Search = strings.Fields(values); return s }

// FormatFloat gives a number's canonical text.
func FormatFloat(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Parse checks text and returns its canonical form, so that equal values have equal text.
func (s Spec) Parse(text string) (string, error) {
	if s.Read != nil {
		return s.Read(text)
	}
	items := []string{text}
	if s.IsList {
		items = splitList(text)
		if len(items) == 0 && s.Default != "" {
			return "", fmt.Errorf("%s needs at least one value", s.Name)
		}
	}
	for i, item := range items {
		var ok bool
		if items[i], ok = s.parseOne(item); !ok {
			return "", fmt.Errorf("%s must be %s, not %q%s", s.Name, s.Accepts(), item, Suggest(item, s.Choices))
		}
	}
	if len(items) > 1 {
		return "[" + strings.Join(items, ",") + "]", nil
	}
	return strings.Join(items, ""), nil
}

var switchWords = map[string]string{
	"on": "true", "yes": "true", "1": "true", "off": "false", "no": "false", "0": "false",
}

func (s Spec) parseOne(text string) (canonical string, ok bool) {
	if word, known := switchWords[strings.ToLower(text)]; known && s.Type == BoolType {
		return word, true
	}
	if i := slices.IndexFunc(s.Choices, func(c string) bool { return strings.EqualFold(c, text) }); i >= 0 {
		return s.Choices[i], true
	}
	switch s.Type {
	case IntType, FloatType:
		x, err := strconv.ParseFloat(text, 64)
		return FormatFloat(x), err == nil && x >= s.Min && x <= s.Max && (s.Type == FloatType || x == math.Trunc(x))
	case TextType, PathType:
		return text, true
	}
	return "", false
}

// Accepts describes the values that Parse takes.
func (s Spec) Accepts() string {
	text := string(s.Type)
	bounds := " from " + FormatFloat(s.Min) + " to " + FormatFloat(s.Max)
	switch s.Type {
	case IntType:
		text = strings.Join(append([]string{"an integer" + bounds}, s.Choices...), " or ")
	case FloatType:
		text = strings.Join(append([]string{"a number" + bounds}, s.Choices...), " or ")
	case ChoiceType:
		text = "one of " + strings.Join(s.Choices, ", ")
	case PathType:
		text = "a path"
	}
	if s.IsList {
		text += ", or a list of them"
	}
	return text
}

func splitList(text string) []string {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
