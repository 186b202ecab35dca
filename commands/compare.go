package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
)

func init() {
	Builtins.Add(Command{
		Info: about("compare", "give the differences between two results, with paired bootstrap intervals",
			append(pipeline.ProtocolSpecs("test"), setting.Int("resamples", 1000, 100, 1e6, "bootstrap resamples of the images"))...), Group: Experiments,
		Usage: "A [B]", MinArgs: 1, MaxArgs: 2,
		Help: "Each is a result, or an object to score as the other was. The difference is B − A, and is clear when its 95% interval leaves out 0. " +
			"With one name, the intervals are those of its own metrics. seed also seeds the resamples.",
		Examples: []string{"a = eval; set m=1; b = eval; compare a b"},
		Takes:    names, Run: compare,
	})
}

func compare(ctx context.Context, c *Call) (*result.Result, error) {
	var results []session.Result
	var labels []string
	for _, name := range c.Args {
		r, err := c.resultOf(ctx, name, c.sharedProtocol(), false)
		if err != nil {
			return nil, err
		}
		if r.Protocol.Thresholded() {
			name += " (min=" + r.Protocol.MinText() + ")"
		} else if r.Protocol.N != metric.UsualTags {
			name += fmt.Sprintf(" (n=%d)", r.Protocol.N)
		}
		results, labels = append(results, r), append(labels, label(name, r))
	}
	metrics := slices.DeleteFunc(c.Session.Methods.Metrics.All(), func(m metric.Method) bool { return m.Extra })
	last := results[len(results)-1]
	var base []*metric.Tally
	t := result.NewTable("metric", "value:%.1f", "low:%.1f", "high:%.1f")
	t.Title = fmt.Sprintf("%s on split=%s, with 95%% intervals", labels[0], last.Protocol.Split)
	if len(results) == 2 {
		base = results[0].Tallies
		t = result.NewTable("metric", "A:%.1f", "B:%.1f", "difference:%+.1f", "low:%+.1f", "high:%+.1f", "clear")
		t.Title = fmt.Sprintf("A = %s, B = %s, on split=%s, with 95%% intervals", labels[0], labels[1], last.Protocol.Split)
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

// sharedProtocol scores an object as the result beside it was scored, so that the two can be paired.
func (c *Call) sharedProtocol() pipeline.Protocol {
	protocol := c.protocol()
	for _, name := range c.Args {
		if r := c.Session.Result(name); r != nil {
			if !c.Given("split") {
				protocol.Split = r.Protocol.Split
			}
			protocol.Choice = c.overriding(r.Protocol.Choice, c.protocol().Choice)
			protocol.Folds, protocol.Seed = r.Protocol.Folds, r.Protocol.Seed
		}
	}
	return protocol
}

func label(name string, r session.Result) string {
	if marks := r.Marks(); marks != nil {
		return name + " (" + strings.Join(marks, ", ") + ")"
	}
	return name
}
