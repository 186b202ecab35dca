package export

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/engine/pipeline"
)

// Script returns the commands that rebuild a session's current objects, one for each, with every setting.
func Script(ctx context.Context, s *session.Session) (string, error) {
	s = s.Clone()
	// An object that the tagger does not use is current too, if it was chosen.
	var current [pipeline.Stages]session.Object
	for last := pipeline.Features; last < pipeline.Stages; last++ {
		if last != pipeline.Tagger && s.Chosen[last] == 0 {
			continue
		}
		chain, err := s.Current(ctx, last)
		if err != nil {
			return "", err
		}
		for stage, o := range chain.Objects {
			if o.ID != 0 {
				current[stage] = o
			}
		}
	}
	lines := withGo(s.DataCommands(current[pipeline.Dataset].ID), s)
	for _, o := range current[pipeline.Features:] {
		if i := slices.IndexFunc(o.Step.Imported, func(f pipeline.Imported) bool { return f.Path == "" }); i >= 0 {
			return "", fmt.Errorf("%s was made by Go, and is in no file that a script could read; "+
				"export it and import that file, or use save", o.Step.Imported[i].Name)
		}
		if o.ID != 0 {
			lines = append(lines, s.Commands(o)...)
		}
	}
	return strings.Join(lines, "\n") + "\n", nil
}

var readsObjects = regexp.MustCompile(`egsh\.(Run|Rows|Data|Features|Points|WordPoints|Distances|Graph|Scores)\b`)

// withGo adds the session's Go after the commands that make its data, which the Go may read.
func withGo(data []string, s *session.Session) []string {
	lines, changesData := slices.Clone(data), false
	for _, source := range s.Code {
		text := "go {\n" + strings.Trim(source.Text, "\n") + "\n}"
		if slices.Contains(s.Declined, source) {
			text = "# This came with a saved session, and was not run:\n# " +
				strings.NewReplacer("\r", "", "\n", "\n# ").Replace(text)
		} else if strings.Contains(source.Text, ".Run(") || strings.Contains(source.Text, ".Put") {
			changesData = true
		}
		lines = append(lines, text)
	}
	// The objects that the Go read when it first ran may not be those that it finds here.
	reads := func(source session.Snippet) bool { return readsObjects.MatchString(source.Text) }
	if slices.ContainsFunc(s.Code, reads) && len(s.Declined) == 0 {
		for _, method := range slices.Sorted(maps.Keys(s.Versions)) {
			if version := s.Versions[method]; version != "" {
				lines = append(lines, fmt.Sprintf("go egsh.Expect(%q, %q)", method, version))
			}
		}
	}
	if changesData { // Loading again clears whatever it chose.
		lines = append(lines, data...)
	}
	return lines
}
