package commands

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"egsh/commands/tune"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// newRuns scores each point on each object. It returns the runs that it finished, even if it fails.
func (c *Call) newRuns(ctx context.Context) (runs []tune.Run, err error) {
	columns := c.Args
	if len(columns) == 0 {
		columns = []string{""}
	}
	studies := make([]tune.Study, len(columns))
	for i, name := range columns {
		if studies[i], err = c.studyOn(ctx, name); err != nil {
			return nil, err
		}
	}
	axes := studies[0].Axes
	grid, err := tune.Grid(axes)
	if err != nil {
		return nil, err
	}
	points, err := viablePoints(ctx, studies, grid)
	if err != nil {
		return nil, err
	}
	methods := distinct(grid, func(point tune.Point) string { return tune.Label(axes, point) })
	advance := work.Track(ctx, "datasets", len(studies))
	for i, st := range studies {
		score, err := c.scorer(ctx, st)
		if err != nil {
			return runs, err
		}
		rows, err := score(ctx, points[i])
		for _, row := range rows {
			method := tune.Label(axes, row.Point)
			runs = append(runs, tune.Run{
				Method: label(cmp.Or(method, row.Field("tagger")), row.Result), Rank: slices.Index(methods, method),
				Dataset: cmp.Or(columns[i], row.Field("data")), Result: row.Result,
			})
		}
		if err != nil {
			return runs, err
		}
		advance(1)
	}
	if runs == nil {
		return nil, errors.New("no method could be scored")
	}
	return runs, nil
}

// viablePoints returns those that each study can take. A point that none can take is a slip, and an error.
func viablePoints(ctx context.Context, studies []tune.Study, grid []tune.Point) ([][]tune.Point, error) {
	points := make([][]tune.Point, len(studies))
	for _, point := range grid {
		refusals := make([]error, len(studies))
		for i, st := range studies {
			refusals[i] = st.Try(ctx, point)
		}
		if !slices.Contains(refusals, nil) {
			return nil, refusals[0]
		}
		for i, refusal := range refusals {
			if refusal != nil {
				studies[i].Excuse(point, refusal)
			} else {
				points[i] = append(points[i], point)
			}
		}
	}
	return points, nil
}

// studyOn starts from a named object and nothing else that is chosen, so that every column is treated alike.
func (c *Call) studyOn(ctx context.Context, name string) (tune.Study, error) {
	st, err := c.readStudy()
	st.Excuse = func(point tune.Point, err error) {
		work.Note(ctx, "%s has a gap at %s: %v", cmp.Or(name, "the table"),
			cmp.Or(tune.Label(st.Axes, point), "its tagger"), err)
	}
	if st.Session = c.Session.Clone(); err != nil || name == "" {
		return st, err
	}
	st.Session.Chosen = [pipeline.Stages]int{}
	return st, st.Session.Use(name)
}
