package tune

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"egsh/commands/result"
	"egsh/commands/session"
)

// A Run is a method's result on a dataset. Runs that have both in common are repeats with other seeds.
type Run struct {
	Method, Dataset string
	Rank            int // orders the methods, before the order in which they come
	session.Result
}

// Pivot has a row for each method, and a column for each dataset and metric, in the order in which they first come.
// A cell is the mean of its repeats. Several datasets also get a column of their mean.
func Pivot(runs []Run, metrics []string) *result.Table {
	var methods, datasets []string
	repeats := map[[2]string][]session.Result{}
	for _, run := range runs {
		datasets = appendNew(datasets, run.Dataset)
		at := [2]string{run.Method, run.Dataset}
		repeats[at] = append(repeats[at], run.Result)
	}
	for _, run := range slices.SortedStableFunc(slices.Values(runs), func(a, b Run) int { return a.Rank - b.Rank }) {
		methods = appendNew(methods, run.Method)
	}
	t := result.NewTable("method")
	for _, method := range methods {
		t.Add(method)
	}
	for _, metric := range metrics {
		suffix := ""
		if len(metrics) > 1 {
			suffix = " " + metric
		}
		overall := make([][]summary, len(methods))
		for _, data := range datasets {
			column := make([]summary, len(methods))
			for i, method := range methods {
				column[i] = summarise(repeats[[2]string{method, data}], metric)
				overall[i] = append(overall[i], column[i])
			}
			addColumn(t, data+suffix, column)
		}
		if len(datasets) > 1 {
			addColumn(t, "mean"+suffix, meansOf(overall))
		}
	}
	t.Caption = describeRepeats(repeats)
	return t
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// A summary is of one metric over some repeats. Its parts are table cells: nil where there is none.
type summary struct{ mean, sd any }

func summarise(repeats []session.Result, metric string) summary {
	var values []float64
	for _, r := range repeats {
		if value, ok := r.Metric(metric); ok && !math.IsNaN(value) && !math.IsInf(value, 0) {
			values = append(values, value)
		}
	}
	switch {
	case values == nil:
		return summary{}
	case len(values) == 1 || !varied(repeats):
		return summary{mean: values[0]}
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return summary{mean, sd}
}

// varied reports whether the seed made any difference.
func varied(repeats []session.Result) bool {
	return slices.ContainsFunc(repeats, func(r session.Result) bool {
		return !slices.Equal(r.Metrics, repeats[0].Metrics)
	})
}

// meansOf leaves out a method that lacks a dataset, whose mean could not be compared with the others.
func meansOf(rows [][]summary) []summary {
	means := make([]summary, len(rows))
	for i, row := range rows {
		var values []float64
		for _, s := range row {
			if value, ok := result.Number(s.mean); ok {
				values = append(values, value)
			}
		}
		if len(values) == len(row) {
			means[i].mean = stat.Mean(values, nil)
		}
	}
	return means
}

// addColumn marks as best every mean that is printed as the highest is.
func addColumn(t *result.Table, name string, cells []summary) {
	column := result.Column{Name: name, Format: "%.1f", Role: result.Metric}
	var printed []float64
	for _, s := range cells {
		if value, err := strconv.ParseFloat(column.Text(s.mean), 64); err == nil {
			printed = append(printed, value)
		}
	}
	t.Columns = append(t.Columns, column,
		result.Column{Name: name + " sd", Format: "%.1f", Hidden: true, Role: result.Spread},
		result.Column{Name: name + " best", Hidden: true, Role: result.Best})
	for i, s := range cells {
		best := len(printed) > 1 && column.Text(s.mean) == column.Text(slices.Max(printed))
		t.Rows[i] = append(t.Rows[i], s.mean, s.sd, best)
	}
}

func describeRepeats(cells map[[2]string][]session.Result) string {
	var counts []int
	some, all := false, true
	for _, repeats := range cells {
		counts = append(counts, len(repeats))
		some, all = some || varied(repeats), all && varied(repeats)
	}
	if len(counts) == 0 || slices.Max(counts) == 1 {
		return ""
	}
	if !some {
		return NothingVaried
	}
	seeds := strconv.Itoa(slices.Max(counts))
	if slices.Min(counts) < slices.Max(counts) {
		seeds = "up to " + seeds
	}
	sentences := []string{fmt.Sprintf("Mean ± sample standard deviation over %s seeds.", seeds)}
	if !all {
		sentences = append(sentences, "Where there is none, nothing varied.")
	}
	return strings.Join(sentences, " ")
}
