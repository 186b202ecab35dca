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
	setting.Choice("by", []string{"all", "word", "probability"}, "one row in all, a row for each word, or a check of annotate's probabilities"),
	setting.Bool("time", true, "also time one test photo from its file, extraction included (ms)"),
	setting.Text("show", "", "metrics that are otherwise only in the JSON, such as macroF1").List(),
)

func init() {
	Builtins.Add(Command{
		Info: about("eval", "score the pipeline, and keep the result", evalSpecs...), Group: Experiments,
		Usage: "[OBJECT|RESULT…]", MaxArgs: Any, Names: true,
		Help: "Naming objects scores the pipeline that ends in each. Naming a result scores its kept scores again, at another n or by word. " +
			"split=val refits every learned stage in each fold, and gives the mean. help metrics defines the columns.",
		Examples: []string{"eval", "eval split=val", "eval by=word", "lin = fit cca; fit kcca; eval lin kcca1"},
		Takes:    names,
		Run:      func(ctx context.Context, c *Call) (*result.Result, error) { return c.evaluate(ctx, c.Args) },
	})
	Builtins.Add(Command{
		Info: about("results", "list the results so far, with the settings that tell them apart"), Group: Experiments,
		Usage: "[RESULT…]", MaxArgs: Any,
		Examples: []string{"eval; set m=2; eval; results"},
		Takes:    names,
		Run: func(_ context.Context, c *Call) (*result.Result, error) {
			results := c.Session.Results
			if len(c.Args) > 0 {
				results = nil
			}
			for _, name := range c.Args {
				r := c.Session.Result(name)
				if r == nil {
					return nil, fmt.Errorf("no result named %q; results lists them, and eval makes one", name)
				}
				results = append(results, *r)
			}
			t := session.ResultsTable(results)
			if len(results) == 0 {
				t.Caption = "No results yet; eval makes one."
			}
			return result.Of(t), nil
		},
	})
}

// resultOf returns a named result, or scores the pipeline through a named object. A new result has no name.
func (c *Call) resultOf(ctx context.Context, name string, protocol pipeline.Protocol, timed bool) (session.Result, error) {
	if kept := c.Session.Result(name); kept != nil {
		r := *kept
		if c.Given("split") && protocol.Split != r.Protocol.Split || c.Given("folds") {
			return r, fmt.Errorf("%s is a result, and holds only the scores of split=%s; name an object to score another split", name, r.Protocol.Split)
		}
		if !c.Given("n") || protocol.N == r.Protocol.N {
			return r, nil
		}
		r.Name, r.Protocol.N, r.Tallies = "", protocol.N, nil
		for _, t := range kept.Tallies {
			outcome := t.Outcome
			outcome.N = min(protocol.N, len(outcome.Words))
			r.Tallies = append(r.Tallies, outcome.Count())
		}
		return c.Session.Measure(ctx, r)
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

// evaluate scores some objects or results, or with none the current pipeline.
func (c *Call) evaluate(ctx context.Context, targets []string) (*result.Result, error) {
	byWord := c.Settings.Text("by") == "word"
	if len(targets) == 0 {
		targets = []string{""}
	}
	if len(targets) > 1 && (c.Name != "" || c.Settings.Text("by") != "all") {
		return nil, errors.New("a name, or by=, goes with one result; score these one at a time")
	}
	if c.Settings.Text("by") == "probability" {
		return reliability(ctx, c, targets[0])
	}
	var results []session.Result
	for _, target := range targets {
		r, err := c.resultOf(ctx, target, pipeline.NewProtocol(c.Settings), c.Settings.Bool("time") && !byWord)
		if err != nil {
			return nil, err
		}
		if r.Name == "" || c.Name != "" {
			r = c.Session.Record(c.Name, r)
		}
		results = append(results, r)
	}
	if byWord {
		return result.Of(wordTable(results[0])), nil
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

// wordTable has a row for each word in the truth. Over folds, counts are pooled and AP is the mean.
func wordTable(r session.Result) *result.Table {
	t := result.NewTable("word", "images", "predicted", "hits", "P:%.1f", "R:%.1f", "F1:%.1f", "AP:%.1f")
	if t.Title = r.Name + ", split=" + r.Protocol.Split; r.Field("tagger.norm") == "batch" {
		t.Title += ", norm=batch"
	}
	words := r.Tallies[0].Words
	pooled := metric.Tally{True: make([]int, len(words)), Predicted: make([]int, len(words)), Hits: make([]int, len(words))}
	precisions, folds := make([]float64, len(words)), make([]float64, len(words))
	for _, tally := range r.Tallies {
		for word, precision := range tally.WordAveragePrecisions() {
			pooled.True[word] += tally.True[word]
			pooled.Predicted[word] += tally.Predicted[word]
			pooled.Hits[word] += tally.Hits[word]
			precisions[word] += precision
			folds[word] += float64(min(tally.True[word], 1))
		}
	}
	for word, name := range words {
		if p, r := pooled.Precision(word), pooled.Recall(word); pooled.True[word] > 0 {
			t.Add(name, pooled.True[word], pooled.Predicted[word], pooled.Hits[word], p, r, metric.Harmonic(p, r), precisions[word]/folds[word])
		}
	}
	return t
}
