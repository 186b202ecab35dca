package metric

import (
	"context"

	"egsh/engine/method"
)

// A Method is one column of eval's table.
type Method struct {
	method.Info
	// Extra metrics are in the JSON, and on the terminal only when asked for.
	Extra bool
	// ReadsProbabilities has eval compute them even where the choice of tags does not.
	ReadsProbabilities bool
	Compute            func(ctx context.Context, t *Tally) (float64, error)

	// A built-in metric spares a bootstrap from copying the scores: it either reads
	// only a tally's counts, or ranks once and then weighs the images of each resample.
	readsOnlyCounts bool
	rankOnce        func(t *Tally) func(draws) float64
}

// Builtins are the metrics that every session starts with, in the order of their columns.
var Builtins = method.Registry[Method]{Kind: "metric"}

func init() {
	add := func(name, summary string, compute func(*Tally) float64) {
		Builtins.Add(Method{
			Info: method.Info{Name: name, Summary: summary}, Extra: name == "macroF1", readsOnlyCounts: true,
			Compute: func(_ context.Context, t *Tally) (float64, error) { return compute(t), nil },
		})
	}
	addRanked := func(name, summary string, rankOnce func(*Tally) func(draws) float64) {
		Builtins.Add(Method{
			Info: method.Info{Name: name, Summary: summary}, rankOnce: rankOnce,
			Compute: func(_ context.Context, t *Tally) (float64, error) { return rankOnce(t)(nil), nil },
		})
	}
	add("P", "precision per word, averaged over the words in the truth, and 0 for one never predicted; "+
		"the CP of multi-label papers", wordPrecision)
	add("R", "recall per word, averaged likewise; their CR", wordRecall)
	add("F1", "2·P·R/(P + R), as this field reports it; their CF1", harmonicOf(wordPrecision, wordRecall))
	add("N+", "the number of words with at least one hit", recalledWords)
	add("iP", "precision per image", imagePrecision)
	add("iR", "recall per image", imageRecall)
	add("iF1", "2·iP·iR/(iP + iR)", harmonicOf(imagePrecision, imageRecall))
	add("OP", "overall precision: hits over all the tags given (the micro average)", overallPrecision)
	add("OR", "overall recall: hits over all the true tags", overallRecall)
	add("OF1", "2·OP·OR/(OP + OR)", harmonicOf(overallPrecision, overallRecall))
	addRanked("mAP", "average precision of the images ranked for each word", wordAveragePrecision)
	addRanked("iAP", "average precision of the words ranked for each image that has any", imageAveragePrecision)
	add("macroF1", "the mean of each word's own F1, which scikit-learn calls macro F1", func(t *Tally) float64 {
		return t.meanOverWords(func(word int) float64 { return Harmonic(t.Precision(word), t.Recall(word)) })
	})
}

func harmonicOf(precision, recall func(*Tally) float64) func(*Tally) float64 {
	return func(t *Tally) float64 { return Harmonic(precision(t), recall(t)) }
}

func (t *Tally) meanOverWords(value func(word int) float64) float64 {
	total, words := 0.0, 0
	for word, count := range t.True {
		if count > 0 {
			total, words = total+value(word), words+1
		}
	}
	return total / float64(max(words, 1))
}

func wordPrecision(t *Tally) float64 { return t.meanOverWords(t.Precision) }

func wordRecall(t *Tally) float64 { return t.meanOverWords(t.Recall) }

func recalledWords(t *Tally) (words float64) {
	for _, hits := range t.Hits {
		if hits > 0 {
			words++
		}
	}
	return words
}

// imagePrecision counts an image with no tags as 0, and passes over one whose tags are all unknown.
func imagePrecision(t *Tally) float64 {
	total, images := 0.0, 0
	for i, hits := range t.ImageHits {
		if t.ImagePredicted[i] > 0 || len(t.Chosen[i]) == 0 {
			total, images = total+percent(hits, t.ImagePredicted[i]), images+1
		}
	}
	return total / float64(max(images, 1))
}

// sumOverJudged adds up a count for each word.
func (t *Tally) sumOverJudged(counts []int) (total int) {
	for word, count := range counts {
		if t.judges(int32(word)) {
			total += count
		}
	}
	return total
}

func overallPrecision(t *Tally) float64 {
	return percent(t.sumOverJudged(t.Hits), t.sumOverJudged(t.Predicted))
}

func overallRecall(t *Tally) float64 {
	return percent(t.sumOverJudged(t.Hits), t.sumOverJudged(t.True))
}

func imageRecall(t *Tally) (mean float64) {
	for i, hits := range t.ImageHits {
		mean += percent(hits, len(t.Truth[i]))
	}
	return mean / float64(len(t.ImageHits))
}
