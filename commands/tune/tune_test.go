package tune

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"egsh/commands/result"
	"egsh/commands/session"
)

func scoring(value float64) session.Result {
	return session.Result{Metrics: []session.Measure{{Name: "F1", Value: value}}}
}

func TestParseAxis(t *testing.T) {
	for text, want := range map[string]string{
		"5, 10,all": "5 10 all", "1:3": "1 2 3", "0:0.3:0.1": "0 0.1 0.2 0.3", "0.3:-0.1:-0.1": "0.3 0.2 0.1 0 -0.1",
		"1,[1,2]": "1 [1,2]", "": "", "3:1": "", "1:2:0": "", "1:x": "", "1:2:3:4": "", "1:1e9": "",
	} {
		axis, err := ParseAxis("k", text)
		if got := strings.Join(axis.Values, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestGrid(t *testing.T) {
	points, _ := Grid([]Axis{{"a", []string{"1", "2"}}, {"b", []string{"x", "y"}}})
	if !slices.EqualFunc(points, []Point{{"1", "x"}, {"1", "y"}, {"2", "x"}, {"2", "y"}}, slices.Equal) {
		t.Errorf("got %v", points)
	}
	long := Axis{"a", make([]string, 400)}
	if _, err := Grid([]Axis{long, long}); err == nil {
		t.Error("160,000 points were let through")
	}
}

func TestParseObjective(t *testing.T) {
	metrics := []string{"F1", "N+"}
	if got, err := ParseObjective("N++F1", metrics); err != nil || !slices.Equal(got, Objective{"N+", "F1"}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"+", "F2"} {
		if _, err := ParseObjective(text, metrics); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestClimbFindsTheTopOfASumAndScoresNothingTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gains := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 9), 1, 5), 1, 4).Draw(t, "gains")
		axes, top := make([]Axis, len(gains)), 0
		for i, along := range gains {
			for level := range along {
				axes[i].Values = append(axes[i].Values, strconv.Itoa(level))
			}
			top += slices.Max(along)
		}
		seen := map[string]bool{}
		score := func(_ context.Context, points []Point) (rows []Row, _ error) {
			for _, point := range points {
				if seen[strings.Join(point, " ")] {
					t.Fatalf("%v was scored twice", point)
				}
				seen[strings.Join(point, " ")] = true
				total := 0
				for i, value := range point {
					total += gains[i][slices.Index(axes[i].Values, value)]
				}
				rows = append(rows, Row{point, scoring(float64(total))})
			}
			return rows, nil
		}
		rows, best, err := Climb(t.Context(), axes, Objective{"F1"}, score)
		if got := (Objective{"F1"}).Of(rows[best]); err != nil || got != float64(top) {
			t.Fatalf("reached %v of %d, %v", got, top, err)
		}
	})
}

func TestOverSeedsSaysWhenNothingVaried(t *testing.T) {
	axes := []Axis{{"seed", []string{"1", "2", "3"}}}
	over := func(values ...float64) *result.Table {
		var rows []Row
		for i, value := range values {
			rows = append(rows, Row{Point{axes[0].Values[i]}, scoring(value)})
		}
		return OverSeeds(axes, rows)
	}
	if got := over(1, 2, 6); got.Rows[0][2] != 3.0 || got.Rows[1][2] != math.Sqrt(7) || got.Caption != "" {
		t.Errorf("got %+v", got)
	}
	if got := over(0.1, 0.1, 0.1); got.Rows[1][2] != 0.0 || got.Caption != NothingVaried {
		t.Errorf("got %+v", got)
	}
}

func TestPivot(t *testing.T) {
	table := Pivot([]Run{
		{"a", "x", 0, scoring(10)}, {"a", "x", 0, scoring(14)}, {"b", "x", 0, scoring(12.04)},
		{"b", "x", 0, scoring(12.04)},
		{"c", "x", 0, scoring(3)}, {"a", "y", 0, scoring(20)}, {"b", "y", 0, scoring(30)},
	}, []string{"F1"}).Visible()
	var got []string
	for _, row := range table.Rows {
		for j, cell := range row {
			if text := table.Columns[j].Text(cell); result.IsBest(cell) {
				got = append(got, "*"+text)
			} else {
				got = append(got, text)
			}
		}
	}
	const want = "a|*12.0 ± 2.8|20.0|16.0|b|*12.0|*30.0|*21.0|c|3.0||"
	if strings.Join(got, "|") != want || !slices.Equal(table.Names(), []string{"method", "x", "y", "mean"}) {
		t.Errorf("got %q under %v", got, table.Names())
	}
}
