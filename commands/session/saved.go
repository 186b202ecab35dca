package session

import (
	"fmt"
	"slices"

	"egsh/engine/work/cache"
)

// Fingerprint identifies the user's work: chosen recipes, results, Go, and the
// tables that have a name or took a search to make. It is empty if there is none.
func (s *Session) Fingerprint() string {
	var parts []any
	for _, o := range s.Objects {
		if !o.Defaulted {
			parts = append(parts, o.Name, o.Step.Method, o.Step.Args, o.Step.Settings, o.Step.Edits, o.Step.Weights)
			if len(o.Edits) > 0 {
				parts = append(parts, o.Edits[len(o.Edits)-1].history)
			}
			for _, f := range o.Step.Imported {
				parts = append(parts, f.Key)
			}
		}
	}
	for _, r := range s.Results {
		parts = append(parts, r.Name, r.Setup, r.Protocol)
	}
	for _, k := range s.Tables {
		if k.IsWork() {
			parts = append(parts, k.Name, fmt.Sprint(k.Table.Rows))
		}
	}
	for _, source := range s.Code {
		parts = append(parts, source.Text)
	}
	if parts == nil {
		return ""
	}
	return string(cache.NewKey(parts...))
}

// IsWork reports whether a table has a name, or took a search to make.
func (k Kept) IsWork() bool {
	return k.Name != "" || slices.Contains([]string{"sweep", "tune", "table", "replay"}, k.Verb)
}

// Unsaved reports whether the session holds work that no file does.
func (s *Session) Unsaved() bool {
	now := s.Fingerprint()
	return now != "" && now != s.Saved
}
