package tune

import (
	"context"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/engine/method/setting"
)

// An Objective is the metrics whose sum is maximised.
type Objective []string

// ParseObjective reads names joined by +, such as F1+iF1. N+ is itself a name.
func ParseObjective(text string, metrics []string) (Objective, error) {
	var objective Objective
	for name := range strings.SplitSeq(text, "+") {
		if name = strings.TrimSpace(name); name == "N" {
			name = "N+"
		}
		if slices.Contains(metrics, name) {
			objective = append(objective, name)
		} else if name != "" {
			return nil, setting.Unknown("metric", name, metrics)
		}
	}
	if objective == nil {
		return nil, setting.Unknown("metric", text, metrics)
	}
	return objective, nil
}

// Of returns the objective's value for a row.
func (o Objective) Of(row Row) (total float64) {
	for _, name := range o {
		value, _ := row.Metric(name)
		total += value
	}
	return total
}

// Best returns the place of the first row with the highest objective.
func (o Objective) Best(rows []Row) (best int) {
	for i, row := range rows {
		if o.Of(row) > o.Of(rows[best]) {
			best = i
		}
	}
	return best
}

// DefaultAxes returns an axis for each current setting that declares values to
// search. Each axis starts with the value that the setting has now.
func DefaultAxes(ctx context.Context, s *session.Session) ([]Axis, error) {
	places, err := s.TunableSettings(ctx)
	var axes []Axis
	for _, place := range places {
		now := place.Object.Step.Settings[place.Spec.Name]
		if place.Spec.Search == nil || strings.HasPrefix(now, "[") {
			continue
		}
		key := place.Spec.Name
		if _, ambiguous := s.Locate(ctx, key); ambiguous != nil {
			key = place.Object.Stage.String() + "." + key
		}
		others := slices.DeleteFunc(slices.Clone(place.Spec.Search), func(value string) bool { return value == now })
		axes = append(axes, Axis{key, append([]string{now}, others...)})
	}
	return axes, err
}

const (
	maxPasses = 3
	// MinGain is the least that a move must add, since smaller gains are noise of the folds.
	MinGain = 0.05
)

// Climb searches one axis at a time from the first value of each, until a whole
// pass gains nothing. It returns every row that it scored, and the winner's place.
func Climb(ctx context.Context, axes []Axis, objective Objective, score Scorer) (rows []Row, best int, err error) {
	var start Point
	for _, axis := range axes {
		start = append(start, axis.Values[0])
	}
	if rows, err = score(ctx, []Point{start}); err != nil {
		return rows, 0, err
	}
	for pass, moved := 0, true; moved && pass < maxPasses; pass++ {
		moved = false
		// Later stages are cheap, and are best settled before the costly ones are judged.
		for i, axis := range slices.Backward(axes) {
			var points []Point
			for _, value := range axis.Values {
				point := slices.Clone(rows[best].Point)
				point[i] = value
				if !slices.ContainsFunc(rows, func(r Row) bool { return slices.Equal(r.Point, point) }) {
					points = append(points, point)
				}
			}
			more, err := score(ctx, points)
			if rows = append(rows, more...); err != nil {
				return rows, best, err
			}
			if leader := objective.Best(rows); objective.Of(rows[leader]) >= objective.Of(rows[best])+MinGain {
				best, moved = leader, true
			}
		}
	}
	return rows, best, nil
}
