package tune

import (
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/metric"
)

// Table has a column for each axis, then "split", then the metrics. A default
// that changes with an axis gets a column too, and so does norm=batch.
func Table(axes []Axis, rows []Row) *result.Table {
	t := &result.Table{}
	for _, axis := range axes {
		t.Columns = append(t.Columns, result.Column{Name: axis.Key, Format: "%g", Role: result.Axis})
	}
	t.Columns = append(t.Columns, result.Column{Name: "split", Role: result.Context})
	var fields []string
	for _, field := range []string{"features", "projection", "tagger", "tagger.norm"} {
		name := strings.TrimPrefix(field, "tagger.")
		shown := slices.ContainsFunc(rows, func(r Row) bool {
			return name == field && r.Field(field) != rows[0].Field(field) || name == "norm" && r.ScalesByTest()
		})
		if shown && t.Index(name) < 0 && t.Index(field) < 0 {
			t.Columns, fields = append(t.Columns, result.Column{Name: name, Role: result.Context}),
				append(fields, field)
		}
	}
	var metrics []result.Column
	if len(rows) > 0 {
		t.Title = choiceTitle(rows[0].Protocol.Choice)
		metrics = session.MetricColumns(rows[0].Result)
	}
	for _, column := range metrics {
		column.Role = result.Metric
		t.Columns = append(t.Columns, column)
	}
	for _, row := range rows {
		var cells []any
		for _, value := range row.Point {
			cells = append(cells, session.Native(value))
		}
		cells = append(cells, row.Protocol.Split)
		for _, field := range fields {
			cells = append(cells, session.Native(row.Field(field)))
		}
		t.Add(append(cells, row.MetricCells(metrics)...)...)
	}
	return t
}

// NothingVaried is said of seeds that made no difference, since a standard deviation of 0 would look like a finding.
const NothingVaried = "Nothing varied: every seed gave the same scores. split=val or a split draws other images for " +
	"each seed."

// OverSeeds returns the mean and standard deviation of each group of rows that
// differ only in their seed, or nil if no axis is a seed.
func OverSeeds(axes []Axis, rows []Row) *result.Table {
	seed := slices.IndexFunc(axes, func(a Axis) bool { return len(a.Values) > 1 && a.IsSeed() })
	if seed < 0 {
		return nil
	}
	var summaries []Row
	unvaried := 0
	for _, first := range rows {
		if first.Point[seed] != rows[0].Point[seed] {
			continue
		}
		mean, spread := summaryRow(first, seed, "mean"), summaryRow(first, seed, "sd")
		var repeats []session.Result
		for _, row := range rows {
			if slices.Equal(summaryRow(row, seed, "mean").Point, mean.Point) {
				repeats = append(repeats, row.Result)
			}
		}
		for m, metric := range first.Metrics {
			s := summarise(repeats, metric.Name)
			mean.Metrics[m].Value, _ = result.Number(s.mean)
			spread.Metrics[m].Value, _ = result.Number(s.sd)
		}
		if summaries = append(summaries, mean); len(repeats) > 1 {
			summaries = append(summaries, spread)
		}
		if len(repeats) > 1 && !varied(repeats) {
			unvaried++
		}
	}
	t := Table(axes, summaries)
	t.Title = "over seeds"
	if 2*unvaried == len(summaries) {
		t.Caption = NothingVaried
	} else if unvaried > 0 {
		t.Caption = "Where every sd is 0, nothing varied: each seed gave the same scores."
	}
	return t
}

func summaryRow(row Row, seed int, label string) Row {
	row.Point, row.Metrics = slices.Clone(row.Point), slices.Clone(row.Metrics)
	row.Point[seed] = label
	return row
}

// choiceTitle marks a choice of tags that is not the usual one.
func choiceTitle(c metric.Choice) string {
	var marks []string
	if c.Thresholded() {
		marks = append(marks, "min="+c.MinText())
	}
	if c.FirstTies {
		marks = append(marks, "ties=first")
	}
	return strings.Join(marks, ", ")
}
