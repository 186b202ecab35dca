package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// significance is the p-value at which a difference is clear.
const significance = 0.05

func init() {
	Builtins.Add(Command{
		Info: about("compare", "give the differences between results, with paired intervals and p-values",
			append(pipeline.ProtocolSpecs("test"),
				setting.Choice("by", []string{"all", "word"}, "a row for each metric, or for each word"),
				setting.Int("resamples", 1000, 100, 1e6, "bootstrap resamples of the images"))...),
		Group: Experiments, Usage: "A [B…]", MinArgs: 1, MaxArgs: Any,
		Help: "Each is a result, or an object to score as the others were. The difference is B − A, for each B. " +
			"It is clear when p is at most 0.05, after Holm's correction for the number of Bs or of words. " +
			"With one name, the intervals are those of its own metrics. seed also seeds the resamples.",
		Examples: []string{
			"a = eval; tagger vote; b = eval; compare a b; compare a b by=word",
			"a = eval; b = tagger vote; c = tagger jec; compare a b c",
		},
		Takes: names, Run: compare,
	})
}

func compare(ctx context.Context, c *Call) (*result.Output, error) {
	results, labels := make([]session.Result, len(c.Args)), make([]string, len(c.Args))
	for i, name := range c.Args {
		r, err := c.resultOf(ctx, name, c.sharedProtocol(), false)
		if err != nil {
			return nil, err
		}
		results[i], labels[i] = r, labelWithChoice(name, r)
		if !metric.Paired(results[0].Tallies, r.Tallies) {
			return nil, fmt.Errorf("%s and %s: %w", c.Args[0], name, metric.ErrUnpaired)
		}
		if changed := metric.TruthChanges(results[0].Tallies, r.Tallies); changed > 0 {
			work.Note(ctx, "the truth has changed between %s and %s, for %s; some of the difference is due to that",
				c.Args[0], name, english.Plural(changed, "image", ""))
		}
	}
	var t *result.Table
	var err error
	title := fmt.Sprintf("A = %s, B = %s, on split=%s", labels[0], strings.Join(labels[1:], " or "),
		results[0].Protocol.Split)
	switch {
	case c.Settings.Text("by") == "word":
		t, err = compareWords(ctx, results)
	case len(results) == 1:
		t, err = c.intervals(ctx, results[0])
		title = fmt.Sprintf("%s on split=%s, with 95%% intervals", labels[0], results[0].Protocol.Split)
	default:
		t, err = c.differences(ctx, results)
		title += ", with 95% intervals"
	}
	if err != nil {
		return nil, err
	}
	t.Title = title
	return result.Of(t), nil
}

// bootstrap bounds the metrics that eval shows: those of b, less those of a unless that is nil.
func (c *Call) bootstrap(ctx context.Context, a, b []*metric.Tally) ([]metric.Interval, error) {
	return metric.Bootstrap(ctx, c.shownMetrics(), a, b, c.Settings.Int("resamples"), c.Settings.Int("seed"))
}

func (c *Call) shownMetrics() []metric.Method {
	return slices.DeleteFunc(c.Session.Methods.Metrics.All(), func(m metric.Method) bool { return m.Extra })
}

func (c *Call) intervals(ctx context.Context, r session.Result) (*result.Table, error) {
	intervals, err := c.bootstrap(ctx, nil, r.Tallies)
	t, metrics := result.NewTable("metric", "value:%.1f", "low:%.1f", "high:%.1f"), c.shownMetrics()
	for i, in := range intervals {
		t.Add(metrics[i].Name, in.Value, in.Low, in.High)
	}
	return t, err
}

// differences sets each later result against the first. The p-values of one metric are corrected together.
func (c *Call) differences(ctx context.Context, results []session.Result) (*result.Table, error) {
	metrics, rivals := c.shownMetrics(), results[1:]
	base, err := metric.Measure(ctx, metrics, results[0].Tallies)
	intervals := make([][]metric.Interval, len(rivals))
	for i := 0; i < len(rivals) && err == nil; i++ {
		intervals[i], err = c.bootstrap(ctx, results[0].Tallies, rivals[i].Tallies)
	}
	if err != nil {
		return nil, err
	}
	t := result.NewTable("metric", "-of", "A:%.1f", "B:%.1f", "difference:%+.1f", "low:%+.1f", "high:%+.1f",
		"-uncorrected p", "p:%.3g", "clear")
	if len(rivals) > 1 {
		t.Columns[t.Index("of")].Hidden = false
		t.Caption = fmt.Sprintf("p has Holm's correction for %d comparisons. The intervals have none.", len(rivals))
	}
	for m := range metrics {
		raw := make([]float64, len(rivals))
		for i := range rivals {
			raw[i] = intervals[i][m].P
		}
		for i, p := range metric.Holm(raw) {
			in := intervals[i][m]
			t.Add(metrics[m].Name, c.Args[1+i], base[m], base[m]+in.Value, in.Value, in.Low, in.High, in.P, p,
				p <= significance)
		}
	}
	return t, nil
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

// labelWithChoice also says how a result's tags were chosen, unless that is as usual.
func labelWithChoice(name string, r session.Result) string {
	if r.Protocol.Thresholded() {
		name += " (min=" + r.Protocol.MinText() + ")"
	} else if r.Protocol.N != metric.UsualTags {
		name += fmt.Sprintf(" (n=%d)", r.Protocol.N)
	}
	return label(name, r)
}

func label(name string, r session.Result) string {
	if marks := r.Marks(); marks != nil {
		return name + " (" + strings.Join(marks, ", ") + ")"
	}
	return name
}
