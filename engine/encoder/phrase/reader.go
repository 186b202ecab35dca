package phrase

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/tokenizer"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// textsPerStep is about how many texts are embedded between reports of progress.
const textsPerStep = 256

// A reader is a loaded model.
type reader struct {
	*encoder.TextTower
	tokenizer *tokenizer.Tokenizer
	limit     int // tokens in a text
}

func (m Model) load(ctx context.Context) (*reader, error) {
	files, err := m.Open(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := files.Weights(ctx); err != nil {
		return nil, err
	}
	r := &reader{}
	if r.tokenizer, err = openTokenizer(ctx, files); err != nil {
		return nil, err
	}
	if r.TextTower, err = encoder.LoadTextTower(ctx, files.Dir, encoder.Float32); err != nil {
		return nil, err
	}
	if r.limit = r.MaxTokens(); r.Family() == encoder.BERT {
		r.limit, err = sentenceLimit(ctx, files, r.limit)
	}
	return r, err
}

func openTokenizer(ctx context.Context, files *hub.Model) (*tokenizer.Tokenizer, error) {
	path, err := files.File(ctx, "tokenizer.json", "vocab.json", "vocab.txt")
	if err != nil {
		return nil, fmt.Errorf("%s cannot read text without its tokenizer: %w", files.Name, err)
	}
	if filepath.Base(path) != "tokenizer.json" {
		for _, name := range []string{"merges.txt", "tokenizer_config.json"} {
			if _, err := files.File(ctx, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return tokenizer.Open(files.Dir)
}

// sentenceLimit returns the length at which sentence-transformers cuts a text, if that is below the tower's.
func sentenceLimit(ctx context.Context, files *hub.Model, positions int) (int, error) {
	path, err := files.File(ctx, "sentence_bert_config.json")
	if errors.Is(err, fs.ErrNotExist) {
		return positions, nil
	} else if err != nil {
		return 0, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	config := struct {
		Limit int `json:"max_seq_length"`
	}{positions}
	if err := json.Unmarshal(data, &config); err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return min(config.Limit, positions), nil
}

// embed returns a row for each phrase: its embedding, and then the tokens that it was cut to, or 0.
// Rows are kept one by one under the recipe, so a vocabulary that gains a word costs only that word.
func (r *reader) embed(ctx context.Context, recipe cache.Key, phrases, prompts []string) (*linalg.Matrix, error) {
	table := cache.Table{Recipe: recipe, Width: r.Width() + 1, Fleeting: len(phrases) == 1}
	for _, phrase := range phrases {
		table.IDs = append(table.IDs, cache.BytesKey([]byte(phrase)))
	}
	filling, err := cache.Fill(ctx, table)
	if err != nil {
		return nil, err
	}
	advance := work.Track(ctx, "words", len(filling.Missing()))
	for step := range slices.Chunk(filling.Missing(), max(textsPerStep/len(prompts), 1)) {
		rows, err := r.ensembles(ctx, dataset.Pick(phrases, step), prompts)
		for at := 0; err == nil && at < len(step); at++ {
			err = filling.Put(ctx, step[at], rows.Row(at))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return filling.Finish(ctx, err)
		}
		advance(len(step))
	}
	return filling.Finish(ctx, nil)
}

// ensembles computes some rows of embed.
func (r *reader) ensembles(ctx context.Context, phrases, prompts []string) (*linalg.Matrix, error) {
	width := r.Width()
	rows := linalg.NewMatrix(len(phrases), width+1)
	var texts [][]int32
	for i, phrase := range phrases {
		for _, prompt := range prompts {
			ids, cut := r.tokenizer.Encode(strings.ReplaceAll(prompt, Placeholder, phrase), r.limit)
			if texts = append(texts, ids); cut {
				rows.Set(i, width, float32(len(ids)))
			}
		}
	}
	embeddings, err := r.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	for i, phrase := range phrases {
		mean := rows.Row(i)[:width]
		for j := range prompts {
			simd.Axpy(1, embeddings.Row(i*len(prompts)+j), mean)
		}
		if linalg.Normalise(mean); math.IsNaN(simd.Sum(mean)) {
			return nil, fmt.Errorf("the model gave %q values that are not finite, so its weights may be damaged",
				Abridge(phrase))
		}
	}
	return rows, nil
}
