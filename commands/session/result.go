package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
)

// A Result is a snapshot of one evaluation. It never changes.
type Result struct {
	Name     string
	Protocol pipeline.Protocol
	// Setup is what was evaluated: "data", "features", "projection" and "tagger", then settings such as "graph.k".
	Setup   []Field
	Metrics []Measure
	// Millis is the time for one photo, or 0 if it was not measured.
	Millis  float64
	Tallies []*metric.Tally `json:"-"` // one for each fold
}

// A Field is one fact of a result's setup.
type Field struct{ Name, Value string }

// A Measure is the value of a metric.
type Measure struct {
	Name  string
	Value float64
	Extra bool `json:",omitempty"`
}

// Field returns a fact of the setup, or "".
func (r Result) Field(name string) string {
	if f := find(r.Setup, func(f Field) bool { return f.Name == name }); f != nil {
		return f.Value
	}
	return ""
}

// Marks lists the settings that must stand beside a result's figures wherever they are shown.
func (r Result) Marks() (marks []string) {
	if r.ScalesByTest() {
		marks = append(marks, "norm="+r.Field("tagger.norm"))
	}
	if r.Protocol.FirstTies {
		marks = append(marks, "ties=first")
	}
	if form := r.Field("form"); form != "" {
		marks = append(marks, form)
	}
	return marks
}

// ScalesByTest reports whether each image's scores depended on the rest of the test split.
func (r Result) ScalesByTest() bool {
	return tagger.ScalesByTest(setting.Values{"norm": r.Field("tagger.norm")})
}

// Metric returns the named metric.
func (r Result) Metric(name string) (float64, bool) {
	if m := find(r.Metrics, func(m Measure) bool { return m.Name == name }); m != nil {
		return m.Value, true
	}
	return 0, false
}

// Evaluate scores a pipeline. The result has no name until it is recorded.
func (s *Session) Evaluate(ctx context.Context, chain Chain, pr pipeline.Protocol) (Result, error) {
	tallies, err := chain.Evaluate(ctx, pr)
	if err != nil {
		return Result{}, err
	}
	form := Field{Name: "form"}
	rank, err := chain.LoweredRank(ctx, pr)
	if err != nil {
		return Result{}, err
	} else if rank > 0 {
		form.Value = fmt.Sprint("rank=", rank)
	}
	return s.Measure(ctx, Result{Protocol: pr, Setup: append(s.setup(chain), form), Tallies: tallies})
}

// Measure fills in a result's metrics from its tallies.
func (s *Session) Measure(ctx context.Context, r Result) (Result, error) {
	metrics := s.Methods.Metrics.All()
	values, err := metric.Measure(ctx, metrics, r.Tallies)
	r.Metrics = nil
	for i, value := range values {
		r.Metrics = append(r.Metrics, Measure{metrics[i].Name, value, metrics[i].Extra})
	}
	return r, err
}

// ChooseAgain returns a result under some choice of tags: itself if that is its own, and else a new one from its
// scores.
func (s *Session) ChooseAgain(ctx context.Context, kept Result, choice metric.Choice) (Result, error) {
	if choice == kept.Protocol.Choice {
		return kept, nil
	}
	r := kept
	r.Name, r.Protocol.Choice, r.Tallies = "", choice, nil
	for _, t := range kept.Tallies {
		if !t.CanChoose(choice) {
			return r, fmt.Errorf("%s does not hold the probabilities or thresholds that min needs; name an object",
				kept.Name)
		}
		outcome := t.Outcome
		outcome.Choice = choice
		r.Tallies = append(r.Tallies, outcome.Count())
	}
	return s.Measure(ctx, r)
}

// Record adds a result under a name, which may be empty, and returns it.
func (s *Session) Record(name string, r Result) Result {
	s.release(name)
	if r.Name = name; name == "" {
		r.Name = s.freshName("r", len(s.Results)+1)
	}
	s.Results = append(s.Results, r)
	return r
}

func (s *Session) setup(chain Chain) []Field {
	setup := []Field{{"data", chain.Data.Name}}
	for _, stage := range []pipeline.Stage{pipeline.Features, pipeline.Projection, pipeline.Tagger} {
		setup = append(setup, Field{stage.String(), chain.Steps[stage].Label()})
	}
	var derived, edits []string
	for _, o := range s.Lineage(chain.Objects[pipeline.Dataset].ID) {
		if o.Input != 0 {
			derived = append(derived, o.Name)
		}
		setup = appendSettings(setup, o.Step.Method, o.Step.Settings)
	}
	for stage := pipeline.Features; stage < pipeline.Stages; stage++ {
		setup = appendSettings(setup, stage.String(), chain.Steps[stage].Settings)
	}
	for _, edit := range chain.Steps[pipeline.Graph].Edits {
		edits = append(edits, fmt.Sprint(edit.A, " ", edit.B, " ", edit.Weight))
	}
	if chain.Objects[pipeline.Graph].ID != 0 {
		setup = append(setup, Field{"graph.links", strings.Join(edits, ", ")})
	}
	return append(setup, Field{"dataset.changes", strings.Join(derived, ", ")}, s.editsField(chain))
}

func appendSettings(setup []Field, owner string, values setting.Values) []Field {
	first := len(setup)
	for name, value := range values {
		setup = append(setup, Field{owner + "." + name, value})
	}
	slices.SortFunc(setup[first:], func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	return setup
}

// MetricColumns returns the columns for the metrics of some results.
func MetricColumns(results ...Result) (columns []result.Column) {
	for _, r := range results {
		for _, m := range r.Metrics {
			if !slices.ContainsFunc(columns, func(c result.Column) bool { return c.Name == m.Name }) {
				columns = append(columns, result.Column{Name: m.Name, Format: MetricFormat(m.Name), Hidden: m.Extra})
			}
		}
	}
	return columns
}

// MetricFormat returns the verb that shows a metric: a percentage, or a count.
func MetricFormat(name string) string {
	if name == "N+" {
		return "%.0f"
	}
	return "%.1f"
}

// MetricCells returns a result's values for some columns.
func (r Result) MetricCells(columns []result.Column) []any {
	cells := make([]any, len(columns))
	for i, column := range columns {
		if value, ok := r.Metric(column.Name); ok {
			cells[i] = value
		}
	}
	return cells
}
