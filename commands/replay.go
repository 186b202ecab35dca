package commands

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"egsh/commands/chart"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/pipeline/suggest"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("replay", "plot the learning curves of suggest and of random, on tagged images", slices.Concat(
			setting.Specs{
				setting.Choice("strategy", suggest.Strategies, "those to try beside random").List(),
				setting.Int("labels", 0, 2, 1e6, "how many images are tagged at each point").
					List().WithDefault("[30,60,120,240,480]"),
				setting.Int("n", 30, 1, 1e6, "images tagged between refits"),
				setting.Int("seeds", 3, 1, 1000, "runs, each on its own nine tenths of the training images"),
				setting.Choice("split", []string{"test", "val"},
					"score the test split, or for each seed a validation fold"),
				setting.Text("y", "mAP", "the metric"), replaceSpec,
			}, labelSpecs)...),
		Group: Labelling, Usage: "[WORD] [OBJECT] [FILE]", MaxArgs: 3, TakesPaths: true,
		Help: "The training tags are hidden, and revealed as each strategy asks for them. Nothing is changed. " +
			"random needs is how many labels random takes to do as well. " +
			"With a word, suggest WORD is tried, and the curve counts the images found to have it.",
		Examples: []string{"replay labels=[10,20,40] seeds=2", "replay boats labels=[10,20] n=10 seeds=2 boats.svg"},
		Takes:    wordsAndNames, Run: replay,
	})
}

// A learningCurve has, for each budget that a strategy reached, a value from each seed.
type learningCurve struct {
	strategy suggest.Strategy
	values   [][]float64
}

// A rehearsal is what all the runs of one replay share.
type rehearsal struct {
	*Call
	chain   session.Chain
	word    int32 // or −1
	budgets []int
	measure string
}

func replay(ctx context.Context, c *Call) (*result.Output, error) {
	r, file, err := c.rehearsal(ctx)
	if err != nil {
		return nil, err
	}
	strategies := c.Settings.Texts("strategy")
	if r.word >= 0 {
		strategies = []string{string(suggest.Seek)}
	}
	var curves []learningCurve
	for _, name := range strategies {
		if strategy := suggest.Strategy(name); strategy != suggest.Random &&
			!slices.ContainsFunc(curves, func(c learningCurve) bool { return c.strategy == strategy }) {
			curves = append(curves, learningCurve{strategy: strategy})
		}
	}
	curves = append(curves, learningCurve{strategy: suggest.Random})
	seeds := c.Settings.Int("seeds")
	advance := work.Track(ctx, "replay", seeds*len(curves)*len(r.budgets))
	for seed := 1; seed <= seeds; seed++ {
		for i := range curves {
			if err := r.run(ctx, &curves[i], seed, advance); err != nil {
				return nil, err
			}
		}
	}
	figure, t := r.draw(curves)
	if err := c.relabel(figure); err != nil {
		return nil, err
	}
	if file != "" {
		if err := c.writeFile(ctx, file, func(w io.Writer) error {
			return figure.Write(w, formatOf(file))
		}); err != nil {
			return nil, err
		}
		work.Note(ctx, "wrote %s", file)
	}
	return &result.Output{Tables: []*result.Table{t}, Figures: []result.Figure{figure}}, nil
}

func (c *Call) rehearsal(ctx context.Context) (r rehearsal, file string, err error) {
	r, args := rehearsal{Call: c, measure: c.Settings.Text("y")}, c.Args
	if last := len(args) - 1; last >= 0 && slices.Contains(chart.Formats, formatOf(args[last])) {
		file, args = args[last], args[:last]
		if err := checkFolder(file); err != nil {
			return r, "", err
		}
	}
	if r.word, r.chain, err = c.wordAndPipeline(ctx, args); err != nil {
		return r, "", err
	}
	if _, err := c.Session.Methods.Metrics.Find(r.measure); err != nil {
		return r, "", err
	}
	if r.word >= 0 && !c.Given("y") {
		r.measure = foundMeasure
	}
	offered := len(suggest.Offered(r.chain.Data, 1))
	for _, budget := range slices.Compact(slices.Sorted(slices.Values(c.Settings.Floats("labels")))) {
		if int(budget) <= offered {
			r.budgets = append(r.budgets, int(budget))
		}
	}
	if r.budgets == nil {
		return r, "", fmt.Errorf("replay has only %d tagged training images to offer; give fewer labels=", offered)
	}
	return r, file, readyFeatures(ctx, r.chain)
}

