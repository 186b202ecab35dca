package encoder

import (
	"encoding/json"
	"slices"

	"egsh/engine/encoder/resample"
)

// DINOv2 is from Oquab et al., "DINOv2: Learning Robust Visual Features without
// Supervision" (2023), and its registers from Darcet et al., "Vision Transformers Need Registers" (2023).

func dinoConfig(data []byte, patchSize side, registers int) (model, error) {
	c := &config{Width: 768, Layers: 12, Heads: 12, Activation: "gelu", Epsilon: 1e-6,
		ImageSize: 224, PatchSize: patchSize, Channels: 3, MLPRatio: 4, QKVBias: true, Registers: registers}
	err := json.Unmarshal(data, c)
	if registers == 0 {
		c.Registers = 0 // the plain model ignores the key
	}
	c.Hidden = int(float64(c.Width) * c.MLPRatio)
	if c.SwiGLU {
		c.Hidden, c.Activation = (c.Hidden*2/3+7)/8*8, "silu"
	}
	return model{Info: Info{DINO, 2 * c.Width}, image: c}, err
}

func (t *ImageTower) readDINO(w weights, m model) {
	c := m.image
	w = w.base(m.modelType, "embeddings.cls_token")
	embeddings := w.under("embeddings")
	e := newPatchEmbedding(embeddings, "patch_embeddings.projection", c)
	e.bias = embeddings.tensor("patch_embeddings.projection.bias", c.Width)
	e.leading = embeddings.tensor("cls_token", 1, 1, c.Width)
	e.positions = embeddings.tensor("position_embeddings", 1, 1+e.side*e.side, c.Width)
	if m.modelType == "dinov2_with_registers" {
		e.leading = slices.Concat(e.leading, embeddings.tensor("register_tokens", 1, c.Registers, c.Width))
		e.interpolate = resample.Bicubic.Antialiased
	}
	t.embedding = e
	t.network = w.transformer("encoder.layer", c, dinoLayer)
	t.network.last = w.norm("layernorm", c)
}

func dinoLayer(w weights, c *config) layer {
	attention := func(name string) *linear {
		if !c.QKVBias {
			return w.unbiased("attention.attention."+name, c.Width, c.Width)
		}
		return w.linear("attention.attention."+name, c.Width, c.Width)
	}
	l := layer{
		attentionNorm: w.norm("norm1", c),
		query:         attention("query"),
		key:           attention("key"),
		value:         attention("value"),
		merge:         w.linear("attention.output.dense", c.Width, c.Width),
		mlpNorm:       w.norm("norm2", c),
		activate:      activations[c.Activation],
		gated:         c.SwiGLU,
	}
	if c.SwiGLU {
		l.up, l.down = w.linear("mlp.weights_in", 2*c.Hidden, c.Width), w.linear("mlp.weights_out", c.Width, c.Hidden)
	} else {
		l.up, l.down = w.linear("mlp.fc1", c.Hidden, c.Width), w.linear("mlp.fc2", c.Width, c.Hidden)
	}
	l.merge.scaleOutputs(w.tensor("layer_scale1.lambda1", c.Width))
	l.down.scaleOutputs(w.tensor("layer_scale2.lambda1", c.Width))
	return l
}
