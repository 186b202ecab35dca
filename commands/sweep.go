package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/tune"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// studySpecs leaves n and seed out, because a study can vary them.
func studySpecs(split string) setting.Specs {
	return slices.DeleteFunc(pipeline.ProtocolSpecs(split), func(s setting.Spec) bool {
		return s.Name == "n" || s.Name == "seed"
	})
}

func init() {
	Builtins.Add(Command{
		Info: about("sweep", "score every combination of some settings",
			slices.Concat(studySpecs("val"), viaSpecs)...),
		Group: Experiments,
		Usage: "SETTING=VALUES… [OBJECT]", MaxArgs: 1,
		Help: "Values are 5,10,20 or FROM:TO:STEP, for any setting that set takes, for n, or for features, " +
			"projection and tagger themselves, which take methods or objects. " +
			"Several seeds vary the folds and every seed in the pipeline, and add the mean and standard deviation. " +
			"Nothing is changed, and Ctrl-C keeps the rows so far.",
		Examples: []string{
			"sweep m=2,4 w=4:12:4", "rwr; sweep gamma=0:1:0.5 k=5,10 split=test", "sweep tagger=vote,tagrel",
			"sweep features=lbp,lbp+hsv",
		},
		Takes: objectNames, More: axisSpecs, Run: sweep,
	})
	Builtins.Add(Command{
		Info: about("tune", "find the best settings on validation folds, and apply them",
			slices.Concat(studySpecs("val")[1:], setting.Specs{
				setting.Text("objective", "F1+iF1", "the metrics whose sum is maximised"),
			}, viaSpecs)...),
		Group: Experiments,
		Usage: "[SETTING=VALUES…] [OBJECT]", MaxArgs: 1, Takes: objectNames,
		Help: "This is section 5-2 of the EGCap paper. With values it tries every combination. " +
			"With none it searches the pipeline's usual settings, " +
			"one at a time, until a pass gains nothing. It never sees the test split. An input that other objects " +
			"share is copied, not changed. Ctrl-C keeps the rows so far, and applies nothing.",
		Examples: []string{"tagger vote; tune k=3,5,10 objective=iF1", "rwr; tune"},
		More:     axisSpecs, Run: tuneSettings,
	})
}

// axisSpecs lists what a study can vary.
func axisSpecs(c *Call) setting.Specs {
	m := c.Session.Methods
	return append(currentSpecs(c), setting.Choice("features", c.Session.FeatureNames(), ""),
		setting.Choice("projection", m.Projections.Names(), ""), setting.Choice("tagger", m.Taggers.Names(), ""))
}

// readStudy reads the axes. A single n or seed belongs to the protocol, and is no axis.
func (c *Call) readStudy() (tune.Study, error) {
	st := tune.Study{Session: c.Session}
	given := map[string]string{}
	for _, name := range studySpecs("val").Names() {
		if value, ok := c.Settings[name]; ok {
			given[name] = value
		}
	}
	for _, o := range c.Rest {
		if o.Key == "split" {
			return st, errors.New("tune chooses on the training split only; sweep split=test looks at the test split")
		}
		axis, err := tune.ParseAxis(o.Key, o.Value)
		if err != nil {
			return st, err
		}
		if len(axis.Values) == 1 && (o.Key == "n" || o.Key == "seed") {
			given[o.Key] = axis.Values[0]
		} else {
			st.Axes = append(st.Axes, axis)
		}
	}
	values, err := pipeline.ProtocolSpecs("val").Parse(given)
	if err != nil {
		return st, err
	}
	st.Protocol = pipeline.NewProtocol(values, c.Given("n"))
	return st, nil
}

// study is of the named object, or else of the current pipeline, and has been checked.
func (c *Call) study(ctx context.Context) (tune.Study, error) {
	st, err := c.readStudy()
	if err != nil {
		return st, err
	}
	if len(c.Args) > 0 {
		st.Session = c.Session.Clone()
		if err := st.Session.Use(c.Args[0]); err != nil {
			return st, err
		}
	}
	if _, err := st.Session.Current(ctx, pipeline.Tagger); err != nil {
		return st, err
	}
	return st, st.Check(ctx)
}

