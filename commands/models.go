package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/graph"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/projection"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("fit", "learn the space in which neighbours are sought"), Group: Models,
		Usage: "kcca|cca|none [OBJECT]", MinArgs: 1, MaxArgs: 2, Names: true,
		Help:     "help kcca, help cca and help none list their settings.",
		Examples: []string{"fit kcca", "lin = fit cca dims=60", "fit kcca rank=200"},
		Takes:    methodThenNames(func(m pipeline.Methods) []string { return m.Projections.Names() }),
		More:     methodSpecs(pipeline.Projection), Run: chooseMethod(pipeline.Projection),
	})
	Builtins.Add(Command{
		Info: about("graph", "link images and words for the walk"), Group: Models,
		Usage: "[OBJECT]", MaxArgs: 1, Names: true, Takes: objectNames,
		Help:     "The walk becomes the tagger, and CCA the projection unless one was chosen.",
		Examples: []string{"graph k=10 gamma=0.3", "graph alpha=off word_k=3"},
		More:     methodSpecs(pipeline.Graph), Run: chooseMethod(pipeline.Graph),
	})
	Builtins.Add(Command{
		Info: about("link", "set the weight of one link of the graph"), Group: Models,
		Usage: "A B WEIGHT", MinArgs: 3, MaxArgs: 3,
		Help: "Each end is a word or a training image. 0 cuts the link. The edit is part of the graph's recipe, " +
			"and lasts through set.",
		Examples: []string{"link boats sea 0.8", "link train:7 sky 0"},
		Takes:    wordsAndNames, Run: link,
	})
	Builtins.Add(Command{
		Info: about("tagger", "choose how images get their scores"), Group: Models,
		Usage: "METHOD [OBJECT]", MinArgs: 1, MaxArgs: 2, Names: true,
		Help: "help METHOD lists a tagger's settings. Whatever it has to learn is learned when it is " +
			"first asked a question.",
		Examples: []string{"tagger auto", "tagger 2pknn m=3", "tagger tagprop variant=ml"},
		Takes:    methodThenNames(func(m pipeline.Methods) []string { return m.Taggers.Names() }),
		More:     methodSpecs(pipeline.Tagger), Run: chooseMethod(pipeline.Tagger),
	})
	Builtins.Add(Command{
		Info: about("rwr", "choose the walk, and evaluate it", evalSpecs...), Group: Models,
		Usage: "[OBJECT]", MaxArgs: 1, Names: true, Takes: objectNames,
		Help:     "Settings of the walk and of its graph are changed as by set. The others are those of eval.",
		Examples: []string{"rwr", "rwr c=0.3 gamma=0.5"},
		More: func(c *Call) setting.Specs {
			walk, _ := c.Session.Methods.SpecsOf(pipeline.Tagger, pipeline.Step{Method: "rwr"}, nil)
			return slices.Concat(walk, methodSpecs(pipeline.Graph)(c))
		},
		Run: rwr,
	})
	Builtins.Add(Command{
		Info: about("set", "change settings where they live"), Group: Models,
		Usage: "[SETTING=VALUE…]",
		Help: "A bare name is enough where one current object has it; otherwise say graph.k or lin.dims. " +
			"Only what depends on the change is computed again. With no arguments, set lists the current settings.",
		Examples: []string{"set kappa=0.3", "set tagger.m=3 w=10"},
		More:     currentSpecs, Run: set,
	})
}

func methodThenNames(methods func(pipeline.Methods) []string) func(*Call) []string {
	return func(c *Call) []string {
		if len(c.Args) > 0 {
			return objectNames(c)
		}
		return methods(c.Session.Methods)
	}
}

// stepOf returns a call's recipe, and the arguments after its method.
func stepOf(stage pipeline.Stage, c *Call) (pipeline.Step, []string) {
	if stage == pipeline.Graph || len(c.Args) == 0 {
		return pipeline.Step{Method: stage.String(), Settings: c.rest()}, c.Args
	}
	return pipeline.Step{Method: c.Args[0], Settings: c.rest()}, c.Args[1:]
}

// buildOn makes current the object, if one is named, that a stage is to be built on.
func (c *Call) buildOn(inputs []string, stage pipeline.Stage) error {
	if len(inputs) == 0 {
		return nil
	}
	if o := c.Session.Object(inputs[0]); o != nil && o.Stage >= stage {
		return fmt.Errorf("a %s cannot be built on %s, which is a %s; use %[2]s makes it current", stage,
			o.Name, o.Stage)
	}
	return c.Session.Use(inputs[0])
}

func methodSpecs(stage pipeline.Stage) func(*Call) setting.Specs {
	return func(c *Call) setting.Specs {
		step, _ := stepOf(stage, c)
		specs, _ := c.Session.Methods.SpecsOf(stage, step, nil)
		return specs
	}
}

func chooseMethod(stage pipeline.Stage) func(context.Context, *Call) (*result.Output, error) {
	return func(ctx context.Context, c *Call) (*result.Output, error) {
		step, inputs := stepOf(stage, c)
		if err := c.buildOn(inputs, stage); err != nil {
			return nil, err
		}
		if stage == pipeline.Projection {
			c.Session.TurnToProjection(ctx)
		}
		return chooseAndDescribe(ctx, c, stage, c.includingAdditions(stage, step))
	}
}

