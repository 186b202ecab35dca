package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"egsh/engine/graph"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

// Commands returns those that make an object again, under its name and with every setting.
func (s *Session) Commands(o Object) []string { return s.spell(o, true) }

// Recipe writes an object as the commands that make it, with only the settings that differ from their defaults.
func (s *Session) Recipe(o Object) string {
	commands := s.spell(o, false)
	if len(o.Edits) > 0 {
		commands = append(commands, english.Plural(len(o.Edits), "edit", ""))
	}
	return strings.Join(commands, "; ")
}

func (s *Session) spell(o Object, inFull bool) (commands []string) {
	say := func(name, verb string, args []string, settings setting.Values, specs setting.Specs) {
		commands = append(commands, command(name, verb, args, settingWords(settings, specs, inFull)))
	}
	step, name := o.Step, ""
	if inFull && o.Named {
		name = o.Name
	}
	specs, _ := s.SpecsOf(o) // The settings of a method that has gone are all shown.
	switch {
	case o.Stage == pipeline.Tagger && len(step.Imported) > 0:
		say(name, "import", []string{step.Imported[0].Path}, step.Imported[0].Settings, loader.ImportSettings)
	case o.Stage == pipeline.Tagger:
		say(name, "tagger", []string{step.Method}, step.Settings, specs)
	case o.Stage == pipeline.Projection:
		say(name, "fit", []string{step.Method}, step.Settings, specs)
	case o.Stage == pipeline.Features:
		inFiles := slices.DeleteFunc(slices.Clone(step.Imported), func(f pipeline.Imported) bool {
			return f.Path == ""
		})
		for _, f := range inFiles {
			if CheckName(f.Name) != nil {
				f.Name = "" // One that cannot be typed is the one that the file gives.
			}
			say(f.Name, "import", []string{f.Path}, f.Settings, loader.ImportSettings)
		}
		if onlyImported := len(inFiles) == 1 && len(step.Args) == 1; !onlyImported ||
			name != "" && name != step.Args[0] {
			say(name, "extract", step.Args, step.Settings, specs)
		}
	default:
		say(name, step.Method, step.Args, step.Settings, specs)
	}
	for _, edit := range s.respelt(o) {
		say("", "link", []string{endOf(edit.A), endOf(edit.B), fmt.Sprint(edit.Weight)}, nil, nil)
	}
	return commands
}

func endOf(e graph.End) string {
	if e.Image != "" {
		return "id:" + e.Image
	}
	return "word:" + e.Word
}

// settingWords writes settings in the order in which their method declares them.
func settingWords(settings setting.Values, specs setting.Specs, withDefaults bool) (words []string) {
	keys, declared := slices.Sorted(maps.Keys(settings)), specs.Names()
	slices.SortStableFunc(keys, func(a, b string) int {
		return cmp.Compare(slices.Index(declared, a), slices.Index(declared, b))
	})
	for _, key := range keys {
		if spec, known := specs.Find(key); withDefaults || !known || settings[key] != spec.Default {
			words = append(words, key+"="+setting.Quote(settings[key]))
		}
	}
	return words
}

func command(name, verb string, args, settings []string) string {
	words := []string{verb}
	if name != "" {
		words = []string{name, "=", verb}
	}
	for _, arg := range args {
		words = append(words, setting.Quote(arg))
	}
	return strings.Join(append(words, settings...), " ")
}
