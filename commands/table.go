package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/commands/tune"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("table", "set methods against datasets, with the mean and sd over seeds, and the best in bold",
			slices.Concat(setting.Specs{
				setting.Text("y", "[mAP]", "the metrics").List(),
				setting.Text("names", "", "what to call the methods, in the order of the rows").List(),
			}, studySpecs("test"), viaSpecs)...),
		Group: Experiments, Usage: "[OBJECT… SETTING=VALUES… | RESULT…]", MaxArgs: Any,
		Help: "Each object is a column: a dataset, or features or a projection with the dataset that it is built on. " +
			"Each combination of the values, given as to sweep, is a row, and several seeds repeat it. " +
			"With neither, it arranges the named results, or all of them. " +
			"A method that cannot run on a dataset leaves a gap. Nothing is changed, and export table FILE writes it.",
		Examples: []string{
			"a = load demo images=80; b = load demo images=90; table a b tagger=vote,jec seed=1,2",
			"eval; tagger vote; eval; table y=F1,mAP",
		},
		Takes: names, More: axisSpecs, Run: methodsTable,
	})
}

func methodsTable(ctx context.Context, c *Call) (*result.Output, error) {
	metrics := c.Settings.Texts("y")
	for _, name := range metrics {
		if _, err := c.Session.Methods.Metrics.Find(name); err != nil {
			return nil, err
		}
	}
	if len(metrics) == 0 {
		return nil, errors.New("y needs a metric, such as y=mAP")
	}
	gather := c.keptRuns
	if len(c.Rest) > 0 || slices.ContainsFunc(c.Args, func(name string) bool { return c.Session.Object(name) != nil }) {
		gather = c.newRuns
	}
	runs, err := gather(ctx)
	if len(runs) == 0 {
		return nil, err
	}
	t := tune.Pivot(runs, metrics)
	t.Title = strings.Join(metrics, ", ")
	if protocols := protocolsOf(runs); len(protocols) == 1 {
		t.Title += ", " + protocols[0]
	}
	if names := c.Settings.Texts("names"); len(names) == len(t.Rows) {
		for i, name := range names {
			t.Rows[i][0] = name
		}
	} else if len(names) > 0 && err == nil {
		work.Note(ctx, "names has %d names for %d rows, so they are not used", len(names), len(t.Rows))
	}
	return result.Of(t), err
}

func protocolOf(r session.Result) string {
	words := []string{"split=" + r.Protocol.Split}
	if r.Protocol.N > 0 {
		words = append(words, fmt.Sprint("n=", r.Protocol.N))
	}
	if r.Protocol.Thresholded() {
		words = append(words, "min="+r.Protocol.MinText())
	}
	if r.Protocol.Split == "val" {
		words = append(words, fmt.Sprint("folds=", r.Protocol.Folds))
	}
	return strings.Join(words, ", ")
}

func protocolsOf(runs []tune.Run) []string {
	return distinct(runs, func(run tune.Run) string { return protocolOf(run.Result) })
}

func distinct[T any](items []T, text func(T) string) (texts []string) {
	for _, item := range items {
		if !slices.Contains(texts, text(item)) {
			texts = append(texts, text(item))
		}
	}
	return texts
}
