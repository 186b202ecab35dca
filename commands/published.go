package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/metric/published"
	"egsh/engine/neighbour"
	"egsh/engine/pipeline"
	"egsh/engine/projection"
)

func init() {
	Builtins.Add(Command{
		Info:  about("published", "show a table of one of the papers, with our results beside its rows"),
		Group: Experiments,
		Usage: "[TABLE]", MaxArgs: 1,
		Help: "A result goes beside the row that asks for its name, if it is of that paper's dataset " +
			"and of the test split. " +
			"With no table, it lists the tables and those names. A published F1 is worked out " +
			"from the printed P and R.",
		Examples: []string{"published", "published egcap2"},
		Takes:    publishedNames, Run: showPublished,
	})
}

func publishedNames(*Call) (names []string) {
	for _, table := range published.Tables() {
		names = append(names, table.Name)
	}
	return names
}

func showPublished(ctx context.Context, c *Call) (*result.Output, error) {
	if len(c.Args) == 0 {
		t := result.NewTable("table", "title", "result names")
		for _, table := range published.Tables() {
			var wanted []string
			for _, row := range table.Rows {
				wanted = append(wanted, row.Result)
			}
			t.Add(table.Name, table.Title, slices.DeleteFunc(wanted, func(name string) bool { return name == "" }))
		}
		return result.Of(t), nil
	}
	at := slices.Index(publishedNames(c), c.Args[0])
	if at < 0 {
		return nil, setting.Unknown("table", c.Args[0], publishedNames(c))
	}
	table := published.Tables()[at]
	if table.Words != nil {
		return publishedWords(ctx, c, table)
	}
	t, columns := result.NewTable("system", "source"), slices.Clone(table.Metrics)
	hasF1 := columns[0] == "P"
	if t.Title = table.Title; hasF1 {
		columns = slices.Insert(columns, 2, "F1")
	}
	for _, name := range columns {
		t.Columns = append(t.Columns, result.Column{Name: name, Format: session.MetricFormat(name)})
	}
	for _, row := range table.Rows {
		t.Add(publishedCells(row, hasF1)...)
		r := c.Session.Result(row.Result)
		if r == nil || r.Protocol.Split != "test" || !strings.HasPrefix(r.Field("data"), table.Data) {
			continue
		}
		t.Add(append([]any{row.Label, label("ours", *r)}, r.MetricCells(t.Columns[2:])...)...)
		// The papers' code gives ties to the first word, so both rules are shown wherever they differ.
		choice := r.Protocol.Choice
		choice.FirstTies = !choice.FirstTies
		other, err := c.Session.ChooseAgain(ctx, *r, choice)
		if err != nil {
			return nil, err
		}
		if cells := other.MetricCells(t.Columns[2:]); !slices.Equal(cells, r.MetricCells(t.Columns[2:])) {
			t.Add(append([]any{row.Label, label("ours", other)}, cells...)...)
		}
		tally := r.Tallies[0]
		judged := len(slices.DeleteFunc(slices.Clone(tally.True), func(images int) bool { return images == 0 }))
		t.Caption = fmt.Sprintf("Ours: %s, with %d test images, %d words judged, and %d tags for each image.",
			r.Field("data"), len(tally.IDs), judged, r.Protocol.N)
		if len(tally.IDs) < table.TestImages*9/10 {
			t.Caption += fmt.Sprintf(" The paper had %d test images, so the rows cannot be compared.", table.TestImages)
		}
	}
	return result.Of(t), nil
}

func publishedCells(row published.Row, hasF1 bool) []any {
	cells := make([]any, len(row.Values))
	for i, value := range row.Values {
		if value != nil {
			cells[i] = *value
		}
		// Whole figures are shown as the paper prints them.
		if value != nil && *value == float64(int(*value)) {
			cells[i] = int(*value)
		}
	}
	if hasF1 {
		if cells = slices.Insert(cells, 2, nil); cells[0] != nil {
			cells[2] = metric.Harmonic(*row.Values[0], *row.Values[1])
		}
	}
	return append([]any{row.Label, "published"}, cells...)
}

// publishedWords sets a paper's nearest words beside those of the current space, if that has the words.
func publishedWords(ctx context.Context, c *Call, table published.Table) (*result.Output, error) {
	t := result.NewTable("query", "published", "our rank of each", "ours", "-in ten")
	t.Title = table.Title
	var words []string
	var lists neighbour.Lists
	if d, err := c.Session.Data(); err == nil && strings.HasPrefix(d.Name, table.Data) {
		chain, err := c.Session.Current(ctx, pipeline.Projection)
		if err != nil {
			return nil, err
		}
		space, err := chain.Space(ctx)
		if err != nil {
			return nil, err
		}
		if lists, err = projection.WordNeighbours(ctx, space, len(d.Words)); err != nil {
			return nil, err
		}
		words = d.Words
	}
	near := 0
	for _, row := range table.Words {
		var ours, ranks []string
		if query := slices.Index(words, row[0]); query >= 0 {
			for _, n := range lists[query] {
				ours = append(ours, words[n.Index])
			}
		}
		for _, word := range row[1:] {
			rank := slices.Index(ours, word) + 1
			shown := "–"
			if rank > 0 {
				shown = fmt.Sprint(rank)
			}
			if ranks = append(ranks, shown); rank > 0 && rank <= 10 {
				near++
			}
		}
		t.Add(row[0], row[1:], ranks, ours[:min(len(ours), len(row)-1)])
	}
	for _, row := range t.Rows {
		row[t.Index("in ten")] = near
	}
	if words != nil {
		t.Caption = fmt.Sprintf("%d of the published words are among our ten nearest.", near)
	}
	return result.Of(t), nil
}
