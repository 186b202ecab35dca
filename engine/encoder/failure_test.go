package encoder

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"egsh/engine/encoder/checkpoint"
)

func write(t *testing.T, folder, name string, data []byte) {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

// editTensors replaces a folder's weights by a new file.
func editTensors(t *testing.T, folder string, edit func(tensors map[string][]float32)) {
	path := filepath.Join(folder, "model.safetensors")
	data := must(os.ReadFile(path))
	views, tensors := must(safetensors.Deserialize(data)).Tensors(), map[string][]float32{}
	for _, view := range views {
		for cell := range slices.Chunk(view.TensorView.Data(), 4) {
			tensors[view.Name] = append(tensors[view.Name], math.Float32frombits(binary.LittleEndian.Uint32(cell)))
		}
	}
	edit(tensors)
	for _, view := range views {
		must(binary.Encode(view.TensorView.Data(), binary.LittleEndian, tensors[view.Name]))
	}
	must(0, os.Remove(path))
	write(t, folder, "model.safetensors", data)
}

func TestFaultyModelsAreRefusedWithTheCause(t *testing.T) {
	type change func(t *testing.T, folder string)
	file := func(name, text string) change {
		return func(t *testing.T, folder string) { write(t, folder, name, []byte(text)) }
	}
	instead := func(gone, name, text string) change {
		return func(t *testing.T, folder string) {
			must(0, os.Remove(filepath.Join(folder, gone)))
			write(t, folder, name, []byte(text))
		}
	}
	config := func(text string) change {
		return func(t *testing.T, folder string) {
			var old, changes map[string]any
			must(0, checkpoint.ReadJSON(filepath.Join(folder, "config.json"), &old))
			must(0, json.Unmarshal([]byte(text), &changes))
			maps.Copy(old, changes)
			write(t, folder, "config.json", must(json.Marshal(old)))
		}
	}
	cut := func(size int64) change {
		return func(_ *testing.T, folder string) {
			must(0, os.Truncate(filepath.Join(folder, "model.safetensors"), size))
		}
	}
	const weights, index, processor = "model.safetensors", "model.safetensors.index.json", "preprocessor_config.json"
	for _, c := range []struct {
		family Family
		change change
		want   string
	}{
		{DINO, instead("config.json", "notes.txt", ""), "has no config.json"},
		{DINO, file("config.json", "{"), "config.json: unexpected end"},
		{DINO, config(`{"model_type": "resnet"}`), `unsupported architecture "resnet"`},
		{DINO, config(`{"hidden_act": "mish"}`), `the activation "mish"`},
		{DINO, config(`{"num_attention_heads": 0}`), "num_attention_heads is 0"},
		{DINO, config(`{"num_attention_heads": 5}`), "5 heads do not divide"},
		{DINO, config(`{"patch_size": 0}`), "patch_size is 0"},
		{DINO, config(`{"patch_size": [14, 16]}`), "not square"},
		{DINO, config(`{"num_channels": 1}`), "1 channels"},
		{DINO, config(`{"hidden_size": "64"}`), "hidden_size"},
		{DINO, config(`{"hidden_size": 32}`), "has shape [64 3 14 14], not [32 3 14 14]"},
		{DINO, config(`{"num_hidden_layers": 1000000}`), "no tensor encoder.layer.2."},
		{DINO, cut(0), "is empty"},
		{DINO, cut(100), "cut short"},
		{DINO, cut(200000), "cut short"},
		{DINO, file(weights, "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		{DINO, instead(weights, "pytorch_model.bin", ""), "only as a pickle"},
		{DINO, instead(weights, "notes.txt", ""), "has no model.safetensors"},
		{DINO, instead(weights, index, `{"weight_map": {"a": "lost.safetensors"}}`), "lost.safetensors"},
		{DINO, instead(weights, index, `{"weight_map": {"a": "../a.safetensors"}}`), "is outside"},
		{CLIP, file(processor, `{"crop_size": 64}`), "model's 32×32 pixels"},
		{CLIP, file(processor, `{"resample": 0}`), "resample is 0"},
		{CLIP, file(processor, `{"image_std": [1, 1]}`), "image_std"},
		{CLIP, file("processor_config.json", `{"image_processor": {"size": 8}}`), "model's 32×32 pixels"},
		{CLIP, config(`{"vision_config_dict": {}}`), "not [768 3 32 32]"},
		{BERT, config(`{"position_embedding_type": "relative_key"}`), "absolute positions"},
		{BERT, file("1_Pooling/config.json", `{"pooling_mode_max_tokens": true}`), "pooling by max_tokens"},
	} {
		folder := tiny(t, c.family)
		c.change(t, folder)
		_, err := LoadImageTower(t.Context(), folder, Auto)
		if c.family == BERT {
			_, err = LoadTextTower(t.Context(), folder, Auto)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestATowerThatAModelLacksIsRefused(t *testing.T) {
	if _, err := LoadImageTower(t.Context(), tiny(t, BERT), Auto); !errors.Is(err, ErrArchitecture) {
		t.Errorf("BERT for photos: %v", err)
	}
	if _, err := LoadTextTower(t.Context(), tiny(t, DINO), Auto); !errors.Is(err, ErrArchitecture) {
		t.Errorf("DINOv2 for text: %v", err)
	}
}

func TestFaultyTextsAreRefused(t *testing.T) {
	tower := must(LoadTextTower(t.Context(), tiny(t, CLIP), Auto))
	for _, ids := range [][]int32{{}, {-1}, {testVocabulary}, make([]int32, 78)} {
		if _, err := tower.Embed(t.Context(), [][]int32{{1}, ids}); err == nil {
			t.Errorf("%v was embedded", ids)
		}
	}
}

func TestATowerKnowsWhenItsFileIsOverwritten(t *testing.T) {
	folder, p := tiny(t, DINO), landscape(1, 70, 70)
	before := must(LoadImageTower(t.Context(), folder, Float32))
	want := embedding(t, before, p, 25)
	editTensors(t, folder, func(tensors map[string][]float32) { clear(tensors["encoder.layer.0.mlp.fc1.weight"]) })
	if before.Overwritten() || !slices.Equal(embedding(t, before, p, 25), want) {
		t.Error("a new file under the old name disturbed the tower")
	}
	after := must(LoadImageTower(t.Context(), folder, Float32))
	write(t, folder, "model.safetensors", []byte("a copy has begun"))
	if !after.Overwritten() {
		t.Error("a change in place went unseen")
	}
	defer func() {
		if recover() == nil {
			t.Error("weights beyond the end of the file were read")
		}
	}()
	after.EmbedParallel(t.Context(), p, 25, want) // This must not kill the process.
}
