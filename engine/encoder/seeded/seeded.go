// Package seeded writes tiny models with random weights, in the layout of
// transformers, so that tests need neither a network nor Python.
package seeded

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/nlpodyssey/safetensors"
)

// The sizes of every model.
const (
	Width      = 64
	Hidden     = 2 * Width
	Layers     = 2
	Heads      = 2
	Projection = 32 // the width of CLIP's embeddings
)

// DINO writes a DINOv2 into a folder.
func DINO(folder string, seed uint64) error {
	const patch, side = 14, 5
	m := newModel(seed)
	m.normal("embeddings.cls_token", 0, 1, 1, 1, Width)
	m.normal("embeddings.mask_token", 0, 1, 1, Width)
	m.normal("embeddings.position_embeddings", 0, 0.3, 1, 1+side*side, Width)
	m.linear("embeddings.patch_embeddings.projection", Width, 3, patch, patch)
	for i := range Layers {
		at := fmt.Sprint("encoder.layer.", i, ".")
		m.layer(at, "attention.attention.query", "attention.attention.key", "attention.attention.value",
			"attention.output.dense", "mlp.fc1", "mlp.fc2", "norm1", "norm2")
		m.normal(at+"layer_scale1.lambda1", 0.5, 0.1, Width)
		m.normal(at+"layer_scale2.lambda1", 0.5, 0.1, Width)
	}
	m.norm("layernorm")
	return m.write(folder,
		sizes(object{"model_type": "dinov2", "mlp_ratio": Hidden / Width,
			"patch_size": patch, "image_size": patch * side}),
		object{"image_processor_type": "BitImageProcessor"})
}

// CLIP writes a CLIP of 77 positions into a folder. Its last two ids start and end a text.
func CLIP(folder string, seed uint64, vocabulary int) error {
	const patch, side = 8, 4
	m := newModel(seed)
	m.normal("logit_scale", math.Log(100), 0)
	m.normal("vision_model.embeddings.class_embedding", 0, 1, Width)
	m.normal("vision_model.embeddings.position_embedding.weight", 0, 0.3, 1+side*side, Width)
	m.unbiased("vision_model.embeddings.patch_embedding", Width, 3, patch, patch)
	m.norm("vision_model.pre_layrnorm")
	m.norm("vision_model.post_layernorm")
	m.unbiased("visual_projection", Projection, Width)
	m.normal("text_model.embeddings.token_embedding.weight", 0, 1, vocabulary, Width)
	m.normal("text_model.embeddings.position_embedding.weight", 0, 0.3, 77, Width)
	m.norm("text_model.final_layer_norm")
	m.unbiased("text_projection", Projection, Width)
	for i := range Layers {
		for _, tower := range []string{"vision_model", "text_model"} {
			m.layer(fmt.Sprint(tower, ".encoder.layers.", i, "."), "self_attn.q_proj", "self_attn.k_proj",
				"self_attn.v_proj", "self_attn.out_proj", "mlp.fc1", "mlp.fc2", "layer_norm1", "layer_norm2")
		}
	}
	return m.write(folder, object{
		"model_type": "clip", "projection_dim": Projection,
		"vision_config": sizes(object{"intermediate_size": Hidden, "patch_size": patch, "image_size": patch * side}),
		"text_config": sizes(object{"intermediate_size": Hidden, "vocab_size": vocabulary,
			"bos_token_id": vocabulary - 2, "eos_token_id": vocabulary - 1}),
	}, object{"image_processor_type": "CLIPImageProcessor", "size": patch * side, "crop_size": patch * side})
}

// BERT writes a BERT of 128 positions into a folder.
func BERT(folder string, seed uint64, vocabulary int) error {
	const positions = 128
	m := newModel(seed)
	m.normal("embeddings.word_embeddings.weight", 0, 1, vocabulary, Width)
	m.normal("embeddings.position_embeddings.weight", 0, 0.3, positions, Width)
	m.normal("embeddings.token_type_embeddings.weight", 0, 0.1, 2, Width)
	m.norm("embeddings.LayerNorm")
	for i := range Layers {
		m.layer(fmt.Sprint("encoder.layer.", i, "."), "attention.self.query", "attention.self.key",
			"attention.self.value", "attention.output.dense", "intermediate.dense", "output.dense",
			"attention.output.LayerNorm", "output.LayerNorm")
	}
	return m.write(folder, sizes(object{"model_type": "bert", "intermediate_size": Hidden,
		"vocab_size": vocabulary, "max_position_embeddings": positions}), nil)
}

type object = map[string]any

func sizes(config object) object {
	config["hidden_size"], config["num_hidden_layers"], config["num_attention_heads"] = Width, Layers, Heads
	return config
}

type model struct {
	random  *rand.Rand
	tensors map[string]tensor
}

func newModel(seed uint64) *model {
	return &model{random: rand.New(rand.NewPCG(seed, 0)), tensors: map[string]tensor{}}
}

func (m *model) normal(name string, mean, deviation float64, shape ...int) {
	count, sides := 1, []uint64{}
	for _, side := range shape {
		count, sides = count*side, append(sides, uint64(side))
	}
	data := make([]byte, 0, 4*count)
	for range count {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(mean+deviation*m.random.NormFloat64())))
	}
	m.tensors[name] = tensor{sides, data}
}

// tensor is a safetensors.View. The library's own cannot be a scalar.
type tensor struct {
	shape []uint64
	data  []byte
}

func (tensor) DType() safetensors.DType { return safetensors.F32 }
func (t tensor) Shape() []uint64        { return t.shape }
func (t tensor) Data() []byte           { return t.data }
func (t tensor) DataLen() uint64        { return uint64(len(t.data)) }

// unbiased adds a layer whose outputs vary as much as its inputs.
func (m *model) unbiased(name string, shape ...int) {
	inputs := 1
	for _, side := range shape[1:] {
		inputs *= side
	}
	m.normal(name+".weight", 0, 1/math.Sqrt(float64(inputs)), shape...)
}

func (m *model) linear(name string, shape ...int) {
	m.unbiased(name, shape...)
	m.normal(name+".bias", 0, 0.1, shape[0])
}

func (m *model) norm(name string) {
	m.normal(name+".weight", 1, 0.1, Width)
	m.normal(name+".bias", 0, 0.1, Width)
}

func (m *model) layer(at, query, key, value, merge, up, down, attentionNorm, mlpNorm string) {
	for _, name := range []string{query, key, value, merge} {
		m.linear(at+name, Width, Width)
	}
	m.linear(at+up, Hidden, Width)
	m.linear(at+down, Width, Hidden)
	m.norm(at + attentionNorm)
	m.norm(at + mlpNorm)
}

func (m *model) write(folder string, config, preprocessor object) error {
	var failure error
	save := func(name string, data []byte, err error) {
		failure = errors.Join(failure, err, os.WriteFile(filepath.Join(folder, name), data, 0o644))
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	data, err := safetensors.Serialize(m.tensors, map[string]string{"format": "pt"})
	save("model.safetensors", data, err)
	data, err = json.Marshal(config)
	save("config.json", data, err)
	if preprocessor != nil {
		data, err = json.Marshal(preprocessor)
		save("preprocessor_config.json", data, err)
	}
	return failure
}
