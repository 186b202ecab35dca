// Package phrase embeds words and phrases: a checkpoint's tokenizer, and then its text tower.
package phrase

import (
	"context"
	"slices"
	"strings"

	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A Model names a checkpoint with a text tower. Its files are opened only when something is not in the cache.
type Model struct {
	Key  cache.Key // of its weights
	Open func(ctx context.Context) (*hub.Model, error)
}

// Placeholder is where a prompt takes its phrase.
const Placeholder = "{}"

const version = "1"

// Embed returns a row of unit length for each phrase: the mean direction of the prompts with that phrase in
// them, or with no prompts that of the phrase alone. It notes any text that is cut for being too long.
func (m Model) Embed(ctx context.Context, phrases []string, prompts ...string) (*linalg.Matrix, error) {
	record, err := cache.Stored(ctx, m.RecordKey(phrases, prompts...), func() (cache.Record, error) {
		r, err := cache.Memo(ctx, m.Key.With("text tower"), func() (*reader, error) { return m.load(ctx) })
		if err == nil && r.Overwritten() {
			r, err = m.load(ctx)
		}
		if err != nil {
			return nil, err
		}
		if len(prompts) == 0 {
			prompts = []string{Placeholder}
		}
		rows, err := r.embed(ctx, m.RecordKey(nil, prompts...), phrases, prompts)
		if err != nil {
			return nil, err
		}
		embeddings, cutAt := rows.Slice(0, rows.Rows, 0, r.Width()), rows.Slice(0, rows.Rows, r.Width(), rows.Cols)
		return cache.Record{"embeddings": embeddings.Clone(), "cut at": cutAt.Clone()}, nil
	})
	if err != nil {
		return nil, err
	}
	noteCuts(ctx, phrases, record["cut at"].Data)
	return record["embeddings"], nil
}

// RecordKey names the record in which Embed keeps its answer.
func (m Model) RecordKey(phrases []string, prompts ...string) cache.Key {
	return m.Key.With("phrases", version, encoder.Version, phrases, prompts)
}

// noteCuts names the first phrase that was cut. cutAt has the tokens kept of each, or 0 if that was all.
func noteCuts(ctx context.Context, phrases []string, cutAt []float32) {
	wasCut := func(tokens float32) bool { return tokens > 0 }
	first := slices.IndexFunc(cutAt, wasCut)
	if first < 0 {
		return
	}
	others := ""
	if slices.ContainsFunc(cutAt[first+1:], wasCut) {
		others = ", as were others"
	}
	work.Note(ctx, "the text for %q was cut to the %.0f tokens that the model reads%s",
		Abridge(phrases[first]), cutAt[first], others)
}

// Abridge shortens a text to fit in a message.
func Abridge(text string) string {
	const most = 60
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return text
}

// FromTags writes tags as people would, with a space for each underscore.
func FromTags(tags []string) []string {
	phrases := make([]string, len(tags))
	for i, tag := range tags {
		phrases[i] = strings.ReplaceAll(tag, "_", " ")
	}
	return phrases
}
