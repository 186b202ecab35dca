package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
)

var evalSpecs = append(pipeline.ProtocolSpecs("test"),
	setting.Choice("by", []string{"all", "word", "frequency", "probability"},
		"one row in all, a row for each word, one each for head, middle and tail words, "+
			"or a check of annotate's probabilities"),
	setting.Bool("time", true, "also time one test photo from its file, extraction included (ms)"),
	setting.Text("show", "", "metrics that are otherwise only in the JSON, such as macroF1").List(),
)

func init() {
	Builtins.Add(Command{
		Info: about("eval", "score the pipeline, and keep the result", evalSpecs...), Group: Experiments,
		Usage: "[OBJECT|RESULT…]", MaxArgs: Any, Names: true,
		Help: "Naming objects scores the pipeline that ends in each. Naming a result scores its kept scores again, " +
			"at another n, min or ties, or by word. " +
			"split=val refits every learned stage in each fold, and gives the mean. help metrics defines the columns.",
		Examples: []string{
			"eval", "eval split=val", "eval min=auto", "eval by=word", "lin = fit cca; fit kcca; eval lin kcca1",
		},
		Takes: names,
		Run:   func(ctx context.Context, c *Call) (*result.Output, error) { return c.evaluate(ctx, c.Args) },
	})
	Builtins.Add(Command{
		Info: about("results", "list the results so far, with the settings that tell them apart"), Group: Experiments,
		Usage: "[RESULT…]", MaxArgs: Any,
		Examples: []string{"eval; set m=2; eval; results"},
		Takes:    names,
		Run: func(_ context.Context, c *Call) (*result.Output, error) {
			results, err := c.namedResults(func(name string) error {
				return fmt.Errorf("no result named %q; results lists them, and eval makes one", name)
			})
			if err != nil {
				return nil, err
			}
			t := session.ResultsTable(results)
			if len(results) == 0 {
				t.Caption = "No results yet; eval makes one."
			}
			return result.Of(t), nil
		},
	})
}

// namedResults returns the results that the arguments name, or all of them when there are no arguments.
func (c *Call) namedResults(unknown func(name string) error) (results []session.Result, err error) {
	if len(c.Args) == 0 {
		return c.Session.Results, nil
	}
	for _, name := range c.Args {
		r := c.Session.Result(name)
		if r == nil {
			return nil, unknown(name)
		}
		results = append(results, *r)
	}
	return results, nil
}

// resultOf returns a named result, or scores the pipeline through a named object. A new result has no name.
func (c *Call) resultOf(
	ctx context.Context, name string, protocol pipeline.Protocol, timed bool,
) (session.Result, error) {
	if kept := c.Session.Result(name); kept != nil {
		r := *kept
		if c.Given("split") && protocol.Split != r.Protocol.Split || c.Given("folds") {
			return r, fmt.Errorf("%s is a result, and holds only the scores of split=%s; "+
				"name an object to score another split", name, r.Protocol.Split)
		}
		return c.Session.ChooseAgain(ctx, r, c.overriding(r.Protocol.Choice, protocol.Choice))
	}
	chain, err := c.Session.Through(ctx, name, pipeline.Tagger)
	if err != nil {
		return session.Result{}, err
	}
	r, err := c.Session.Evaluate(ctx, chain, protocol)
	if err == nil && timed && protocol.Split == "test" {
		r.Millis = chain.TimeOne(ctx).Seconds() * 1000
	}
	return r, err
}

// protocol reads the settings of pipeline.ProtocolSpecs.
func (c *Call) protocol() pipeline.Protocol { return pipeline.NewProtocol(c.Settings, c.Given("n")) }

// overriding returns an earlier choice of tags, but for the settings that the call gives.
func (c *Call) overriding(earlier, asked metric.Choice) metric.Choice {
	if c.Given("n") || c.Given("min") {
		earlier.N, earlier.Min, earlier.LearnedMin = asked.N, asked.Min, asked.LearnedMin
	}
	if c.Given("ties") {
		earlier.FirstTies = asked.FirstTies
	}
	return earlier
}

// evaluate scores some objects or results, or with none the current pipeline.
func (c *Call) evaluate(ctx context.Context, targets []string) (*result.Output, error) {
	by := c.Settings.Text("by")
	if len(targets) == 0 {
		targets = []string{""}
	}
	if len(targets) > 1 && (c.Name != "" || by != "all") {
		return nil, errors.New("a name, or by=, goes with one result; score these one at a time")
	}
	if by == "probability" {
		return reliability(ctx, c, targets[0])
	}
	var results []session.Result
	for _, target := range targets {
		r, err := c.resultOf(ctx, target, c.protocol(), c.Settings.Bool("time") && by == "all")
		if err != nil {
			return nil, err
		}
		if r.Name == "" || c.Name != "" {
			r = c.Session.Record(c.Name, r)
		}
		results = append(results, r)
	}
	switch by {
	case "word":
		return result.Of(wordTable(results[0])), nil
	case "frequency":
		return frequencyTable(results[0])
	}
	t := session.ResultsTable(results)
	for _, name := range c.Settings.Texts("show") {
		if t.Index(name) < 0 {
			return nil, setting.Unknown("metric", name, c.Session.Methods.Metrics.Names())
		}
		t.Columns[t.Index(name)].Hidden = false
	}
	if len(targets) > 1 {
		t.Columns = slices.Insert(t.Columns, 1, result.Column{Name: "of"})
		for i, target := range targets {
			t.Rows[i] = slices.Insert(t.Rows[i], 1, any(target))
		}
	}
	return result.Of(t), nil
}
