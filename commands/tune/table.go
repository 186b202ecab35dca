package tune

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"egsh/commands/result"
	"egsh/commands/session"
)

// Table has a column for each axis, then "split", then the metrics. A default
// that changes with an axis gets a column too, and so does norm=batch.
func Table(axes []Axis, rows []Row) *result.Table {
	t := &result.Table{}
	for _, axis := range axes {
		t.Columns = append(t.Columns, result.Column{Name: axis.Key, Format: "%g"})
	}
	t.Columns = append(t.Columns, result.Column{Name: "split"})
	var fields []string
	for _, field := range []string{"features", "projection", "tagger", "tagger.norm"} {
		name := strings.TrimPrefix(field, "tagger.")
		shown := slices.ContainsFunc(rows, func(r Row) bool {
			return name == field && r.Field(field) != rows[0].Field(field) || name == "norm" && r.Field(field) == "batch"
		})
		if shown && t.Index(name) < 0 && t.Index(field) < 0 {
			t.Columns, fields = append(t.Columns, result.Column{Name: name}), append(fields, field)
		}
	}
	var metrics []result.Column
	if len(rows) > 0 {
		metrics = session.MetricColumns(rows[0].Result)
	}
	t.Columns = append(t.Columns, metrics...)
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

// OverSeeds returns the mean and standard deviation of each group of rows that
// differ only in their seed, or nil if no axis is a seed.
func OverSeeds(axes []Axis, rows []Row) *result.Table {
	seed := slices.IndexFunc(axes, func(a Axis) bool {
		return len(a.Values) > 1 && (a.Key == "seed" || strings.HasSuffix(a.Key, ".seed"))
	})
	if seed < 0 {
		return nil
	}
	var summary []Row
	for _, first := range rows {
		if first.Point[seed] != rows[0].Point[seed] {
			continue
		}
		mean, spread := summaryRow(first, seed, "mean"), summaryRow(first, seed, "sd")
		for m := range first.Metrics {
			var values []float64
			for _, row := range rows {
				if slices.Equal(summaryRow(row, seed, "mean").Point, mean.Point) {
					values = append(values, row.Metrics[m].Value)
				}
			}
			mean.Metrics[m].Value, spread.Metrics[m].Value = stat.MeanStdDev(values, nil)
		}
		summary = append(summary, mean, spread)
	}
	t := Table(axes, summary)
	t.Title = "over seeds"
	return t
}

func summaryRow(row Row, seed int, label string) Row {
	row.Point, row.Metrics = slices.Clone(row.Point), slices.Clone(row.Metrics)
	row.Point[seed] = label
	return row
}
