package commands

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/metric"
	"egsh/engine/work"
)

// compareWords has a row for each word that both results judge, from B's greatest gain to its greatest loss.
func compareWords(ctx context.Context, results []session.Result) (*result.Table, error) {
	if len(results) != 2 {
		return nil, errors.New("by=word compares two results; eval RESULT by=word gives the words of one")
	}
	a, b := results[0], results[1]
	averages := func(r session.Result) map[string]float64 {
		byWord := map[string]float64{}
		for _, s := range wordScores(r) {
			byWord[s.word] = s.average
		}
		return byWord
	}
	averageA, averageB := averages(a), averages(b)
	pairs := slices.DeleteFunc(metric.PairWords(a.Tallies, b.Tallies), func(w metric.WordPair) bool {
		return w.True == 0
	})
	slices.SortStableFunc(pairs, func(x, y metric.WordPair) int {
		return cmp.Or(cmp.Compare(y.Gain(), x.Gain()), cmp.Compare(x.Word, y.Word))
	})
	raw := make([]float64, len(pairs))
	work.For(ctx, len(pairs), func(i int) { raw[i] = pairs[i].P() })
	t := result.NewTable("word", "images", "A:%.1f", "B:%.1f", "difference:%+.1f", "-uncorrected p", "p:%.3g", "clear",
		"AP difference:%+.1f")
	t.Caption = "A and B are each word's F1. p is from an exact paired test, with Holm's correction for the number " +
		"of words."
	for i, p := range metric.Holm(raw) {
		w := pairs[i]
		first, second := w.F1()
		t.Add(w.Word, w.True, first, second, w.Gain(), raw[i], p, p <= significance, averageB[w.Word]-averageA[w.Word])
	}
	return t, nil
}
