package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[\[\]{"])`)

// IsJSON reports whether text starts as a JSON object does, or a list of objects, lists or strings.
func IsJSON(text string) bool { return jsonStart.MatchString(text) }

// A Member is a key of an object, or an item of an array, which has no key.
type Member struct {
	Key    string
	Value  json.RawMessage
	Offset int // of the value, in the text that JSONValues read
}

// JSONValues returns the one value of a JSON file, or each of JSON Lines.
func JSONValues(text string) ([]Member, error) {
	var values []Member
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		start := decoder.InputOffset()
		if err := decoder.Decode(&value); err == io.EOF {
			return values, nil
		} else if err != nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[start:]), &value)); ok {
				start += max(syntax.Offset-1, 0)
			}
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:start], "\n"), err)
		}
		values = append(values, Member{Value: value, Offset: int(decoder.InputOffset()) - len(value)})
	}
}

// IsObject reports whether the value is an object.
func (m Member) IsObject() bool { return len(m.Value) > 0 && m.Value[0] == '{' }

// IsList reports whether the value is an array.
func (m Member) IsList() bool { return len(m.Value) > 0 && m.Value[0] == '[' }

// IsListOf reports whether the value is an array whose first item starts with one of some characters.
func (m Member) IsListOf(starts string) bool {
	return m.IsList() && strings.IndexByte(starts, bytes.TrimSpace(m.Value[1:])[0]) >= 0
}

// Members lists the inside of an object or array in the order written. Any other value has none.
func (m Member) Members() []Member {
	if !m.IsObject() && !m.IsList() {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(m.Value))
	_, _ = decoder.Token() // The value has been checked, so nothing here fails.
	var all []Member
	for decoder.More() {
		var inner Member
		if m.IsObject() {
			key, _ := decoder.Token()
			inner.Key, _ = key.(string)
		}
		if decoder.Decode(&inner.Value) != nil {
			break
		}
		inner.Offset = m.Offset + int(decoder.InputOffset()) - len(inner.Value)
		all = append(all, inner)
	}
	return all
}

// Text returns a string's text, nothing for null, and any other value as written.
func (m Member) Text() string {
	var text string
	if m.IsList() || m.IsObject() || json.Unmarshal(m.Value, &text) != nil {
		return string(m.Value)
	}
	return strings.TrimSpace(text)
}
