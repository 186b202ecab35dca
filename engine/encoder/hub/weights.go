package hub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"egsh/engine/work"
)

const (
	weightsFile = "model.safetensors"
	shardIndex  = "model.safetensors.index.json"
)

// pickles are PyTorch's older files, which can run any code when they are read.
var pickles = []string{"pytorch_model.bin", "pytorch_model.bin.index.json", "open_clip_pytorch_model.bin"}

// Weights returns the paths of the model's safetensors files: one, or its shards in order.
func (m *Model) Weights(ctx context.Context) ([]string, error) {
	path, err := m.File(ctx, weightsFile, shardIndex)
	if errors.Is(err, fs.ErrNotExist) &&
		slices.ContainsFunc(pickles, func(name string) bool { return m.has(ctx, name) }) {
		return nil, fmt.Errorf("model %s has its weights only as a pickle, which can run code and is never read; "+
			"name a model that has %s, or write one with transformers' save_pretrained and name that folder",
			m.Name, weightsFile)
	}
	if err != nil {
		return nil, err
	}
	if filepath.Base(path) == weightsFile {
		return []string{path}, nil
	}
	return m.shards(ctx, path)
}

func (m *Model) has(ctx context.Context, name string) bool {
	if there := isFile(filepath.Join(m.Dir, name)); there || m.Commit == "" {
		return there
	}
	_, err := m.repository.describe(ctx, m.Commit, name)
	return err == nil
}

func (m *Model) shards(ctx context.Context, indexPath string) (paths []string, err error) {
	text, err := os.ReadFile(indexPath)
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(text, &index); err != nil || len(index.Files) == 0 {
		return nil, fmt.Errorf("%s lists no weights; get the model again", indexPath)
	}
	for _, name := range slices.Compact(slices.Sorted(maps.Values(index.Files))) {
		path, err := m.File(ctx, name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// digests remembers the hashes of files, by path, size and time, for the life of the process.
var digests sync.Map

// Digest returns the SHA-256 of the weights as they are on disk, and refuses
// any that differ from the model's pin. Shards are hashed as one file.
func (m *Model) Digest(ctx context.Context) (string, error) {
	paths, err := m.Weights(ctx)
	if err != nil {
		return "", err
	}
	var state string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		state += fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
	}
	if digest, ok := digests.Load(state); ok {
		return digest.(string), nil
	}
	digest, err := hashFiles(ctx, sha256.New(), paths...)
	if err != nil {
		return "", err
	}
	if m.pin.SHA256 != "" && digest != m.pin.SHA256 {
		return "", fmt.Errorf("the weights of %s are damaged: they are not the published ones; "+
			"delete %s, and they will be downloaded again", m.Name, paths[0])
	}
	digests.Store(state, digest)
	return digest, nil
}

func hashFiles(ctx context.Context, sum hash.Hash, paths ...string) (string, error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(work.Writer(ctx, sum), file)
		if err := errors.Join(err, file.Close()); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
