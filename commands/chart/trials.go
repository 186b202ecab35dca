package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"egsh/commands/result"
	"egsh/engine/method/setting"
)

// A sweep is a table of scores, read for drawing.
type sweep struct {
	table   *result.Table
	factors []factor // the settings that vary, the one along the bottom first
	trials  []trial
	metrics []string
	seeds   int
	remark  string
	mixed   bool // only some rows have norm=batch
}

// A trial is the rows that differ only in their seed.
type trial [][]any

// A factor is a setting and the values that it took: numbers ascending, then words as they came.
type factor struct {
	name    string
	column  int
	levels  []string
	numbers []float64 // the first levels
	places  map[string]int
}

func cellText(cell any) string { return result.Column{Format: "%g"}.Text(cell) }

func newFactor(t *result.Table, column int) factor {
	f := factor{name: t.Columns[column].Name, column: column, places: map[string]int{}}
	var words []string
	for _, row := range t.Rows {
		if number, ok := result.Number(row[column]); ok {
			f.numbers = append(f.numbers, number)
		} else if text := cellText(row[column]); !slices.Contains(words, text) {
			words = append(words, text)
		}
	}
	slices.Sort(f.numbers)
	f.numbers = slices.Compact(f.numbers)
	for _, number := range f.numbers {
		f.levels = append(f.levels, setting.FormatFloat(number))
	}
	f.levels = append(f.levels, words...)
	for i, level := range f.levels {
		f.places[level] = i
	}
	return f
}

func (f factor) level(t trial) int {
	if number, ok := result.Number(t[0][f.column]); ok {
		return f.places[setting.FormatFloat(number)]
	}
	return f.places[cellText(t[0][f.column])]
}

// dash leaves the solid line to a method, and dashes the baseline that has none.
func (f factor) dash(t trial) int {
	if f.levels[0] == "none" {
		return (f.level(t) + len(f.levels) - 1) % len(f.levels)
	}
	return f.level(t)
}

// ordered reports whether a line between its values means anything.
func (f factor) ordered() bool { return len(f.numbers) > 1 }

// axis returns an axis and each level's place on it. It is logarithmic if that spreads the values more evenly.
func (f factor) axis() (Axis, []float64) {
	if n := len(f.numbers); n == len(f.levels) {
		low, middle, high := f.numbers[0], (f.numbers[(n-1)/2]+f.numbers[n/2])/2, f.numbers[n-1]
		whole := !slices.ContainsFunc(f.numbers, func(x float64) bool { return x != math.Trunc(x) })
		axis := Axis{
			Label: f.name, Whole: whole, Log: low > 0 && high >= 8*low && middle < low+(high-low)/3, Ticks: f.numbers,
		}
		along := func(x float64) float64 { return x }
		if axis.Log {
			along = math.Log
		}
		for i := 1; i < n; i++ { // The values tried are the ticks, unless their labels would touch.
			if along(f.numbers[i])-along(f.numbers[i-1]) < 0.02*float64(len(f.levels[i])+2)*(along(high)-along(low)) {
				axis.Ticks = nil
			}
		}
		return axis, f.numbers
	}
	places := make([]float64, len(f.levels))
	for i := range places {
		places[i] = float64(i)
	}
	return Axis{Label: f.name, Names: f.levels}, places
}

func namesOf(factors []factor) string {
	var names []string
	for _, f := range factors {
		names = append(names, f.name)
	}
	return strings.Join(names, ", ")
}

func readSweep(t *result.Table, x string) (sweep, error) {
	s := sweep{table: t}
	if t.Having(result.Axis) == nil || len(t.Rows) == 0 {
		return s, errors.New("that table is not a sweep")
	}
	var remarks []string
	for _, column := range t.Having(result.Context) {
		switch f := newFactor(t, column); {
		case len(f.levels) == 1:
			remarks = append(remarks, f.name+"="+f.levels[0])
		case f.name == "norm":
			s.mixed, remarks = true, append(remarks, "some with norm=batch")
		}
	}
	var seed []factor
	for _, column := range t.Having(result.Axis) {
		switch f := newFactor(t, column); {
		case len(f.levels) == 1:
			remarks = append(remarks, f.name+"="+f.levels[0])
		case (f.name == "seed" || strings.HasSuffix(f.name, ".seed")) && f.name != x && seed == nil:
			seed = []factor{f}
		default:
			s.factors = append(s.factors, f)
		}
	}
	if s.factors == nil {
		s.factors, seed = seed, nil
	}
	if s.factors == nil {
		return s, errors.New("no setting varies in that table; give one several values, such as sweep m=2,4,8")
	}
	for _, column := range t.Having(result.Metric) {
		s.metrics = append(s.metrics, t.Columns[column].Name)
	}
	if t.Title != "" {
		remarks = append(remarks, t.Title)
	}
	if seed != nil {
		s.seeds = len(seed[0].levels)
		remarks = append(remarks, "means of "+strconv.Itoa(s.seeds)+" seeds")
	}
	s.remark = strings.Join(remarks, ", ")
	s.groupTrials()
	return s, s.putFirst(x)
}

func (s *sweep) groupTrials() {
	places := map[string]int{}
	for _, row := range s.table.Rows {
		var key string
		for _, f := range s.factors {
			key += fmt.Sprint(f.level(trial{row}), " ")
		}
		if _, seen := places[key]; !seen {
			places[key], s.trials = len(s.trials), append(s.trials, nil)
		}
		s.trials[places[key]] = append(s.trials[places[key]], row)
	}
}

// putFirst chooses the setting along the bottom: the named one, or else that with most numbers.
func (s *sweep) putFirst(x string) error {
	first := slices.MaxFunc(s.factors, func(a, b factor) int {
		return cmp.Or(cmp.Compare(len(a.numbers), len(b.numbers)), cmp.Compare(len(a.levels), len(b.levels)))
	})
	at := slices.IndexFunc(s.factors, func(f factor) bool { return f.name == cmp.Or(x, first.name) })
	if at < 0 {
		return fmt.Errorf("x must be a setting that varies (%s), not %q", namesOf(s.factors), x)
	}
	s.factors = slices.Concat(s.factors[at:at+1], s.factors[:at], s.factors[at+1:])
	return nil
}

// best returns the largest mean of a metric among the wanted trials, or NaN, with its standard deviation over seeds.
func (s sweep) best(metric string, trials []trial, wanted func(trial) bool) (mean, spread float64) {
	mean = math.NaN()
	for _, t := range trials {
		if !wanted(t) {
			continue
		}
		var values []float64
		for _, row := range t {
			if value, ok := result.Number(row[s.table.Index(metric)]); ok {
				values = append(values, value)
			}
		}
		if m, sd := stat.MeanStdDev(values, nil); len(values) > 0 && !(m <= mean) {
			if mean, spread = m, 0; len(values) > 1 {
				spread = sd
			}
		}
	}
	return mean, spread
}

// label names a line by its settings.
func (s sweep) label(factors []factor, trials []trial) string {
	var parts []string
	for _, f := range factors {
		switch value := f.levels[f.level(trials[0])]; {
		case f.name == "projection" && value == "none":
			parts = append(parts, "no projection")
		case f.name == "projection":
			parts = append(parts, value)
		case f.name == "tagger":
			parts = slices.Insert(parts, 0, value)
		default:
			parts = append(parts, f.name+"="+value)
		}
	}
	unmarked := func(t trial) bool { return t[0][s.table.Index("norm")] != "batch" }
	if s.mixed && parts != nil && !slices.ContainsFunc(trials, unmarked) {
		parts = append(parts, "norm=batch")
	}
	return strings.Join(parts, ", ")
}
