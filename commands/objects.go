package commands

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/simd"
)

func init() {
	Builtins.Add(Command{
		Info: about("ls", "list the objects, with what each is built on"), Group: Shell,
		Examples: []string{"ls"}, Run: list,
	})
	Builtins.Add(Command{
		Info: about("info", "describe an object, a result, or the shell itself",
			setting.Int("n", 10, 1, 1e6, "directions or words to list")), Group: Shell,
		Usage: "[NAME]", MaxArgs: 1,
		Help: "dataset, features, projection, graph and tagger mean the current one. With no name, " +
			"info says which vector code runs and where the cache is.",
		Examples: []string{"info", "info projection"},
		Takes:    namesAndStages, Run: info,
	})
	Builtins.Add(Command{
		Info: about("use", "make an object current, with all that it is built on"), Group: Shell,
		Usage: "NAME", MinArgs: 1, MaxArgs: 1,
		Examples: []string{"lin = fit cca; fit kcca; use lin"},
		Takes:    objectNames,
		Run: func(ctx context.Context, c *Call) (*result.Output, error) {
			if err := c.Session.Use(c.Args[0]); err != nil {
				return nil, err
			}
			o, err := c.Session.Lookup(ctx, c.Args[0])
			return result.Of(lineageTable(c.Session, o)), err
		},
	})
	Builtins.Add(Command{
		Info: about("rm", "remove results, or objects with all that is built on them"), Group: Shell,
		Usage: "NAME…", MinArgs: 1, MaxArgs: Any,
		Examples: []string{"lin = fit cca; rm lin"},
		Takes:    names,
		Run: func(_ context.Context, c *Call) (*result.Output, error) {
			var removed []string
			for _, name := range c.Args {
				gone, err := c.Session.Remove(name)
				if err != nil && !slices.Contains(removed, name) {
					return nil, err
				}
				removed = append(removed, gone...)
			}
			return result.Of(result.NewTable("removed").Add(removed)), nil
		},
	})
}

func list(_ context.Context, c *Call) (*result.Output, error) {
	// A copy shows the objects as the next question would find them, without making its defaults.
	view := c.Session.Clone()
	chain, _ := view.Current(context.Background(), pipeline.Tagger)
	listed := map[int]bool{}
	for _, o := range c.Session.Objects {
		for _, input := range view.Lineage(o.ID) {
			listed[input.ID] = true
		}
	}
	t := result.NewTable("name", "kind", "current", "on", "recipe")
	for _, o := range view.Objects {
		if !listed[o.ID] {
			continue
		}
		var current, input any
		if view.Chosen[o.Stage] == o.ID {
			current = "chosen"
		} else if chain.Objects[o.Stage].ID == o.ID {
			current = "default"
		}
		if o.Input != 0 {
			input = view.ByID(o.Input).Name
		}
		t.Add(o.Name, o.Stage.String(), current, input, view.Recipe(o))
	}
	if len(t.Rows) == 0 {
		t.Caption = "Nothing is loaded; try load demo."
	}
	return result.Of(t), nil
}

func lineageTable(s *session.Session, o session.Object) *result.Table {
	t := result.NewTable("name", "kind", "recipe")
	for _, input := range s.Lineage(o.ID) {
		t.Add(input.Name, input.Stage.String(), s.Recipe(input))
	}
	return t
}

func info(ctx context.Context, c *Call) (*result.Output, error) {
	if len(c.Args) == 0 || c.Args[0] == "shell" && c.Session.Object("shell") == nil {
		return shellInfo(c), nil
	}
	name := c.Args[0]
	if r := c.Session.Result(name); r != nil {
		setup := result.NewTable("setting", "value")
		for _, f := range r.Setup {
			name, ofLoad := strings.CutPrefix(f.Name, "load.")
			if spec, _ := loader.Settings.Find(name); f.Value != "" && (!ofLoad || f.Value != spec.Default) {
				setup.Add(f.Name, f.Value)
			}
		}
		return result.Of(session.ResultsTable([]session.Result{*r}), setup), nil
	}
	if kept := c.Session.Table(name); kept != nil && kept.Name == name {
		return result.Of(kept.Table), nil
	}
	o, err := c.Session.Lookup(ctx, name)
	if err != nil {
		return nil, err
	}
	chain, err := c.Session.Through(ctx, name, o.Stage)
	if err != nil {
		return nil, err
	}
	summary, err := summarise(ctx, c.Session, chain, o.Stage)
	if err != nil {
		return nil, err
	}
	var details *result.Table
	switch o.Stage {
	case pipeline.Dataset:
		details = commonWordsTable(o.Data, c.Settings.Int("n"))
	case pipeline.Projection:
		details, err = directionsTable(ctx, chain, c.Settings.Int("n"))
	}
	lineage := lineageTable(c.Session, o)
	if lineage.Title = "lineage"; o.Stage != pipeline.Dataset && o.Stage != pipeline.Tagger {
		specs, _ := c.Session.SpecsOf(o)
		for _, spec := range specs {
			lineage.Caption += spec.Name + "=" + chain.Steps[o.Stage].Settings[spec.Name] + " "
		}
		lineage.Caption = strings.TrimSpace(lineage.Caption)
	}
	return result.Of(slices.DeleteFunc([]*result.Table{summary, details, lineage},
		func(t *result.Table) bool { return t == nil })...), err
}

func shellInfo(c *Call) *result.Output {
	dir, inMemory, onDisk := c.Host.Store().Usage()
	t := result.NewTable("version", "vector code", "cores", "in memory", "on disk", "-cache")
	if t.Caption = "The disk cache is in " + dir + "."; dir == "" {
		t.Caption = "The disk cache is off."
	}
	return result.Of(t.Add(c.Host.Version(), simd.Path(), runtime.GOMAXPROCS(0), humanize.IBytes(uint64(inMemory)),
		humanize.IBytes(uint64(onDisk)), dir))
}
