package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"egsh/commands/chart"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/commands/tune"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

// plotKept draws a named table, or else the last that a verb gave.
func plotKept(verb string) func(context.Context, *Call) (*chart.Figure, *result.Table, error) {
	return func(_ context.Context, c *Call) (*chart.Figure, *result.Table, error) {
		name := verb
		if len(c.Args) > 0 {
			name = c.Args[0]
		}
		kept := c.Session.Table(name)
		if kept == nil || kept.Verb != "sweep" && kept.Verb != "tune" {
			return nil, nil, fmt.Errorf("%q has no scores to plot; run %s first, such as %[2]s m=2,4,8", name, verb)
		}
		figure, err := chart.Sweep(kept.Table, chart.SweepOptions{
			X: c.Settings.Text("x"), Y: c.Settings.Texts("y"), As: c.Settings.Text("as"),
		})
		table := *kept.Table
		table.Shown = 0
		return figure, &table, err
	}
}

func plotNeighbourhood(ctx context.Context, c *Call) (*chart.Figure, *result.Table, error) {
	usual, err := c.plottedViews(ctx, pipeline.Projection)
	if err != nil {
		return nil, nil, err
	}
	views, err := c.beforeAndAfter(ctx, usual[0].chain)
	if err != nil {
		return nil, nil, err
	}
	sizes, err := tune.ParseAxis("k", cmp.Or(c.Settings.Text("k"), "1,2,5,10,20,50,100,200"))
	if err != nil {
		return nil, nil, err
	}
	if len(slices.Compact(slices.Clone(sizes.Values))) < 2 {
		return nil, nil, errors.New("k needs several values to plot, such as k=2,5,10")
	}
	axes := []tune.Axis{{Key: "projection"}, {Key: "tagger", Values: c.Settings.Texts("taggers")}, sizes}
	chains := map[string]session.Chain{}
	for _, v := range views {
		axes[0].Values, chains[v.name] = append(axes[0].Values, v.name), v.chain
	}
	points, err := tune.Grid(axes)
	if err != nil {
		return nil, nil, err
	}
	trials := make([]session.Chain, len(points))
	for i, point := range points {
		if trials[i], err = c.withNeighbourhood(chains[point[0]], point[1], point[2]); err != nil {
			return nil, nil, err
		}
	}
	rows, advance := make([]tune.Row, len(points)), work.Track(ctx, "neighbourhoods", len(points))
	for i, point := range points {
		r, err := c.Session.Evaluate(work.Quietly(ctx), trials[i], c.protocol())
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		r.Tallies = nil // They hold every score.
		rows[i] = tune.Row{Point: point, Result: r}
		advance(1)
	}
	t, options := tune.Table(axes, rows), chart.SweepOptions{X: "k", Y: c.Settings.Texts("y"), As: "lines"}
	if len(options.Y) == 0 {
		options.Y = []string{"P", "R"}
	}
	figure, err := chart.Sweep(t, options)
	if err != nil {
		return nil, nil, err
	}
	figure.Heading = "Scores against the size of the neighbourhood"
	figure.Remark = dataNames(views) + ", " + figure.Remark + c.tagsRemark()
	for i := range figure.Panels {
		figure.Panels[i].X.Label = "nearest neighbours, k"
	}
	return figure, t, nil
}

func (c *Call) tagsRemark() string { return ", n=" + c.Settings.Text("n") }

// withNeighbourhood ends a pipeline in a tagger of k neighbours, with its other settings as the user chose them.
// One that has no k, such as 2PKNN, gives a level line.
func (c *Call) withNeighbourhood(chain session.Chain, name, k string) (session.Chain, error) {
	method, err := c.Session.Methods.Taggers.Find(name)
	if err != nil {
		return chain, err
	}
	for stage, name := range map[pipeline.Stage]string{pipeline.Graph: "graph", pipeline.Tagger: name} {
		step := pipeline.Step{Method: name}
		if chosen := c.Session.ByID(c.Session.Chosen[stage]); chosen != nil && chosen.Step.Method == name {
			step = chosen.Step
		}
		_, hasK := method.Settings.Find("k")
		if stage == pipeline.Tagger && hasK || stage == pipeline.Graph && method.Needs == tagger.NeedsGraph {
			step.Settings = maps.Collect(maps.All(step.Settings))
			step.Settings["k"] = k
		}
		if chain.Steps[stage], err = c.Session.Methods.Complete(stage, step, chain.Data); err != nil {
			return chain, err
		}
	}
	return chain, nil
}
