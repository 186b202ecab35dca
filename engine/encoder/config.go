package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"egsh/engine/encoder/checkpoint"
)

// config is one tower's part of a config.json, which may leave out values that are transformers' defaults.
type config struct {
	Width      int     `json:"hidden_size"`
	Hidden     int     `json:"intermediate_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	Activation string  `json:"hidden_act"`
	Epsilon    float32 `json:"layer_norm_eps"`

	ImageSize side    `json:"image_size"`
	PatchSize side    `json:"patch_size"`
	Channels  int     `json:"num_channels"`
	MLPRatio  float64 `json:"mlp_ratio"`
	QKVBias   bool    `json:"qkv_bias"`
	SwiGLU    bool    `json:"use_swiglu_ffn"`
	Registers int     `json:"num_register_tokens"`

	Vocabulary   int    `json:"vocab_size"`
	Positions    int    `json:"max_position_embeddings"`
	TokenTypes   int    `json:"type_vocab_size"`
	EndToken     int32  `json:"eos_token_id"`
	PositionKind string `json:"position_embedding_type"`
	Decoder      bool   `json:"is_decoder"`
}

// A side is that of a square, written as a number or as two equal ones.
type side int

func (s *side) UnmarshalJSON(data []byte) error {
	var both [2]int
	if json.Unmarshal(data, &both) != nil {
		return json.Unmarshal(data, (*int)(s))
	}
	if both[0] != both[1] {
		return fmt.Errorf("%w: the size %v is not square", ErrArchitecture, both)
	}
	*s = side(both[0])
	return nil
}

// model is a whole config.json. A tower that it lacks is nil.
type model struct {
	Info
	modelType   string
	image, text *config
}

func readConfig(folder string) (model, error) {
	path := filepath.Join(folder, "config.json")
	var data json.RawMessage
	if err := checkpoint.ReadJSON(path, &data); errors.Is(err, fs.ErrNotExist) {
		return model{}, fmt.Errorf("%s has no config.json, so it is not a model in the layout of transformers", folder)
	} else if err != nil {
		return model{}, err
	}
	m, err := parseConfig(data)
	if err != nil {
		return model{}, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func parseConfig(data []byte) (m model, err error) {
	var head struct {
		Type string `json:"model_type"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return m, err
	}
	switch head.Type {
	case "dinov2":
		m, err = dinoConfig(data, 14, 0)
	case "dinov2_with_registers":
		m, err = dinoConfig(data, 16, 4)
	case "clip":
		m, err = clipConfig(data)
	case "bert":
		m, err = bertConfig(data)
	default:
		err = fmt.Errorf("%w %q: choose a model of type dinov2, dinov2_with_registers, clip or bert",
			ErrArchitecture, head.Type)
	}
	m.modelType = head.Type
	if err == nil && m.image != nil {
		err = m.image.checkImage()
	}
	if err == nil && m.text != nil {
		err = m.text.checkText()
	}
	return m, err
}

// checkSize refuses what no model has, so that products of sizes cannot overflow.
func checkSize(name string, size, least int) error {
	const most = 1 << 20
	if size < least || size > most {
		return fmt.Errorf("%s is %d, but must be from %d to %d", name, size, least, most)
	}
	return nil
}

func (c *config) check() error {
	err := errors.Join(checkSize("hidden_size", c.Width, 1), checkSize("intermediate_size", c.Hidden, 1),
		checkSize("num_hidden_layers", c.Layers, 1), checkSize("num_attention_heads", c.Heads, 1))
	switch {
	case err != nil:
		return err
	case c.Width%c.Heads != 0:
		return fmt.Errorf("%d heads do not divide a hidden_size of %d", c.Heads, c.Width)
	case c.Epsilon <= 0:
		return fmt.Errorf("layer_norm_eps is %g, but must be positive", c.Epsilon)
	case activations[c.Activation] == nil:
		return fmt.Errorf("%w: the activation %q", ErrArchitecture, c.Activation)
	}
	return nil
}

func (c *config) checkImage() error {
	if c.Channels != 3 {
		return fmt.Errorf("%w: it takes %d channels, not red, green and blue", ErrArchitecture, c.Channels)
	}
	return errors.Join(c.check(), checkSize("patch_size", int(c.PatchSize), 1),
		checkSize("image_size", int(c.ImageSize), int(c.PatchSize)), checkSize("num_register_tokens", c.Registers, 0))
}

func (c *config) checkText() error {
	return errors.Join(c.check(), checkSize("vocab_size", c.Vocabulary, 1),
		checkSize("max_position_embeddings", c.Positions, 1))
}
