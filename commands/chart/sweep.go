package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/engine/method/setting"
)

// SweepOptions say how to draw a sweep. Any may be left empty.
type SweepOptions struct {
	X  string   // the setting along the bottom
	Y  []string // the metrics, a panel for each
	As string   // "auto", "lines", "heat" or "best"
}

// mostPanels keeps a figure to one page.
const mostPanels = 24

// Sweep draws a table by its columns' roles: its metrics against its axes.
// Seeds are averaged, and a setting that the figure has no place for is taken at its best.
func Sweep(t *result.Table, o SweepOptions) (*Figure, error) {
	s, err := readSweep(t, o.X)
	if err != nil {
		return nil, err
	}
	if len(o.Y) == 0 {
		o.Y = []string{"F1"}
		if slices.Contains(s.metrics, "objective") {
			o.Y = []string{"objective"}
		}
	}
	as := cmp.Or(o.As, "auto")
	if as == "auto" {
		as = s.suited()
	}
	f := &Figure{Heading: strings.Join(o.Y, ", ") + " against " + namesOf(s.factors), Remark: s.remark}
	for _, metric := range o.Y {
		if !slices.Contains(s.metrics, metric) {
			return nil, setting.Unknown("metric", metric, s.metrics)
		}
		switch as {
		case "lines":
			if !s.linesFit() {
				return nil, errors.New("that is too many lines to tell apart; try as=heat, as=best or another x=")
			}
			f.Panels = append(f.Panels, s.lines(metric, s.factors[0], s.factors[1:]))
		case "heat":
			if len(s.factors) < 2 {
				return nil, errors.New("a heat map needs two settings that vary; try as=lines")
			}
			f.Panels = append(f.Panels, s.heat(metric))
		default:
			f.Panels = append(f.Panels, s.profiles(metric)...)
		}
	}
	if len(f.Panels) > mostPanels {
		return nil, fmt.Errorf("that is %d panels, and a figure has room for %d; give fewer metrics in y=",
			len(f.Panels), mostPanels)
	}
	if as == "heat" && len(s.factors) > 2 {
		f.Remark += "; the best over " + namesOf(s.factors[2:])
	} else if as == "best" && len(s.factors) > 1 {
		f.Remark += "; at each value, the best of the rows tried"
	}
	if s.seeds > 1 && as != "heat" {
		f.Remark += "; bars are one standard deviation"
	}
	return f, nil
}

// MetricLabel names a metric on an axis.
func MetricLabel(name string) string {
	known := map[string]string{
		"P": "precision per word (%)", "R": "recall per word (%)", "iP": "precision per image (%)",
		"iR": "recall per image (%)", "N+": "N+ (words)",
	}
	if slices.Contains([]string{"F1", "iF1", "macroF1", "mAP", "iAP", "OP", "OR", "OF1"}, name) {
		return name + " (%)"
	}
	return cmp.Or(known[name], name)
}

// suited picks the form: lines while they are few, a heat map for a larger grid,
// and the best for a search that skipped about.
func (s sweep) suited() string {
	grid := 1
	for _, f := range s.factors {
		grid = min(grid*len(f.levels), math.MaxInt32)
	}
	switch full := 2*len(s.trials) > grid; {
	case full && len(s.factors) == 2 && len(s.factors[1].levels) > 5:
		return "heat"
	case full && s.linesFit():
		return "lines"
	}
	return "best"
}

func (s sweep) linesFit() bool {
	_, hued := splitDash(s.factors[0], s.factors[1:])
	count := 1
	for _, f := range hued {
		count = min(count*len(f.levels), math.MaxInt32)
	}
	return count <= Hues
}

// splitDash picks a setting with few values for dashes to show, if there are several settings or it is the projection.
func splitDash(x factor, factors []factor) (dashed *factor, hued []factor) {
	most := Dashes
	if !x.ordered() {
		most = 2 // With no lines there are only solid and hollow markers.
	}
	at := slices.IndexFunc(factors, func(f factor) bool { return f.name == "projection" && len(f.levels) <= most })
	if at < 0 && len(factors) > 1 {
		at = slices.IndexFunc(factors, func(f factor) bool { return len(f.levels) <= most })
	}
	if at < 0 {
		return nil, factors
	}
	return &factors[at], slices.Delete(slices.Clone(factors), at, at+1)
}

// lines draws a metric against x, with a line for each combination of others.
func (s sweep) lines(metric string, x factor, others []factor) Panel {
	dashed, hued := splitDash(x, others)
	axis, places := x.axis()
	groups := map[int][]trial{}
	for _, t := range s.trials {
		key := 0
		if dashed != nil {
			key = dashed.dash(t) * Hues
		}
		hue := 0
		for _, f := range hued {
			hue = hue*len(f.levels) + f.level(t)
		}
		groups[key+hue] = append(groups[key+hue], t)
	}
	panel := Panel{X: axis, Y: Axis{Label: MetricLabel(metric)}}
	for key := range Hues * Dashes {
		trials := groups[key]
		if trials == nil {
			continue
		}
		series := Series{
			Name: s.label(others, trials), Hue: key % Hues, Dash: key / Hues, Line: x.ordered(),
			Markers: len(places) <= 30 || !x.ordered(),
		}
		for level, place := range places {
			mean, spread := s.best(metric, trials, func(t trial) bool { return x.level(t) == level })
			if !math.IsNaN(mean) {
				series.X, series.Y = append(series.X, place), append(series.Y, mean)
				series.Spread = append(series.Spread, spread)
			}
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// profiles gives each setting a panel, all on one scale, so that a setting that hardly matters looks flat.
func (s sweep) profiles(metric string) (panels []Panel) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, x := range s.factors {
		panel := s.lines(metric, x, nil)
		_, _, least, most := drawnSeries{Series: panel.Series[0]}.DataRange()
		panels, low, high = append(panels, panel), min(low, least), max(high, most)
	}
	for i := range panels {
		panels[i].Y.Min, panels[i].Y.Max = low-padding*(high-low), high+padding*(high-low)
	}
	return panels
}

func (s sweep) heat(metric string) Panel {
	x, y := s.factors[0], s.factors[1]
	cells := map[[2]int][]trial{}
	for _, t := range s.trials {
		at := [2]int{y.level(t), x.level(t)}
		cells[at] = append(cells[at], t)
	}
	heat := &Heat{Label: metric, Values: make([][]float64, len(y.levels))}
	for row := range y.levels {
		for column := range x.levels {
			mean, _ := s.best(metric, cells[[2]int{row, column}], func(trial) bool { return true })
			heat.Values[row] = append(heat.Values[row], mean)
		}
	}
	return Panel{X: Axis{Label: x.name, Names: x.levels}, Y: Axis{Label: y.name, Names: y.levels}, Heat: heat}
}
