package commands

import (
	"context"
	"errors"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("extract", "describe every photo by some features", viaSpecs...), Group: Data,
		Usage: "FEATURE…", MinArgs: 1, MaxArgs: Any, Names: true,
		Help: "Each photo is decoded once, however many features are named. all is the cross-media paper's 15. " +
			"dino and clip are pretrained networks, whose weights are downloaded on first use. " +
			"A dataset's own features, and imported ones, are picked by their names.",
		Examples: []string{"extract lbp hsv radius=[1,2,4]", "extract rgb lab3"},
		Takes:    func(c *Call) []string { return c.Session.FeatureNames() },
		More:     func(c *Call) setting.Specs { return feature.Specs(c.Session.Methods.Features.All()) },
		Run:      extract,
	})
	Builtins.Add(Command{
		Info: about("import", "bring in features, or another method's scores, from a file", append(setting.Specs{
			setting.Choice("as", []string{"features", "scores"},
				"what the file holds: a row for each image, or a score for each test image and word"),
		}, loader.ImportSettings...)...), Group: Data,
		Usage: "FILE", MinArgs: 1, MaxArgs: 1, Names: true, TakesPaths: true,
		Help: "Features become the current ones, and extract can then mix them with others. " +
			"Scores become the current tagger, for eval and compare to judge.",
		Examples: []string{"import clip.npz", "rival = import scores.npy as=scores"},
		Run:      importFile,
	})
}

func extract(ctx context.Context, c *Call) (*result.Output, error) {
	step := c.Session.Extraction(c.Args...)
	step.Settings = c.rest()
	if err := c.extractVia(ctx, step); err != nil {
		return nil, err
	}
	return chooseAndDescribe(ctx, c, pipeline.Features, step)
}

func importFile(ctx context.Context, c *Call) (*result.Output, error) {
	d, err := c.Session.Data()
	if errors.Is(err, session.ErrNoDataset) {
		return nil, errors.New("import adds to a dataset, so load one first; " +
			"load FILE x=… y=… makes one from matrices")
	}
	imported := pipeline.Imported{Path: c.Args[0], Settings: c.Settings}
	settings := c.Settings.Only(loader.ImportSettings.Names()...)
	if c.Settings.Text("as") == "scores" {
		scores, err := loader.ImportScores(ctx, d, imported.Path, settings)
		if err != nil {
			return nil, err
		}
		imported.Feature = dataset.Feature{Name: "scores", Values: scores}
		return chooseAndDescribe(ctx, c, pipeline.Tagger, pipeline.ScoresStep(d, imported))
	}
	imported.Feature, err = loader.ImportFeatures(ctx, d, imported.Path, settings)
	if short, ok := errors.AsType[*loader.UntaggedError](err); ok && short.Lacking == short.Untagged {
		if dropped, errDrop := c.Session.DropUntagged(ctx); errDrop != nil {
			return nil, errDrop
		} else if dropped {
			work.Note(ctx, "%s has rows for only the tagged images, so the dataset now has keep_untagged=false",
				imported.Path)
			return importFile(ctx, c)
		}
	}
	if err != nil {
		return nil, err
	}
	if imported.Images = pipeline.ImagesKey(d); c.Name != "" {
		imported.Name = c.Name
	}
	step := pipeline.Step{Method: "extract", Args: []string{imported.Name}, Imported: []pipeline.Imported{imported}}
	return chooseAndDescribe(ctx, c, pipeline.Features, step)
}