// includingAdditions makes a fit learn from all the photos added so far, unless the user says otherwise.
func (c *Call) includingAdditions(stage pipeline.Stage, step pipeline.Step) pipeline.Step {
	d, err := c.Session.Data()
	specs, _ := c.Session.Methods.SpecsOf(stage, step, d)
	if _, declared := specs.Find(projection.Additions); err == nil && declared && !c.Given(projection.Additions) {
		step.Settings = step.Settings.With(projection.Additions, strconv.Itoa(len(d.Additions)))
	}
	return step
}

func chooseAndDescribe(ctx context.Context, c *Call, stage pipeline.Stage, step pipeline.Step) (*result.Output, error) {
	chain, err := c.Session.Choose(ctx, c.Name, stage, step)
	if err != nil {
		return nil, err
	}
	table, err := summarise(ctx, c.Session, chain, stage)
	if err != nil {
		return nil, err
	}
	return result.Of(table), nil
}

func link(ctx context.Context, c *Call) (*result.Output, error) {
	if err := c.Session.ChooseWalk(ctx); err != nil {
		return nil, err
	}
	chain, err := c.Session.Current(ctx, pipeline.Graph)
	if err != nil {
		return nil, err
	}
	var edit graph.Edit
	var nodes [2]int
	for i, end := range []*graph.End{&edit.A, &edit.B} {
		if *end, nodes[i], err = findEnd(ctx, chain.Data, c.Args[i]); err != nil {
			return nil, err
		}
	}
	if edit.A == edit.B {
		return nil, errors.New("a link needs two different ends")
	}
	weight, err := setting.Float("the weight", 0, 0, 1e12, "").Parse(c.Args[2])
	if err != nil {
		return nil, err
	}
	edit.Weight, _ = strconv.ParseFloat(weight, 64)
	before, err := chain.Graph(ctx)
	if err != nil {
		return nil, err
	}
	var was float32
	if targets, weights := before.Links(nodes[0]); slices.Contains(targets, int32(nodes[1])) {
		was = weights[slices.Index(targets, int32(nodes[1]))]
	}
	err = c.Session.Revise(ctx, chain.Objects[pipeline.Graph].ID, func(step *pipeline.Step) {
		step.Edits = append(slices.DeleteFunc(slices.Clone(step.Edits), func(e graph.Edit) bool {
			return e.A == edit.A && e.B == edit.B || e.A == edit.B && e.B == edit.A
		}), edit)
	})
	return result.Of(result.NewTable("graph", "a", "b", "was", "weight").
		Add(chain.Objects[pipeline.Graph].Name, edit.A.String(), edit.B.String(), was, edit.Weight)), err
}

// findEnd reads one end of a link, and returns it with its node.
func findEnd(ctx context.Context, d *dataset.Dataset, arg string) (graph.End, int, error) {
	if !namesRow(arg) {
		word, err := findWord(d, arg)
		return graph.End{Word: d.Words[word]}, len(d.Train) + word, err
	}
	image, err := findImage(ctx, d, arg)
	if err == nil && image.reference < 0 {
		err = fmt.Errorf("%s is a test image, and only training images are in the graph; try train:7", arg)
	}
	return graph.End{Image: image.ID}, image.reference, err
}

func rwr(ctx context.Context, c *Call) (*result.Output, error) {
	if err := c.buildOn(c.Args, pipeline.Stages); err != nil {
		return nil, err
	}
	if err := c.Session.ChooseWalk(ctx); err != nil {
		return nil, err
	}
	for _, o := range c.Rest {
		place, err := c.Session.Locate(ctx, "tagger."+o.Key)
		if err != nil {
			place, err = c.Session.Locate(ctx, o.Key)
		}
		if err != nil {
			return nil, err
		}
		if err := c.Session.Set(ctx, place, o.Value); err != nil {
			return nil, err
		}
	}
	return c.evaluate(ctx, nil)
}

func set(ctx context.Context, c *Call) (*result.Output, error) {
	if len(c.Rest) == 0 {
		places, err := c.Session.Settings(ctx)
		table := result.NewTable("object", "setting", "value:%g")
		for _, p := range places {
			if value := p.Object.Step.Settings[p.Spec.Name]; p.Object.Stage != pipeline.Dataset ||
				value != p.Spec.Default {
				table.Add(p.Object.Name, p.Spec.Name, session.Native(value))
			}
		}
		return result.Of(table), err
	}
	table := result.NewTable("object", "setting", "was:%g", "value:%g")
	for _, o := range c.Rest {
		p, err := c.Session.Locate(ctx, o.Key)
		if err != nil {
			return nil, err
		}
		if err := c.Session.Set(ctx, p, o.Value); err != nil {
			return nil, err
		}
		if !c.Session.InUse(p.Object.ID) {
			work.Note(ctx, "%s is not in the current pipeline; use %[1]s brings it in", p.Object.Name)
		}
		table.Add(p.Object.Name, p.Spec.Name, session.Native(p.Object.Step.Settings[p.Spec.Name]),
			session.Native(c.Session.ByID(p.Object.ID).Step.Settings[p.Spec.Name]))
	}
	return result.Of(table), nil
}
