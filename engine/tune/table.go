package tune

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"egsh/engine/result"
	"egsh/engine/session"
)

// Table has a column for each axis, then "split", then the metrics.
func Table(axes []Axis, rows []Row) *result.Table {
	t := &result.Table{}
	for _, axis := range axes {
		t.Columns = append(t.Columns, result.Column{Name: axis.Key, Format: "%g"})
	}
	t.Columns = append(t.Columns, result.Column{Name: "split"})
	marked := t.Index("norm") < 0 && slices.ContainsFunc(rows, func(r Row) bool { return r.Field("tagger.norm") == "batch" })
	if marked {
		t.Columns = append(t.Columns, result.Column{Name: "norm"})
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
		if cells = append(cells, row.Protocol.Split); marked {
			cells = append(cells, row.Field("tagger.norm"))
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
