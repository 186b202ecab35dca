package commands

import (
	"fmt"
	"strings"

	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

const generatedBy = "<!-- Generated from the declarations in the code by `make docs`. -->\n\n"

// CommandReference returns docs/commands.md.
func CommandReference(registry *method.Registry[Command]) string {
	var page strings.Builder
	page.WriteString(generatedBy + "# Commands\n\n[The language](language.md) says how they are written, " +
		"and [Methods](methods.md) lists the settings of each projection and tagger.\n")
	for _, group := range Groups {
		heading := "\n## " + string(group) + "\n"
		for _, command := range group.members(registry) {
			fmt.Fprintf(&page, "%s\n### %s\n\n`%s`\n\n%s\n", heading, command.Name,
				strings.TrimSpace(command.Name+" "+command.Usage),
				strings.TrimSpace(sentence(command.Summary)+" "+command.Help))
			if heading = ""; command.Alias != "" {
				fmt.Fprintf(&page, "It is also called `%s`.\n", command.Alias)
			}
			fmt.Fprintf(&page, "\n```\n%s\n```\n", strings.Join(command.Examples, "\n"))
			writeSettings(&page, documented(command, pipeline.Builtins()))
		}
	}
	return page.String()
}

// MethodReference returns docs/methods.md.
func MethodReference() string {
	var page strings.Builder
	page.WriteString(generatedBy + "# Methods\n\n[Mathematics](mathematics.md) gives the formulas, " +
		"and [Features](features.md) defines each feature.\n")
	for _, f := range families(pipeline.Builtins()) {
		fmt.Fprintf(&page, "\n## %s\n", f.title)
		if f.verb == "fit" || f.verb == "tagger" {
			for _, m := range f.members {
				fmt.Fprintf(&page, "\n### %s %s\n\n%s\n", f.verb, m.Name, sentence(m.Summary))
				writeSettings(&page, m.Settings)
			}
			continue
		}
		page.WriteString("\n| Name | What it is |\n|---|---|\n")
		for _, m := range f.members {
			fmt.Fprintf(&page, "| `%s` | %s |\n", m.Name, cell(m.Summary))
		}
	}
	return page.String()
}

func writeSettings(page *strings.Builder, specs setting.Specs) {
	if len(specs) > 0 {
		page.WriteString("\n| Setting | Default | Takes | Meaning |\n|---|---|---|---|\n")
	}
	for _, spec := range specs {
		fmt.Fprintf(page, "| `%s` | %s | %s | %s |\n", spec.Name, cell(spec.Default), cell(spec.Accepts()),
			cell(spec.Help))
	}
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
