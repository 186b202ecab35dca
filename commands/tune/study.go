package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// A Study tries settings on a session's current pipeline, without changing the session.
type Study struct {
	Session  *session.Session
	Protocol pipeline.Protocol
	Axes     []Axis
	// Excuse, unless nil, is told of a point that Score cannot score, which then goes on with the rest.
	Excuse func(Point, error)
}

// A Row is a point with its result.
type Row struct {
	Point Point
	session.Result
}

// A Scorer scores points, in order. If it fails or is interrupted it still returns the rows that it finished.
type Scorer func(ctx context.Context, points []Point) ([]Row, error)

// Apply makes a point's settings in a session, and returns the point's protocol.
func (st Study) Apply(ctx context.Context, s *session.Session, point Point) (pipeline.Protocol, error) {
	protocol := st.Protocol
	// Methods come first, since they decide which settings there are.
	for i, axis := range st.Axes {
		if stage, _ := pipeline.ParseStage(axis.Key); axis.picksMethod() {
			if err := choose(ctx, s, stage, point[i]); err != nil {
				return protocol, err
			}
		}
	}
	for i, axis := range st.Axes {
		var err error
		if axis.picksMethod() {
			continue
		} else if spec, ok := pipeline.ProtocolSpecs("").Find(axis.Key); !ok {
			err = set(ctx, s, axis.Key, point[i])
		} else if point[i], err = spec.Parse(point[i]); err == nil && axis.Key == "n" {
			protocol.N, _ = strconv.Atoi(point[i])
		} else if err == nil {
			protocol.Seed, _ = strconv.Atoi(point[i])
			err = setSeeds(ctx, s, point[i])
		}
		if err != nil {
			return protocol, err
		}
	}
	return protocol, nil
}

func (a Axis) picksMethod() bool {
	return a.Key == "features" || a.Key == "projection" || a.Key == "tagger"
}

// choose gives a stage the recipe of a named object, or a method: with its current settings if it is the current one.
func choose(ctx context.Context, s *session.Session, stage pipeline.Stage, name string) error {
	step := pipeline.Step{Method: name}
	if o := s.Object(name); o != nil && o.Stage == stage {
		step = o.Step
	} else if now, err := s.StepOf(stage); err == nil && now.Label() == name {
		step = now
	} else if stage == pipeline.Features {
		step = s.Extraction(name)
	}
	_, err := s.Choose(ctx, "", stage, step)
	return err
}

func set(ctx context.Context, s *session.Session, key, value string) error {
	place, err := s.Locate(ctx, key)
	if err != nil {
		return err
	}
	if strings.HasPrefix(value, "[") && !place.Spec.IsList {
		return fmt.Errorf("brackets make one value, and %s takes no list; write %[1]s=%s", key,
			strings.Trim(value, "[]"))
	}
	if err := s.Set(ctx, place, value); err != nil {
		return err
	}
	if !s.InUse(place.Object.ID) {
		return fmt.Errorf("%s is not in the current pipeline, so %s would change nothing; use it first",
			place.Object.Name, key)
	}
	return nil
}

// setSeeds gives a seed to everything in the pipeline that is random.
func setSeeds(ctx context.Context, s *session.Session, seed string) error {
	places, err := s.Settings(ctx)
	for _, place := range places {
		if place.Spec.Name != "seed" {
			continue
		}
		// A dataset that draws nothing refuses a seed, and stays as it is.
		if trial := s.Clone(); trial.Set(ctx, place, seed) == nil {
			*s = *trial
		}
	}
	return cmp.Or(err, ctx.Err())
}

// prepare returns a copy of the session at a point.
func (st Study) prepare(
	ctx context.Context, point Point,
) (*session.Session, session.Chain, pipeline.Protocol, error) {
	ctx = work.Observe(ctx, work.Observer{})
	trial := st.Session.Clone()
	protocol, err := st.Apply(ctx, trial, point)
	if err != nil {
		return nil, session.Chain{}, protocol, err
	}
	chain, err := trial.Current(ctx, pipeline.Tagger)
	return trial, chain, protocol, err
}

