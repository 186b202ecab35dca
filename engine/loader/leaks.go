package loader

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// A rowSet is the fingerprint of a set of rows: the sum of their random numbers.
type rowSet uint64

func (s *rowSet) add(row int) { *s += rowSet(rand.NewPCG(uint64(row), 0).Uint64()) }

// taggedSets returns, for each word, the set of rows that have it.
func taggedSets[Word comparable](rows int, tagsOf func(row int) []Word) map[rowSet]bool {
	byWord := map[Word]rowSet{}
	for row := range rows {
		tags := tagsOf(row)
		for i, word := range tags {
			if set := byWord[word]; !slices.Contains(tags[:i], word) {
				set.add(row)
				byWord[word] = set
			}
		}
	}
	sets := make(map[rowSet]bool, len(byWord))
	for _, set := range byWord {
		sets[set] = true
	}
	return sets
}

// labelColumns finds the columns that are 1 on exactly one of the sets, and 0 or −1 elsewhere.
func labelColumns(m *linalg.Matrix, tagged map[rowSet]bool) []int {
	binary, ones := make([]int, m.Cols), make([]rowSet, m.Cols)
	for col := range binary {
		binary[col] = col
	}
	for row := 0; row < m.Rows && len(binary) > 0; row++ {
		values := m.Row(row)
		binary = slices.DeleteFunc(binary, func(col int) bool {
			if values[col] == 1 {
				ones[col].add(row)
				return false
			}
			return values[col] != 0 && values[col] != -1
		})
	}
	return slices.DeleteFunc(binary, func(col int) bool { return !tagged[ones[col]] })
}

// withoutLabels returns a feature's values less the columns that give the answer away.
func withoutLabels(ctx context.Context, f dataset.Feature, tagged map[rowSet]bool, keep bool) (*linalg.Matrix, error) {
	m := f.Values
	leaks := labelColumns(m, tagged)
	if len(leaks) == 0 {
		return m, nil
	}
	found := fmt.Sprintf("%s has %s equal to a word's tags (between columns %d and %d, from 0)", f.Name, count(len(leaks), "column"), leaks[0], leaks[len(leaks)-1])
	if keep {
		work.Note(ctx, "%s: kept, which flatters every score", found)
		return m, nil
	}
	if len(leaks) == m.Cols {
		return nil, fmt.Errorf("%s, and no others; give features that are not the tags", found)
	}
	work.Note(ctx, "%s: left out (keep_leaks=true keeps them)", found)
	return withoutColumns(m, leaks), nil
}

// labelHeading matches the heading of a column of class numbers, which no comparison with one word's tags finds.
var labelHeading = regexp.MustCompile(`^(label|class|target|category)([ _]?(id|idx|index))?$`)

// withoutClasses returns a table's values less any columns that are headed as classes.
func withoutClasses(ctx context.Context, table *format.Labelled, keep bool) *linalg.Matrix {
	var leaks []int
	for col, heading := range table.Columns {
		if labelHeading.MatchString(format.Word(heading)) {
			leaks = append(leaks, col)
		}
	}
	if keep || leaks == nil || len(leaks) == table.Values.Cols {
		return table.Values
	}
	work.Note(ctx, "not features, so left out (keep_leaks=true keeps them): %s", examples(dataset.Pick(table.Columns, leaks)))
	return withoutColumns(table.Values, leaks)
}

func withoutColumns(m *linalg.Matrix, leaks []int) *linalg.Matrix {
	rest := linalg.NewMatrix(m.Rows, m.Cols-len(leaks))
	for row := range m.Rows {
		values, into, from := m.Row(row), rest.Row(row), 0
		for _, leak := range leaks {
			into, from = into[copy(into, values[from:leak]):], leak+1
		}
		copy(into, values[from:])
	}
	return rest
}

func (d *draft) dropLabelColumns(ctx context.Context, keep bool) (err error) {
	for i, f := range d.own {
		tagged := taggedSets(len(d.items), func(row int) []string { return d.items[row].tags })
		if d.own[i].Values, err = withoutLabels(ctx, f, tagged, keep); err != nil {
			return err
		}
	}
	return nil
}
