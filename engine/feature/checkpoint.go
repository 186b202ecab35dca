package feature

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/work/cache"
)

// A Fingerprint tells a network from any other, wherever its files are.
type Fingerprint struct {
	SHA256 string // of its weights
	Config string // the start of the SHA-256 of the files that say how to run them
}

// A Checkpoint is one pretrained network. Only Open needs its files.
type Checkpoint struct {
	Family encoder.Family // empty where there is no network
	Model  string         // a Hugging Face name, or a folder
	Key    cache.Key      // of the fingerprint
	Fingerprint
}

// Open returns the network's files, downloading them if need be. It refuses any but the fingerprint's.
func (c Checkpoint) Open(ctx context.Context) (*hub.Model, error) {
	files, found, err := openModel(ctx, c.Model, c.Family)
	if err == nil && found != c.Fingerprint {
		what := fmt.Sprintf("weights (SHA-256 %.12s…, not %.12s…)", found.SHA256, c.SHA256)
		if found.SHA256 == c.SHA256 {
			what = "settings"
		}
		return nil, fmt.Errorf("%s now has other %s than these features came from; "+
			"set model to a copy of the earlier one, or extract again", c.Model, what)
	}
	if err != nil && filepath.IsAbs(c.Model) && !hub.IsFolder(c.Model) {
		return nil, fmt.Errorf("the model that these features came from is no longer in %s; "+
			"put it back, or set model to where it is now", c.Model)
	}
	return files, err
}

// configFiles are those besides the weights that decide an image's embedding.
var configFiles = map[encoder.Family][]string{
	encoder.DINO: {hub.ConfigFile},
	encoder.CLIP: {hub.ConfigFile, "preprocessor_config.json", "processor_config.json"},
}

// familyOf reads a model's config, and gets none of its other files.
func familyOf(ctx context.Context, name string) (*hub.Model, encoder.Family, error) {
	files, err := hub.Open(ctx, name)
	if err != nil {
		return nil, "", err
	}
	info, err := encoder.Inspect(files.Dir)
	if errors.Is(err, encoder.ErrArchitecture) {
		return nil, "", fmt.Errorf("model %s cannot be run: %w; or import features made elsewhere", name, err)
	}
	return files, info.Family, err
}

// openModel gets all that an image tower needs, once its config shows that it can be run.
func openModel(ctx context.Context, name string, want encoder.Family) (*hub.Model, Fingerprint, error) {
	files, family, err := familyOf(ctx, name)
	if err != nil {
		return nil, Fingerprint{}, err
	}
	if family != want {
		wayOut := "it reads no photos"
		for _, m := range Builtins.All() {
			if m.Family == family {
				wayOut = "extract " + m.Name + " takes it"
			}
		}
		return nil, Fingerprint{}, fmt.Errorf("model %s is %s and not %s; %s", name, family, want, wayOut)
	}
	if family == encoder.CLIP {
		if err := downloadProcessor(ctx, files); err != nil {
			return nil, Fingerprint{}, err
		}
	}
	config := sha256.New()
	for _, name := range configFiles[family] {
		text, _ := os.ReadFile(filepath.Join(files.Dir, name)) // Any but the first may be absent.
		config.Write(text)
	}
	weights, err := files.Digest(ctx)
	return files, Fingerprint{weights, fmt.Sprintf("%.8x", config.Sum(nil))}, err
}

// downloadProcessor gets those that a model has of the files that CLIP's image settings may be in.
func downloadProcessor(ctx context.Context, files *hub.Model) error {
	names := configFiles[encoder.CLIP][1:]
	if _, err := files.File(ctx, names...); errors.Is(err, fs.ErrNotExist) {
		return nil // CLIP's usual settings then apply.
	} else if err != nil {
		return err
	}
	_, _ = files.File(ctx, names[1]) // Few models have both, and a machine with no network cannot ask.
	return nil
}

// Download gets all the files of a model for a method that is a network, and returns their folder and fingerprint.
func (m Method) Download(ctx context.Context, model string) (string, Fingerprint, error) {
	files, found, err := openModel(ctx, model, m.Family)
	if err != nil {
		return "", found, err
	}
	if m.Family == encoder.CLIP {
		err = downloadTokenizer(ctx, files)
	}
	return files.Dir, found, err
}

func downloadTokenizer(ctx context.Context, files *hub.Model) error {
	path, err := files.File(ctx, "tokenizer.json", "vocab.json")
	if filepath.Base(path) == "vocab.json" {
		_, err = files.File(ctx, "merges.txt")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Photos need none.
	}
	return err
}
