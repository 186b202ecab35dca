package commands

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/engine/feature"
	"egsh/engine/graph"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

func init() {
	Builtins.Add(Command{
		Info: about("help", "list the commands, or describe a command or method"), Group: Shell,
		Usage: "[TOPIC]", MaxArgs: 2,
		Help: "A topic is a command, a method such as kcca, a setting such as gamma, or one of features, " +
			"kernels, projections, weights, taggers and metrics.",
		Examples: []string{"help", "help sweep", "help 2pknn", "help gamma", "help metrics"},
		Takes:    topics, Run: help,
	})
}

// A family is the methods of one kind.
type family struct {
	topic, title string
	verb         string // that chooses one, if any
	members      []method.Info
}

func families(m pipeline.Methods) []family {
	all := []family{
		{"features", "Features", "extract", m.Features.Infos()},
		{"kernels", "Kernels", "", m.Kernels.Infos()},
		{"projections", "Projections", "fit", m.Projections.Infos()},
		{"weights", "Link weights", "", m.LinkWeights.Infos()},
		{"taggers", "Taggers", "tagger", m.Taggers.Infos()},
		{"metrics", "Metrics", "", m.Metrics.Infos()},
	}
	for _, f := range all {
		for i, info := range f.members {
			f.members[i].Settings = m.Specs(info)
		}
	}
	return all
}

func topics(c *Call) []string {
	all := c.Host.Commands().Names()
	for _, f := range families(c.Session.Methods) {
		all = append(all, f.topic)
		for _, member := range f.members {
			all = append(all, member.Name)
		}
	}
	return all
}

// documented returns a command's settings with those of the one method that it always stands for.
func documented(command Command, m pipeline.Methods) setting.Specs {
	switch command.Name {
	case "graph":
		return m.Specs(graph.Info)
	case "extract":
		return slices.Concat(feature.Specs(m.Features.All()), command.Settings)
	}
	return command.Settings
}

func settingsTable(specs setting.Specs) *result.Table {
	t := result.NewTable("setting", "default", "meaning", "-values")
	for _, spec := range specs {
		meaning := spec.Help
		if spec.Type == setting.ChoiceType {
			meaning += " (" + strings.Join(spec.Choices, ", ") + ")"
		}
		t.Add(spec.Name, spec.Default, meaning, spec.Accepts())
	}
	return t
}

func (f family) table() *result.Table {
	t := result.NewTable("name", "summary")
	for _, member := range f.members {
		t.Add(member.Name, member.Summary)
	}
	return t
}

func help(_ context.Context, c *Call) (*result.Output, error) {
	if len(c.Args) == 0 {
		return overview(c.Host.Commands()), nil
	}
	topic, r := c.Args[len(c.Args)-1], &result.Output{}
	describe := func(text string, specs setting.Specs) {
		if r.Text = strings.TrimSpace(r.Text + "\n\n" + text); len(specs) > 0 {
			r.Tables = append(r.Tables, settingsTable(specs))
		}
	}
	if command, err := Find(c.Host.Commands(), topic); err == nil {
		describe(strings.TrimSpace(command.Name+" "+command.Usage)+"\n\n"+sentence(command.Summary)+" "+command.Help+
			"\n\nExamples:\n  "+strings.Join(command.Examples, "\n  "), documented(command, c.Session.Methods))
	}
	for _, f := range families(c.Session.Methods) {
		if f.topic == topic || f.verb == topic && topic != "" {
			r.Tables = append(r.Tables, f.table())
		}
		if i := slices.IndexFunc(f.members, func(m method.Info) bool { return m.Name == topic }); i >= 0 {
			describe(strings.TrimSpace(f.verb+" "+topic)+": "+f.members[i].Summary, f.members[i].Settings)
		}
	}
	if r.Text != "" || r.Tables != nil {
		return r, nil
	}
	if t := ownersTable(c, topic); len(t.Rows) > 0 {
		return result.Of(t), nil
	}
	return nil, setting.Unknown("command, method or setting", topic, topics(c))
}

// ownersTable describes a setting in each command and method that has one of that name.
func ownersTable(c *Call, name string) *result.Table {
	t := result.NewTable("of", "default", "meaning", "values")
	add := func(owner string, specs setting.Specs) {
		if spec, ok := specs.Find(name); ok {
			t.Add(owner, spec.Default, spec.Help, spec.Accepts())
		}
	}
	for _, command := range c.Host.Commands().All() {
		add(command.Name, documented(command, c.Session.Methods))
	}
	for _, f := range families(c.Session.Methods) {
		for _, member := range f.members {
			if f.verb == "fit" || f.verb == "tagger" {
				add(f.verb+" "+member.Name, member.Settings)
			}
		}
	}
	return t
}

func sentence(summary string) string {
	letters := []rune(summary + ".")
	return strings.ToUpper(string(letters[:1])) + string(letters[1:])
}

// usualOrder is the order of work, in which help lists a group's commands.
var usualOrder = strings.Fields(`load fetch add split extract import export  fit graph link tagger rwr set
	annotate neighbours search explain show plot  eval results sweep tune compare audit published assert report
	ls info use rm save open run go let for if echo history help quit`)

// members returns a group's commands in the usual order, and then any others.
func (g Group) members(registry *method.Registry[Command]) []Command {
	members := slices.DeleteFunc(registry.All(), func(c Command) bool { return c.Group != g })
	place := func(c Command) uint { return uint(slices.Index(usualOrder, c.Name)) }
	slices.SortStableFunc(members, func(a, b Command) int { return cmp.Compare(place(a), place(b)) })
	return members
}

func overview(registry *method.Registry[Command]) *result.Output {
	t := result.NewTable("group", "command", "summary")
	for _, group := range Groups {
		for _, command := range group.members(registry) {
			t.Add(string(group), command.Name, command.Summary)
		}
	}
	t.Caption = "help COMMAND gives settings and examples. To start: load demo; fit kcca; annotate 42"
	return result.Of(t)
}
