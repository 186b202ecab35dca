package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/encoder/checkpoint"
)

// BERT is from Devlin et al., "BERT: Pre-training of Deep Bidirectional Transformers for Language
// Understanding" (2018), and its pooling from Reimers and Gurevych, "Sentence-BERT" (2019).

func bertConfig(data []byte) (model, error) {
	c := &config{Width: 768, Hidden: 3072, Layers: 12, Heads: 12, Activation: "gelu", Epsilon: 1e-12,
		Vocabulary: 30522, Positions: 512, TokenTypes: 2, PositionKind: "absolute"}
	if err := json.Unmarshal(data, c); err != nil {
		return model{}, err
	}
	if c.Decoder || c.PositionKind != "absolute" {
		return model{}, fmt.Errorf("%w: BERT must be an encoder with absolute positions", ErrArchitecture)
	}
	return model{Info: Info{BERT, c.Width}, text: c}, checkSize("type_vocab_size", c.TokenTypes, 1)
}

func (t *TextTower) readBERT(w weights, c *config) {
	w = w.base("bert", "embeddings.word_embeddings.weight")
	embeddings := w.under("embeddings")
	t.words = embeddings.tensor("word_embeddings.weight", c.Vocabulary, c.Width)
	t.positions = embeddings.tensor("position_embeddings.weight", c.Positions, c.Width)
	t.tokenTypes = embeddings.tensor("token_type_embeddings.weight", c.TokenTypes, c.Width)
	t.network = w.transformer("encoder.layer", c, bertLayer)
	t.network.first = embeddings.norm("LayerNorm", c)
}

func bertLayer(w weights, c *config) layer {
	return layer{
		normAfter:     true,
		query:         w.linear("attention.self.query", c.Width, c.Width),
		key:           w.linear("attention.self.key", c.Width, c.Width),
		value:         w.linear("attention.self.value", c.Width, c.Width),
		merge:         w.linear("attention.output.dense", c.Width, c.Width),
		attentionNorm: w.norm("attention.output.LayerNorm", c),
		up:            w.linear("intermediate.dense", c.Hidden, c.Width),
		activate:      activations[c.Activation],
		down:          w.linear("output.dense", c.Width, c.Hidden),
		mlpNorm:       w.norm("output.LayerNorm", c),
	}
}

// readPooling returns the rule for the tokens whose mean is a sentence: all, unless the folder says the first.
func readPooling(folder string) (func(ids []int32) span, error) {
	path := filepath.Join(folder, "1_Pooling", "config.json")
	var settings map[string]any
	if err := checkpoint.ReadJSON(path, &settings); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var modes []string
	for key, value := range settings {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && value == true {
			modes = append(modes, mode)
		} else if key == "pooling_mode" {
			modes = append(modes, fmt.Sprint(value))
		}
	}
	slices.Sort(modes)
	switch mode := strings.Join(modes, " and "); mode {
	case "", "mean", "mean_tokens":
		return func(ids []int32) span { return span{0, len(ids)} }, nil
	case "cls", "cls_token":
		return func([]int32) span { return span{0, 1} }, nil
	default:
		return nil, fmt.Errorf("%s: %w: pooling by %s", path, ErrArchitecture, mode)
	}
}