// Try reports what would stop a point from being scored, as far as can be told without computing it.
func (st Study) Try(ctx context.Context, point Point) error {
	point = slices.Clone(point)
	// Another seed might load the data again, and changes nothing that can be told here.
	if i := slices.IndexFunc(st.Axes, func(a Axis) bool { return a.Key == "seed" }); i >= 0 {
		st.Axes, point = slices.Delete(slices.Clone(st.Axes), i, i+1), slices.Delete(point, i, i+1)
	}
	trial, _, _, err := st.prepare(ctx, point)
	if err != nil {
		return err
	}
	return st.checkDistinct(ctx, trial)
}

// Check tries each value of each axis, so that a slip is found before the work starts.
func (st Study) Check(ctx context.Context) error {
	for i, axis := range st.Axes {
		for _, value := range axis.Values {
			var point Point
			for _, other := range st.Axes {
				point = append(point, other.Values[0])
			}
			point[i] = value
			if err := st.Try(ctx, point); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkDistinct refuses two spellings of one setting, of which the later would overrule the other's column.
func (st Study) checkDistinct(ctx context.Context, s *session.Session) error {
	spelt := map[string]string{}
	for _, axis := range st.Axes {
		if place, err := s.Locate(ctx, axis.Key); err == nil {
			if other, taken := spelt[place.Key()]; taken {
				return fmt.Errorf("%s and %s are the same setting; give it once", other, axis.Key)
			}
			spelt[place.Key()] = axis.Key
		}
	}
	return nil
}

// Score is the Scorer of this machine. It visits the points so that the costly
// stages, which come first in the pipeline, change least often.
func (st Study) Score(ctx context.Context, points []Point) ([]Row, error) {
	rows, advance := make([]Row, len(points)), work.Track(ctx, "sweep", len(points))
	var err error
	for _, i := range st.CostOrder(ctx, points) {
		rows[i], err = st.ScoreOne(work.Quietly(ctx), points[i])
		if err != nil && st.Excuse != nil && ctx.Err() == nil {
			st.Excuse(points[i], err)
			err = nil
		}
		if err != nil {
			break
		}
		advance(1)
	}
	return slices.DeleteFunc(rows, func(r Row) bool { return r.Metrics == nil }), err
}

// ScoreOne scores a point.
func (st Study) ScoreOne(ctx context.Context, point Point) (Row, error) {
	trial, chain, protocol, err := st.prepare(ctx, point)
	if err != nil {
		return Row{}, err
	}
	r, err := trial.Evaluate(ctx, chain, protocol)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Row{}, err
	}
	r.Tallies = nil // A long sweep would hold every score.
	return Row{point, r}, nil
}

// CostOrder returns the order in which to score points.
func (st Study) CostOrder(ctx context.Context, points []Point) []int {
	order := dataset.Sequence(len(points))
	if len(points) == 0 {
		return order
	}
	trial, _, _, err := st.prepare(ctx, points[0])
	if err != nil {
		return order
	}
	stages := make([]pipeline.Stage, len(st.Axes))
	for i, axis := range st.Axes {
		if place, err := trial.Locate(ctx, axis.Key); err == nil {
			stages[i] = place.Object.Stage
		} else if axis.Key != "seed" {
			stages[i], _ = pipeline.ParseStage(axis.Key)
		}
	}
	byCost := dataset.Sequence(len(st.Axes))
	slices.SortStableFunc(byCost, func(a, b int) int { return cmp.Compare(uint(stages[a]), uint(stages[b])) })
	slices.SortStableFunc(order, func(a, b int) int {
		for _, axis := range byCost {
			if c := cmp.Compare(points[a][axis], points[b][axis]); c != 0 {
				return c
			}
		}
		return 0
	})
	return order
}
