package encoder

import (
	"encoding/json"
	"errors"
	"slices"
)

// CLIP is from Radford et al., "Learning Transferable Visual Models From Natural Language Supervision" (2021).

func clipConfig(data []byte) (model, error) {
	image := &config{Width: 768, Hidden: 3072, Layers: 12, Heads: 12, Activation: "quick_gelu", Epsilon: 1e-5,
		ImageSize: 224, PatchSize: 32, Channels: 3}
	text := &config{Width: 512, Hidden: 2048, Layers: 12, Heads: 8, Activation: "quick_gelu", Epsilon: 1e-5,
		Vocabulary: 49408, Positions: 77, EndToken: 49407}
	whole := struct {
		Width    int              `json:"projection_dim"`
		Image    *json.RawMessage `json:"vision_config"`
		Text     *json.RawMessage `json:"text_config"`
		OldImage *json.RawMessage `json:"vision_config_dict"`
		OldText  *json.RawMessage `json:"text_config_dict"`
	}{Width: 512}
	if err := json.Unmarshal(data, &whole); err != nil {
		return model{}, err
	}
	err := errors.Join(readFirst(image, whole.OldImage, whole.Image), readFirst(text, whole.OldText, whole.Text),
		checkSize("projection_dim", whole.Width, 1))
	return model{Info: Info{CLIP, whole.Width}, image: image, text: text}, err
}

// readFirst reads the first section that is there. An old one overrides the new entirely, even with its defaults.
func readFirst(c *config, sections ...*json.RawMessage) error {
	for _, section := range sections {
		if section != nil {
			return json.Unmarshal(*section, c)
		}
	}
	return nil
}

func (t *ImageTower) readCLIP(w weights, c *config) {
	vision := w.under("vision_model")
	embeddings := vision.under("embeddings")
	e := newPatchEmbedding(embeddings, "patch_embedding", c)
	e.leading = embeddings.tensor("class_embedding", c.Width)
	e.positions = embeddings.tensor("position_embedding.weight", 1+e.side*e.side, c.Width)
	t.embedding = e
	t.network = vision.transformer("encoder.layers", c, clipLayer)
	t.network.first, t.network.last = vision.norm("pre_layrnorm", c), vision.norm("post_layernorm", c)
	t.readProjection(w, "visual_projection", c)
}

func (t *TextTower) readCLIP(w weights, c *config) {
	text := w.under("text_model")
	t.words = text.tensor("embeddings.token_embedding.weight", c.Vocabulary, c.Width)
	t.positions = text.tensor("embeddings.position_embedding.weight", c.Positions, c.Width)
	t.network = text.transformer("encoder.layers", c, clipLayer)
	t.network.causal, t.network.last = true, text.norm("final_layer_norm", c)
	t.readProjection(w, "text_projection", c)
	t.pooled = func(ids []int32) span {
		end := c.EndToken
		if end == 2 { // early configs had the wrong id here, and the true one is the greatest
			end = slices.Max(ids)
		}
		at := max(0, slices.Index(ids, end))
		return span{at, at + 1}
	}
}

func (t *tower) readProjection(w weights, name string, c *config) {
	t.projection = w.unbiased(name, t.info.Width, c.Width)
}

func clipLayer(w weights, c *config) layer {
	return layer{
		attentionNorm: w.norm("layer_norm1", c),
		query:         w.linear("self_attn.q_proj", c.Width, c.Width),
		key:           w.linear("self_attn.k_proj", c.Width, c.Width),
		value:         w.linear("self_attn.v_proj", c.Width, c.Width),
		merge:         w.linear("self_attn.out_proj", c.Width, c.Width),
		mlpNorm:       w.norm("layer_norm2", c),
		up:            w.linear("mlp.fc1", c.Hidden, c.Width),
		activate:      activations[c.Activation],
		down:          w.linear("mlp.fc2", c.Width, c.Hidden),
	}
}
