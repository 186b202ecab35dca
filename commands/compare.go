package commands

import (
	"context"
	"fmt"
	"slices"

	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/result"
	"egsh/engine/session"
	"egsh/engine/setting"
)

func init() {
	Builtins.Add(Command{
		Info: about("compare", "give the differences between two results, with paired bootstrap intervals",
			append(pipeline.ProtocolSpecs("test"), setting.Int("resamples", 1000, 100, 1e6, "bootstrap resamples of the images"))...), Group: Experiments,
		Usage: "A [B]", MinArgs: 1, MaxArgs: 2,
		Help: "Each is a result, or an object to score. The difference is B − A, and is clear when its 95% interval leaves out 0. " +
			"With one name, the intervals are those of its own metrics. seed also seeds the resamples.",
		Examples: []string{"a = eval; set m=1; b = eval; compare a b"},
		Takes:    names, Run: compare,
	})
}

func compare(ctx context.Context, c *Call) (*result.Result, error) {
	var results []session.Result
	for _, name := range c.Args {
		r, err := c.resultOf(ctx, name, false)
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	metrics := slices.DeleteFunc(c.Session.Methods.Metrics.All(), func(m metric.Method) bool { return m.Extra })
	last := results[len(results)-1]
	var base []*metric.Tally
	t := result.NewTable("metric", "value:%.1f", "low:%.1f", "high:%.1f")
	t.Title = fmt.Sprintf("%s on split=%s, with 95%% intervals", label(c.Args[0], results[0]), last.Protocol.Split)
	if len(results) == 2 {
		base = results[0].Tallies
		t = result.NewTable("metric", "A:%.1f", "B:%.1f", "difference:%+.1f", "low:%+.1f", "high:%+.1f", "clear")
		t.Title = fmt.Sprintf("A = %s, B = %s, on split=%s, with 95%% intervals", label(c.Args[0], results[0]), label(c.Args[1], last), last.Protocol.Split)
	}
	intervals, err := metric.Bootstrap(ctx, metrics, base, last.Tallies, c.Settings.Int("resamples"), c.Settings.Int("seed"))
	if err != nil {
		return nil, err
	}
	values, err := metric.Measure(ctx, metrics, last.Tallies)
	if err != nil {
		return nil, err
	}
	for i, in := range intervals {
		if base == nil {
			t.Add(metrics[i].Name, in.Value, in.Low, in.High)
		} else {
			t.Add(metrics[i].Name, values[i]-in.Value, values[i], in.Value, in.Low, in.High, in.Low > 0 || in.High < 0)
		}
	}
	return result.Of(t), nil
}

func label(name string, r session.Result) string {
	if r.Field("tagger.norm") == "batch" {
		return name + " (norm=batch)"
	}
	return name
}