const foundMeasure = "found"

// run adds one seed's values to a curve.
func (r rehearsal) run(ctx context.Context, curve *learningCurve, seed int, advance func(int)) error {
	test := pipeline.Protocol{Split: "test", Choice: metric.Choice{N: metric.UsualTags}}
	start, err := r.chain.Part(pipeline.Protocol{Split: r.Settings.Text("split"), Seed: seed}, 0)
	if err != nil {
		return err
	}
	request, point := suggest.Request{Strategy: curve.strategy, N: r.Settings.Int("n"), Seed: seed, Word: r.word}, 0
	ctx = work.Observe(ctx, work.Observer{}) // Each of the many fits would say what it chose.
	return suggest.Replay(ctx, start, request, r.budgets, func(p pipeline.Pipeline) error {
		if point == len(curve.values) {
			curve.values = append(curve.values, nil)
		}
		var value float64
		if r.measure == foundMeasure {
			value = float64(dataset.WordCounts(p.Data.TrainTags(), len(p.Data.Words))[r.word])
		} else {
			scored, err := r.Session.Evaluate(ctx, session.Chain{Pipeline: p, Objects: r.chain.Objects}, test)
			if err != nil {
				return err
			}
			value, _ = scored.Metric(r.measure)
		}
		curve.values[point], point = append(curve.values[point], value), point+1
		advance(1)
		return nil
	})
}

// draw gives the means of some curves, of which random's is the last.
func (r rehearsal) draw(curves []learningCurve) (*chart.Figure, *result.Table) {
	panel := chart.Panel{
		X: chart.Axis{Label: "tagged images", Log: true}, Y: chart.Axis{Label: chart.MetricLabel(r.measure)},
	}
	for _, budget := range r.budgets {
		panel.X.Ticks = append(panel.X.Ticks, float64(budget))
	}
	for i, curve := range curves {
		s := chart.Series{
			Name: string(curve.strategy), X: panel.X.Ticks[:len(curve.values)], Hue: i, Line: true, Markers: true,
		}
		for _, values := range curve.values {
			mean, sd := stat.MeanStdDev(values, nil)
			if len(values) < 2 {
				sd = 0
			}
			s.Y, s.Spread = append(s.Y, mean), append(s.Spread, sd)
		}
		panel.Series = append(panel.Series, s)
	}
	random := &panel.Series[len(curves)-1]
	random.Dash = 1
	t := result.NewTable("strategy", "labels", r.measure+":%.1f", "sd:%.1f", "random needs:%.0f", "-seeds")
	for i, s := range panel.Series {
		for at, value := range s.Y {
			needs := math.NaN()
			if i < len(curves)-1 {
				needs = labelsToReach(*random, value)
			}
			t.Add(s.Name, r.budgets[at], value, s.Spread[at], needs, curves[i].values[at])
		}
	}
	t.Shown = len(t.Rows)
	steps := r.chain.Steps
	t.Title = fmt.Sprintf("%s · %s · %s, on split=%s, over %d seeds", r.chain.Data.Name,
		steps[pipeline.Features].Label(),
		steps[pipeline.Tagger].Label(), r.Settings.Text("split"), r.Settings.Int("seeds"))
	figure := &chart.Figure{
		Heading: "Learning curves", Remark: t.Title + "; bars are one sd", Panels: []chart.Panel{panel},
	}
	return figure, t
}

// labelsToReach interpolates, on a log scale, where a curve first reaches a value. Beyond its ends that is NaN.
func labelsToReach(s chart.Series, value float64) float64 {
	at := slices.IndexFunc(s.Y, func(y float64) bool { return y >= value })
	if at <= 0 {
		return math.NaN()
	}
	return s.X[at-1] * math.Pow(s.X[at]/s.X[at-1], (value-s.Y[at-1])/(s.Y[at]-s.Y[at-1]))
}
