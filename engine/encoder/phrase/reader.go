package phrase

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/tokenizer"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// textsPerStep is how many texts are embedded between reports of progress.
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

func (r *reader) embed(ctx context.Context, phrases, prompts []string) (cache.Record, error) {
	if len(prompts) == 0 {
		prompts = []string{Placeholder}
	}
	means, cutAt := linalg.NewMatrix(len(phrases), r.Width()), make([]float32, len(phrases))
	total := len(phrases) * len(prompts)
	advance := work.Track(ctx, "texts", total)
	for from := 0; from < total; from += textsPerStep {
		texts := make([][]int32, min(textsPerStep, total-from))
		for i := range texts {
			phrase, prompt := (from+i)/len(prompts), prompts[(from+i)%len(prompts)]
			ids, cut := r.tokenizer.Encode(strings.ReplaceAll(prompt, Placeholder, phrases[phrase]), r.limit)
			if texts[i] = ids; cut {
				cutAt[phrase] = float32(len(ids))
			}
		}
		embeddings, err := r.Embed(ctx, texts)
		if err != nil {
			return nil, err
		}
		for i := range texts {
			simd.Axpy(1, embeddings.Row(i), means.Row((from+i)/len(prompts)))
		}
		advance(len(texts))
	}
	for i := range means.Rows {
		linalg.Normalise(means.Row(i))
	}
	return cache.Record{"embeddings": means, "cut at": linalg.Vector(cutAt)}, ctx.Err()
}
