package export

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/engine/graph"
	"egsh/engine/method/setting"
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
	var lines []string
	for _, o := range s.Lineage(current[pipeline.Dataset].ID) {
		lines = append(lines, command(nameOf(o), o.Step.Method, o.Step.Args, o.Step.Settings))
	}
	lines = withGo(lines, s)
	for _, o := range current[pipeline.Features:] {
		if i := slices.IndexFunc(o.Step.Imported, func(f pipeline.Imported) bool { return f.Path == "" }); i >= 0 {
			return "", fmt.Errorf("%s was made by Go, and is in no file that a script could read; export it and import that file, or use save", o.Step.Imported[i].Name)
		}
		if o.ID != 0 {
			lines = append(lines, commandsOf(o)...)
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
			text = "# This came with a saved session, and was not run:\n# " + strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n", "\n# ")
		} else if strings.Contains(source.Text, ".Run(") || strings.Contains(source.Text, ".Put") {
			changesData = true
		}
		lines = append(lines, text)
	}
	// The objects that the Go read when it first ran may not be those that it finds here.
	if slices.ContainsFunc(s.Code, func(source session.Source) bool { return readsObjects.MatchString(source.Text) }) && len(s.Declined) == 0 {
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

func nameOf(o session.Object) string {
	if o.Named {
		return o.Name
	}
	return ""
}

func commandsOf(o session.Object) (lines []string) {
	step, name := o.Step, nameOf(o)
	switch {
	case o.Stage == pipeline.Features:
		for _, f := range step.Imported {
			// A name that cannot be typed is the one that the file gives.
			lines = append(lines, command(map[bool]string{true: f.Name}[session.CheckName(f.Name) == nil], "import", []string{f.Path}, f.Settings))
		}
		if len(step.Imported) == 1 && len(step.Args) == 1 && (name == "" || name == step.Args[0]) {
			return lines
		}
		return append(lines, command(name, "extract", step.Args, step.Settings))
	case o.Stage == pipeline.Projection:
		return []string{command(name, "fit", []string{step.Method}, step.Settings)}
	case o.Stage == pipeline.Graph:
		lines = []string{command(name, "graph", nil, step.Settings)}
		for _, edit := range step.Edits {
			lines = append(lines, command("", "link", []string{endOf(edit.A), endOf(edit.B), fmt.Sprint(edit.Weight)}, nil))
		}
		return lines
	case len(step.Imported) > 0:
		return []string{command(name, "import", []string{step.Imported[0].Path}, step.Imported[0].Settings)}
	}
	return []string{command(name, "tagger", []string{step.Method}, step.Settings)}
}

func endOf(e graph.End) string {
	if e.Image != "" {
		return "id:" + e.Image
	}
	return "word:" + e.Word
}

func command(name, verb string, args []string, settings setting.Values) string {
	words := []string{verb}
	if name != "" {
		words = []string{name, "=", verb}
	}
	for _, arg := range args {
		words = append(words, setting.Quote(arg))
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		words = append(words, key+"="+setting.Quote(settings[key]))
	}
	return strings.Join(words, " ")
}
