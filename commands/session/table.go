package session

import (
	"slices"
	"strconv"
	"strings"

	"egsh/commands/result"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
)

// ResultsTable has a row for each result: its metrics, and whatever tells the
// rows apart. What they share goes in the title. Their Marks are always shown.
func ResultsTable(results []Result) *result.Table {
	some := func(holds func(Result) bool) bool { return slices.ContainsFunc(results, holds) }
	t, fields := setupTable(results, some(Result.ScalesByTest))
	protocol, metrics := protocolColumns(results), MetricColumns(results...)
	for _, column := range protocol {
		t.Columns = append(t.Columns, column.Column)
	}
	t.Columns = append(t.Columns, metrics...)
	t.Columns = append(t.Columns, result.Column{
		Name: "ms", Format: "%.1f", Hidden: !some(func(r Result) bool { return r.Millis > 0 }),
	})
	for _, r := range results {
		row := []any{r.Name, r.Protocol.Split}
		for _, name := range fields {
			row = append(row, Native(r.Field(name)))
		}
		for _, column := range protocol {
			row = append(row, column.cell(r.Protocol))
		}
		if row = append(row, r.MetricCells(metrics)...); r.Millis > 0 {
			row = append(row, r.Millis)
		}
		t.Add(row...)
	}
	return t
}

// setupTable begins a table of results, and returns the fields that it has columns for.
func setupTable(results []Result, marksNorm bool) (t *result.Table, fields []string) {
	t = result.NewTable("name", "split")
	var shared []string
	for _, name := range fieldNames(results) {
		values, isSetting, isNorm := distinctValues(results, name), strings.Contains(name, "."), name == "tagger.norm"
		column := result.Column{Name: name, Hidden: len(values) < 2 && (!isNorm || !marksNorm)}
		if !isSetting && column.Hidden && values[0] != "" {
			shared = append(shared, values[0])
		}
		if !isSetting || !column.Hidden || isNorm {
			t.Columns, fields = append(t.Columns, column), append(fields, name)
		}
	}
	for i, name := range fields {
		t.Columns[2+i].Name = shortName(name, fields)
	}
	t.Title = strings.Join(shared, " · ")
	return t, fields
}

type protocolColumn struct {
	result.Column
	cell func(pipeline.Protocol) any
}

// protocolColumns shows whatever is unusual in how the results were scored, or differs between them.
func protocolColumns(results []Result) (columns []protocolColumn) {
	values := func(cell func(pipeline.Protocol) any) map[any]bool {
		seen := map[any]bool{}
		for _, r := range results {
			seen[cell(r.Protocol)] = true
		}
		return seen
	}
	add := func(name string, shown bool, cell func(pipeline.Protocol) any) {
		columns = append(columns, protocolColumn{result.Column{Name: name, Hidden: !shown}, cell})
	}
	inFolds := func(value func(pipeline.Protocol) int) (cell func(pipeline.Protocol) any, varies bool) {
		cell = func(p pipeline.Protocol) any {
			if p.Split != "val" {
				return nil
			}
			return value(p)
		}
		seen := values(cell)
		delete(seen, nil)
		return cell, len(seen) > 1
	}
	folds, foldsVary := inFolds(func(p pipeline.Protocol) int { return p.Folds })
	seed, seedVaries := inFolds(func(p pipeline.Protocol) int { return p.Seed })
	if foldsVary || seedVaries {
		add("folds", foldsVary, folds)
		add("seed", seedVaries, seed)
	}
	limits := values(tagLimit)
	add("n", len(limits) > 1 || len(limits) == 1 && !limits[metric.UsualTags] && !limits[nil], tagLimit)
	if slices.ContainsFunc(results, func(r Result) bool { return r.Protocol.Thresholded() }) {
		add("min", true, func(p pipeline.Protocol) any { return Native(p.MinText()) })
	}
	if values(tieRule)["first"] {
		add("ties", true, tieRule)
	}
	return columns
}

func tagLimit(p pipeline.Protocol) any {
	if p.N == 0 {
		return nil
	}
	return p.N
}

func tieRule(p pipeline.Protocol) any {
	if p.FirstTies {
		return "first"
	}
	return "random"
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
	owner, _, isSetting := strings.Cut(name, ".")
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
	if isSetting && !withinMethod {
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
