package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const (
	singleName = "model.safetensors"
	indexName  = singleName + ".index.json"
)

// Files returns the paths of a folder's weights: one file, or else the shards that its index lists.
func Files(folder string) ([]string, error) {
	single := filepath.Join(folder, singleName)
	if _, err := os.Stat(single); err == nil {
		return []string{single}, nil
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	err := ReadJSON(filepath.Join(folder, indexName), &index)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noWeights(folder)
	} else if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range slices.Compact(slices.Sorted(maps.Values(index.Shards))) {
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%s names the shard %q, which is outside %s", indexName, name, folder)
		}
		paths = append(paths, filepath.Join(folder, name))
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s lists no shards", filepath.Join(folder, indexName))
	}
	return paths, nil
}

func noWeights(folder string) error {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if slices.Contains([]string{".bin", ".pt", ".pth", ".ckpt"}, filepath.Ext(entry.Name())) {
			return fmt.Errorf("%s has weights only as a pickle (%s), which can run code and is never read: "+
				"convert it to %s with transformers' save_pretrained", folder, entry.Name(), singleName)
		}
	}
	return fmt.Errorf("%s has no %s", folder, singleName)
}

// ReadJSON decodes a file into value. Its errors name the file.
func ReadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}
