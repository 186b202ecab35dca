package commands

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"egsh/commands/result"
	"egsh/engine/loader"
	"egsh/engine/loader/fetch"
	"egsh/engine/pipeline"
)

func init() {
	Builtins.Add(Command{
		Info: about("load", "load a dataset, and clear every choice", loader.Settings...), Group: Data,
		Usage: "NAME|PATH", MinArgs: 1, MaxArgs: 1, Names: true, TakesPaths: true,
		Help: "A name is looked for in $EGSH_DATA, then ./data, then your data folder. " +
			"demo is drawn by the program, and needs no download.",
		Examples: []string{"load demo", "load corel5k words=371", "load ./photos tags=tags.csv"},
		Takes:    func(*Call) []string { return loader.Names() },
		Run:      load,
	})
	Builtins.Add(Command{
		Info: about("split", "draw a new training and test split", loader.SplitSettings...), Group: Data, Names: true,
		Examples: []string{"split test_share=0.2 seed=7", "split stratified=true"},
		Run:      makeData("split"),
	})
	Builtins.Add(Command{
		Info: about("add", "put more tagged photos among the neighbours, with no refit",
			loader.AddSettings...), Group: Data,
		Usage: "PATH", MinArgs: 1, MaxArgs: 1, Names: true, TakesPaths: true,
		Help: "The photos are placed by the projection as it stands, and may bring new words. " +
			"This is the cross-media paper's open world.",
		Examples: []string{"add ./more", "add zebra.jpg words=[zebra,grass]"},
		Run:      makeData("add"),
	})
}

func corelFolder() string { return filepath.Join(loader.UserDir(), "corel5k") }

func load(ctx context.Context, c *Call) (*result.Output, error) {
	r, err := makeData("load")(ctx, c)
	if missing, ok := errors.AsType[*loader.NotFoundError](err); !ok || missing.Name != "corel5k" {
		return r, err
	}
	if !c.Host.Confirm(fmt.Sprintf("%v\n%s\nRun fetch corel5k, from %s?", err, fetch.Copyright, fetch.Address)) {
		return nil, fmt.Errorf("%w; fetch corel5k downloads it, and load demo needs no download", err)
	}
	if err := fetch.Corel5k(ctx, fetch.Address, corelFolder()); err != nil {
		return nil, err
	}
	return makeData("load")(ctx, c)
}

func makeData(verb string) func(context.Context, *Call) (*result.Output, error) {
	return func(ctx context.Context, c *Call) (*result.Output, error) {
		o, err := c.Session.MakeData(ctx, c.Name, pipeline.Step{Method: verb, Args: c.Args, Settings: c.Settings})
		if err != nil {
			return nil, err
		}
		return result.Of(dataTable(o)), nil
	}
}
