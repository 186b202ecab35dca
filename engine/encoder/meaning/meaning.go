// Package meaning relates the words of a vocabulary by what they mean, as a sentence encoder sees it.
package meaning

import (
	"context"

	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/phrase"
	"egsh/engine/linalg"
	"egsh/engine/metric"
	"egsh/engine/work/cache"
)

// Open returns the sentence encoder with a name or in a folder. One with a pin is not touched until it is needed.
func Open(ctx context.Context, name string) (phrase.Model, error) {
	verified := func(ctx context.Context) (*hub.Model, string, error) {
		files, err := hub.Open(ctx, name)
		if err != nil {
			return nil, "", err
		}
		digest, err := files.Digest(ctx)
		return files, digest, err
	}
	if pin, ok := hub.Pinned(name); ok {
		open := func(ctx context.Context) (*hub.Model, error) {
			files, _, err := verified(ctx)
			return files, err
		}
		return phrase.Model{Key: cache.NewKey("meaning", pin.SHA256), Open: open}, nil
	}
	files, digest, err := verified(ctx)
	open := func(context.Context) (*hub.Model, error) { return files, nil }
	return phrase.Model{Key: cache.NewKey("meaning", digest), Open: open}, err
}

// Embed returns a row of unit length for each tag.
func Embed(ctx context.Context, model phrase.Model, tags []string) (*linalg.Matrix, error) {
	return model.Embed(ctx, phrase.FromTags(tags))
}

// A Match is a known word, with the cosine between its meaning and that of a query.
type Match struct {
	Word   int
	Cosine float32
}

const (
	// Near is the least cosine at which a known word stands in for another. TestNearIsChosenFromData picks it.
	Near = 0.8
	// A word stands in beside the nearest if its cosine is within margin, as car does beside cars.
	margin      = 0.05
	mostMatches = 3
)

// Nearest returns the known word that is nearest to a query, and then those that are almost as near and reach
// the least cosine. known has a row of unit length for each word, and at least one.
func Nearest(ctx context.Context, known *linalg.Matrix, query []float32, least float32) (matches []Match) {
	cosines := linalg.MulT(ctx, linalg.Vector(query), known).Row(0)
	for _, word := range metric.Top(cosines, mostMatches) {
		if len(matches) == 0 || cosines[word] >= max(least, matches[0].Cosine-margin) {
			matches = append(matches, Match{int(word), cosines[word]})
		}
	}
	return matches
}

// Score returns an image's score for a query: the best of its scores for the words that stand in.
func Score(scores []float32, matches []Match) (best float32) {
	for _, match := range matches {
		best = max(best, scores[match.Word])
	}
	return best
}
