package metric

import (
	"context"

	"egsh/engine/method"
)

// A Method is one column of eval's table.
type Method struct {
	method.Info
	// Extra metrics are in the JSON, and on the terminal only when asked for.
	Extra   bool
	Compute func(ctx context.Context, t *Tally) (float64, error)
}

// Builtins are the metrics that every session starts with, in the order of their columns.
var Builtins = method.Registry[Method]{Kind: "metric"}

func init() {
	add := func(name, summary string, compute func(*Tally) float64) {
		Builtins.Add(Method{method.Info{Name: name, Summary: summary}, name == "macroF1",
			func(_ context.Context, t *Tally) (float64, error) { return compute(t), nil }})
	}
	add("P", "precision per word, averaged over the words in the truth; 0 for a word never predicted", wordPrecision)
	add("R", "recall per word, averaged likewise", wordRecall)
	add("F1", "2·P·R/(P + R), as this field reports it", func(t *Tally) float64 { return Harmonic(wordPrecision(t), wordRecall(t)) })
	add("N+", "the number of words with at least one hit", recalledWords)
	add("iP", "precision per image", imagePrecision)
	add("iR", "recall per image", imageRecall)
	add("iF1", "2·iP·iR/(iP + iR)", func(t *Tally) float64 { return Harmonic(imagePrecision(t), imageRecall(t)) })
	add("mAP", "average precision of the images ranked for each word", func(t *Tally) float64 {
		precisions := t.WordAveragePrecisions()
		return t.meanOverWords(func(word int) float64 { return precisions[word] })
	})
	add("iAP", "average precision of the words ranked for each image that has any", imageAveragePrecision)
	add("macroF1", "the mean of each word's own F1, which scikit-learn calls macro F1", func(t *Tally) float64 {
		return t.meanOverWords(func(word int) float64 { return Harmonic(t.Precision(word), t.Recall(word)) })
	})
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

func imagePrecision(t *Tally) float64 {
	total := 0
	for _, hits := range t.ImageHits {
		total += hits
	}
	return percent(total, t.N*len(t.ImageHits))
}

func imageRecall(t *Tally) (mean float64) {
	for i, hits := range t.ImageHits {
		mean += percent(hits, len(t.Truth[i]))
	}
	return mean / float64(len(t.ImageHits))
}
