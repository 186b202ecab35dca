package commands

import (
	"fmt"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/metric"
)

// A wordScore is how one word did. Over folds, counts are pooled, and training and AP are means.
type wordScore struct {
	word                             string
	training, images, predicted, hit int
	precision, recall, average       float64
}

// wordScores returns the scores of the words in a result's truth.
func wordScores(r session.Result) (scores []wordScore) {
	words := r.Tallies[0].Words
	counts := func() []int { return make([]int, len(words)) }
	pooled, training, folds := metric.Tally{True: counts(), Predicted: counts(), Hits: counts()}, counts(), counts()
	averages := make([]float64, len(words))
	for _, tally := range r.Tallies {
		for word, average := range tally.WordAveragePrecisions() {
			pooled.True[word] += tally.True[word]
			pooled.Predicted[word] += tally.Predicted[word]
			pooled.Hits[word] += tally.Hits[word]
			averages[word] += average
			folds[word] += min(tally.True[word], 1)
		}
		for word, count := range tally.Counts {
			training[word] += count
		}
	}
	for word, name := range words {
		if pooled.True[word] > 0 {
			scores = append(scores, wordScore{
				word: name, training: training[word] / len(r.Tallies),
				images: pooled.True[word], predicted: pooled.Predicted[word], hit: pooled.Hits[word],
				precision: pooled.Precision(word), recall: pooled.Recall(word),
				average: averages[word] / float64(folds[word]),
			})
		}
	}
	return scores
}

func titleOf(r session.Result) string {
	return strings.Join(append([]string{r.Name, "split=" + r.Protocol.Split}, r.Marks()...), ", ")
}

// wordTable has a row for each word in the truth.
func wordTable(r session.Result) *result.Table {
	t := result.NewTable("word", "images", "predicted", "hits", "P:%.1f", "R:%.1f", "F1:%.1f", "AP:%.1f", "training")
	t.Title = titleOf(r)
	for _, s := range wordScores(r) {
		row := []any{
			s.word, s.images, s.predicted, s.hit, s.precision, s.recall,
			metric.Harmonic(s.precision, s.recall), s.average,
		}
		if r.Tallies[0].Counts != nil {
			row = append(row, s.training)
		}
		t.Add(row...)
	}
	return t
}

// frequencyTable has a row for each third of the words, from the commonest in training to the rarest.
// Words of equal count stay together.
func frequencyTable(r session.Result) (*result.Output, error) {
	if r.Tallies[0].Counts == nil {
		return nil, fmt.Errorf("%s does not hold its training counts; name an object", r.Name)
	}
	t := result.NewTable("band", "words", "training from", "to", "P:%.1f", "R:%.1f", "F1:%.1f", "N+", "mAP:%.1f")
	t.Title = titleOf(r)
	scores := wordScores(r)
	slices.SortFunc(scores, func(a, b wordScore) int { return b.training - a.training })
	from := 0
	for i, name := range []string{"head", "middle", "tail"} {
		to := max(from, ((i+1)*len(scores)+2)/3)
		for to < len(scores) && scores[to].training == scores[to-1].training {
			to++
		}
		if to > from {
			t.Add(append([]any{name}, bandCells(scores[from:to])...)...)
		}
		from = to
	}
	return result.Of(t), nil
}

func bandCells(band []wordScore) []any {
	var precision, recall, average float64
	recalled, words := 0, float64(len(band))
	for _, s := range band {
		precision, recall, average = precision+s.precision/words, recall+s.recall/words, average+s.average/words
		recalled += min(s.hit, 1)
	}
	rarest, commonest := band[len(band)-1].training, band[0].training
	return []any{len(band), rarest, commonest, precision, recall, metric.Harmonic(precision, recall), recalled, average}
}