func sweep(ctx context.Context, c *Call) (*result.Output, error) {
	st, err := c.study(ctx)
	if err != nil {
		return nil, err
	}
	if len(st.Axes) == 0 {
		return nil, errors.New("sweep needs values to try, such as sweep k=5,10,20")
	}
	points, err := tune.Grid(st.Axes)
	if err != nil {
		return nil, err
	}
	score, err := c.scorer(ctx, st)
	if err != nil {
		return nil, err
	}
	rows, err := score(ctx, points)
	if len(rows) == 0 {
		return nil, err
	}
	r := result.Of(tune.Table(st.Axes, rows))
	if summary := tune.OverSeeds(st.Axes, rows); summary != nil {
		r.Tables = append(r.Tables, summary)
		r.Tables[0].Caption, summary.Caption = summary.Caption, "" // The first is the one that is kept and exported.
	}
	return r, err
}

// shownTrials is how many of tune's best rows are printed. plot and export get them all.
const shownTrials = 10

func tuneSettings(ctx context.Context, c *Call) (*result.Output, error) {
	st, err := c.study(ctx)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(st.Axes, func(a tune.Axis) bool { return a.Key == "n" || a.Key == "seed" }) {
		return nil, errors.New("n and seed change what is scored, so tune takes one value of each; " +
			"sweep compares several")
	}
	objective, err := tune.ParseObjective(c.Settings.Text("objective"), c.Session.Methods.Metrics.Names())
	if err != nil {
		return nil, err
	}
	rows, best, err := c.searchFor(ctx, &st, objective)
	if len(rows) == 0 {
		return nil, err
	}
	winner := rows[best]
	rows = slices.Delete(rows, best, best+1)
	slices.SortStableFunc(rows, func(a, b tune.Row) int { return cmp.Compare(objective.Of(b), objective.Of(a)) })
	rows = slices.Insert(rows, 0, winner)
	t := tune.Table(st.Axes, rows)
	t.Columns = append(t.Columns, result.Column{Name: "objective", Format: "%.2f", Role: result.Metric})
	t.Shown = shownTrials
	for i, row := range rows {
		t.Rows[i] = append(t.Rows[i], objective.Of(row))
	}
	if len(rows) > 1 && objective.Of(rows[1]) > objective.Of(winner) {
		t.Caption = fmt.Sprintf("The first wins, since a gain under %g is taken for noise.", tune.MinGain)
	}
	if err != nil {
		return result.Of(t), err
	}
	before := st.Session.Clone()
	if _, err := st.Apply(ctx, st.Session, winner.Point); err != nil {
		return nil, err
	}
	if err := st.Session.Branch(ctx, before); err != nil {
		return nil, err
	}
	*c.Session = *st.Session
	var applied []string
	for i, axis := range st.Axes {
		applied = append(applied, axis.Key+"="+winner.Point[i])
	}
	work.Note(ctx, "applied: %s", strings.Join(applied, " "))
	return result.Of(t), nil
}

// searchFor scores the study's grid, or with no axes gives it the usual ones and climbs.
func (c *Call) searchFor(
	ctx context.Context, st *tune.Study, objective tune.Objective,
) (rows []tune.Row, best int, err error) {
	climbs := len(st.Axes) == 0
	if climbs {
		if st.Axes, err = tune.DefaultAxes(ctx, st.Session); err != nil {
			return nil, 0, err
		}
	}
	score, err := c.scorer(ctx, *st)
	if err != nil {
		return nil, 0, err
	}
	if climbs {
		return tune.Climb(ctx, st.Axes, objective, score)
	}
	points, err := tune.Grid(st.Axes)
	if err != nil {
		return nil, 0, err
	}
	rows, err = score(ctx, points)
	return rows, objective.Best(rows), err
}
