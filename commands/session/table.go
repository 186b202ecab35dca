package session

import (
	"slices"
	"strconv"
	"strings"

	"egsh/commands/result"
	"egsh/engine/pipeline"
)

// ResultsTable has a row for each result: its metrics, and whatever tells the
// rows apart. What they share goes in the title. norm=batch is always marked.
func ResultsTable(results []Result) *result.Table {
	t := result.NewTable("name", "split")
	var shared, fields []string
	for _, name := range fieldNames(results) {
		values := distinctValues(results, name)
		_, bare, isSetting := strings.Cut(name, ".")
		column := result.Column{Name: name, Hidden: len(values) < 2 && (bare != "norm" || values[0] != "batch")}
		if !isSetting && column.Hidden && values[0] != "" {
			shared = append(shared, values[0])
		}
		if isSetting && column.Hidden && bare != "norm" {
			continue
		}
		t.Columns, fields = append(t.Columns, column), append(fields, name)
	}
	for i, name := range fields {
		t.Columns[2+i].Name = shortName(name, fields)
	}
	t.Title = strings.Join(shared, " · ")
	folds, seeds := map[int]bool{}, map[int]bool{}
	for _, r := range results {
		if r.Protocol.Split == "val" {
			folds[r.Protocol.Folds], seeds[r.Protocol.Seed] = true, true
		}
	}
	drawn := len(folds) > 1 || len(seeds) > 1
	if drawn {
		t.Columns = append(t.Columns, result.Column{Name: "folds", Hidden: len(folds) < 2}, result.Column{Name: "seed", Hidden: len(seeds) < 2})
	}
	t.Columns = append(t.Columns, result.Column{Name: "n", Hidden: !slices.ContainsFunc(results, func(r Result) bool { return r.Protocol.N != pipeline.UsualTags })})
	metrics := MetricColumns(results...)
	t.Columns = append(t.Columns, metrics...)
	t.Columns = append(t.Columns, result.Column{Name: "ms", Format: "%.1f", Hidden: !slices.ContainsFunc(results, func(r Result) bool { return r.Millis > 0 })})
	for _, r := range results {
		row := []any{r.Name, r.Protocol.Split}
		for _, name := range fields {
			row = append(row, Native(r.Field(name)))
		}
		if drawn && r.Protocol.Split == "val" {
			row = append(row, r.Protocol.Folds, r.Protocol.Seed)
		} else if drawn {
			row = append(row, nil, nil)
		}
		row = append(append(row, r.Protocol.N), r.MetricCells(metrics)...)
		if r.Millis > 0 {
			row = append(row, r.Millis)
		}
		t.Add(row...)
	}
	return t
}

// shortName drops a setting's owner, unless another column could then be taken for it.
func shortName(name string, fields []string) string {
	_, bare, isSetting := strings.Cut(name, ".")
	if !isSetting || bare == "seed" || bare == "split" || slices.ContainsFunc(fields, func(other string) bool {
		return other != name && (other == bare || strings.HasSuffix(other, "."+bare))
	}) {
		return name
	}
	return bare
}

func fieldNames(results []Result) (names []string) {
	for _, r := range results {
		for _, f := range r.Setup {
			if !slices.Contains(names, f.Name) {
				names = append(names, f.Name)
			}
		}
	}
	return names
}

// distinctValues ignores results that lack the field, and a setting that only
// differs between methods, since the method's name then tells the rows apart.
func distinctValues(results []Result, name string) (values []string) {
	owner, bare, isSetting := strings.Cut(name, ".")
	byMethod, withinMethod := map[string]string{}, false
	for _, r := range results {
		f := find(r.Setup, func(f Field) bool { return f.Name == name })
		if f == nil {
			continue
		}
		if earlier, seen := byMethod[r.Field(owner)]; seen && earlier != f.Value {
			withinMethod = true
		}
		if byMethod[r.Field(owner)] = f.Value; !slices.Contains(values, f.Value) {
			values = append(values, f.Value)
		}
	}
	if isSetting && !withinMethod && (bare != "norm" || !slices.Contains(values, "batch")) {
		return values[:1]
	}
	return values
}

// Native returns a setting's text as a table cell: a number where it is one, and nil where it is empty.
func Native(text string) any {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(text, "nN") {
		return x
	}
	if text == "" {
		return nil
	}
	return text
}
