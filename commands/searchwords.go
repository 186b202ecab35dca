package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/encoder/meaning"
	"egsh/engine/encoder/phrase"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
)

// rankByWords multiplies the tagger's scores for some words, or for the known words that stand in for them.
func rankByWords(ctx context.Context, c *Call, chain session.Chain, args []string) (r *ranking, err error) {
	d := chain.Data
	r = &ranking{title: batchMark(chain)}
	terms := make([][]meaning.Match, len(args))
	for i, arg := range args {
		if word, err := findWord(d, arg); err == nil {
			terms[i], r.sought = []meaning.Match{{Word: word}}, append(r.sought, word)
			continue
		}
		if terms[i], err = c.standIns(ctx, chain, strings.TrimPrefix(arg, "word:")); err != nil {
			return nil, err
		}
		r.caption += fmt.Sprintf("For %s: %s.\n", phrase.Abridge(arg), describeMatches(d, terms[i]))
		for _, match := range terms[i] {
			r.through = append(r.through, d.Words[match.Word])
		}
	}
	unseen := slices.Sorted(slices.Values(slices.Concat(d.Test, d.Untagged)))
	if len(unseen) == 0 {
		unseen = d.Train
	}
	if r.images, err = c.searched(ctx, d, unseen); err != nil {
		return nil, err
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return nil, err
	}
	query := tagger.Query{Batch: r.images}
	if references := r.images.Within(d.Train); references != nil {
		query = tagger.Query{LeftOut: references}
	}
	scores, err := model.Score(ctx, query)
	if err != nil {
		return nil, err
	}
	r.scores = slices.Repeat([]float64{1}, scores.Rows)
	for i := range r.scores {
		for _, term := range terms {
			r.scores[i] *= float64(meaning.Score(scores.Row(i), term))
		}
	}
	return r, nil
}

// standIns returns the words nearest in meaning to a query, among those that the tagger can find.
func (c *Call) standIns(ctx context.Context, chain session.Chain, query string) ([]meaning.Match, error) {
	d := chain.Data
	method, err := chain.Methods.TaggerOf(chain.Steps[pipeline.Tagger])
	if err != nil {
		return nil, err
	}
	counts := dataset.WordCounts(d.TrainTags(), len(d.Words))
	findable := slices.DeleteFunc(dataset.Sequence(len(d.Words)), func(word int) bool {
		return counts[word] == 0 && !method.Can.Has(tagger.NameUnseenWords)
	})
	if len(findable) == 0 {
		return nil, fmt.Errorf("%s has no tags to search through; after extract clip, search takes free text", d.Name)
	}
	model, err := meaning.Open(ctx, c.Settings.Text("model"))
	if err != nil {
		return nil, err
	}
	known, err := meaning.Embed(ctx, model, d.Words)
	if err != nil {
		return nil, err
	}
	sought, err := meaning.Embed(ctx, model, []string{query})
	if err != nil {
		return nil, err
	}
	least := float32(c.Settings.Float("near"))
	matches := meaning.Nearest(ctx, known.Pick(findable), sought.Row(0), least)
	for i := range matches {
		matches[i].Word = findable[matches[i].Word]
	}
	if matches[0].Cosine < least {
		return nil, fmt.Errorf("no known word is near enough to %q in meaning: the nearest is %s; "+
			"a near below %g accepts more", phrase.Abridge(query), describeMatches(d, matches), least)
	}
	return matches, nil
}

func describeMatches(d *dataset.Dataset, matches []meaning.Match) string {
	var words []string
	for _, match := range matches {
		words = append(words, fmt.Sprintf("%s (%.2f)", d.Words[match.Word], match.Cosine))
	}
	return strings.Join(words, ", ")
}
