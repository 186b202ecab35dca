package chart

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"egsh/commands/result"
)

func sweepTable(names ...string) *result.Table {
	table := result.NewTable(names...)
	roles := map[string]result.Role{"split": result.Context, "norm": result.Context, "F1": result.Metric}
	for j, name := range names {
		table.Columns[j].Role = cmp.Or(roles[name], result.Axis)
	}
	return table
}

func TestColumnsMayComeInAnyOrder(t *testing.T) {
	table := sweepTable("F1", "split", "k").Add(10.0, "val", 1).Add(20.0, "val", 2)
	if got := mustSweep(t, table, SweepOptions{}).Panels[0].Series[0]; !slices.Equal(got.Y, []float64{10, 20}) {
		t.Errorf("got %+v", got)
	}
}

func mustSweep(t *testing.T, table *result.Table, o SweepOptions) *Figure {
	t.Helper()
	f, err := Sweep(table, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestLinesAreSortedAndTheBaselineIsDashed(t *testing.T) {
	table := sweepTable("projection", "k", "split", "norm", "F1")
	for _, k := range []int{100, 1, 10} {
		table.Add("none", k, "test", "batch", float64(k)).Add("kcca", k, "test", "batch", float64(2*k))
	}
	f := mustSweep(t, table, SweepOptions{})
	solid, dashed := f.Panels[0].Series[0], f.Panels[0].Series[1]
	if solid.Name != "kcca" || solid.Dash != 0 || !slices.Equal(solid.Y, []float64{2, 20, 200}) {
		t.Errorf("solid is %+v", solid)
	}
	if dashed.Name != "no projection" || dashed.Dash != 1 || !slices.Equal(dashed.X, []float64{1, 10, 100}) {
		t.Errorf("dashed is %+v", dashed)
	}
	if f.Remark != "split=test, norm=batch" || !f.Panels[0].X.Log {
		t.Errorf("remark %q, axis %+v", f.Remark, f.Panels[0].X)
	}
}

func TestSeedsAreAveragedBeforeTheBestIsTaken(t *testing.T) {
	table := sweepTable("a", "b", "seed", "split", "F1")
	for _, row := range [][]any{{1, 1, 1, 9.0}, {1, 1, 2, 1.0}, {1, 2, 1, 5.0}, {1, 2, 2, 7.0}, {"all", 1, 1, 3.0}} {
		table.Add(row[0], row[1], row[2], "val", row[3])
	}
	got := mustSweep(t, table, SweepOptions{As: "best", X: "a"}).Panels[0].Series[0]
	if !slices.Equal(got.Y, []float64{6, 3}) || !slices.Equal(got.Spread, []float64{math.Sqrt2, 0}) {
		t.Errorf("got %+v", got)
	}
	panel := mustSweep(t, table, SweepOptions{As: "heat", X: "a"}).Panels[0]
	if v := panel.Heat.Values; v[0][0] != 5 || v[0][1] != 3 || v[1][0] != 6 || !math.IsNaN(v[1][1]) ||
		!slices.Equal(panel.X.Names, []string{"1", "all"}) {
		t.Errorf("got %v over %v", v, panel.X.Names)
	}
}

func TestPointsWithNoLinesDifferByMoreThanDashes(t *testing.T) {
	table := sweepTable("tagger", "projection", "split", "F1")
	for _, projection := range []string{"none", "cca", "kcca"} {
		table.Add("vote", projection, "val", 1.0).Add("jec", projection, "val", 2.0)
	}
	for i, series := range mustSweep(t, table, SweepOptions{X: "tagger"}).Panels[0].Series {
		if series.Line || series.Hue != i {
			t.Errorf("got %+v", series)
		}
	}
}

func TestSweepRefusals(t *testing.T) {
	table := sweepTable("k", "split", "F1").Add(1, "val", 1.0).Add(2, "val", 2.0)
	for want, o := range map[string]SweepOptions{
		"two settings": {As: "heat"}, "varies (k)": {X: "m"}, "metric": {Y: []string{"split"}},
	} {
		if _, err := Sweep(table, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", o, err)
		}
	}
}

func TestAnySweepIsDrawn(t *testing.T) {
	value := rapid.SampledFrom([]any{0, 1, 2, 3, 1000, 1e-9, 0.5, -1, "all", "none", "猫"})
	rapid.Check(t, func(t *rapid.T) {
		table := sweepTable("projection", "k", "seed", "split", "F1").Add(1, 1, 1, "val", 0.0).Add(1, 2, 1, "val", 0.0)
		for range rapid.IntRange(0, 12).Draw(t, "rows") {
			table.Add(value.Draw(t, "a"), value.Draw(t, "b"), rapid.IntRange(1, 2).Draw(t, "seed"), "val",
				rapid.Float64Range(0, 100).Draw(t, "F1"))
		}
		f, err := Sweep(table, SweepOptions{As: rapid.SampledFrom([]string{"auto", "best", "heat"}).Draw(t, "as")})
		if err != nil && strings.Contains(err.Error(), "two settings") {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if err := f.Write(io.Discard, "svg"); err != nil {
			t.Fatal(err)
		}
		columns := rapid.IntRange(1, 100).Draw(t, "columns")
		for _, row := range f.Sketch(columns) {
			if len(row) != columns {
				t.Fatalf("a row has %d cells", len(row))
			}
		}
	})
}
