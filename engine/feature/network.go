package feature

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

var (
	modelSpec = setting.Text("model", "", "the pretrained network: a Hugging Face name, or a folder")
	// clipModelSpec is a setting only where both networks are extracted.
	clipModelSpec = setting.Text("clip_model", hub.CLIP, "CLIP's model, where dino and clip are extracted together")
	patchesSpec   = setting.Int("patches", 192, 1, encoder.MaxPatches,
		"the most patches that DINOv2 cuts a photo into: more see finer detail, and take longer")
	precisionSpec = setting.Choice("precision", []string{string(encoder.Auto), string(encoder.Float32)},
		"auto takes 8-bit products where they are faster and faithful")
)

func init() {
	Builtins.Add(Method{Family: encoder.DINO, Info: method.Info{
		Name: "dino", Version: encoder.Version,
		Summary:  "DINOv2, a pretrained network that sees what a photo shows (downloads 88 MB once)",
		Settings: setting.Specs{modelSpec.WithDefault(hub.DINO), patchesSpec, precisionSpec},
	}})
	Builtins.Add(Method{Family: encoder.CLIP, Info: method.Info{
		Name: "clip", Version: encoder.Version,
		Summary:  "CLIP, a pretrained network that puts photos and text in one space (downloads its weights once)",
		Settings: setting.Specs{modelSpec.WithDefault(hub.CLIP), precisionSpec},
	}})
}

// A network is a checkpoint with the settings that it is run at.
type network struct {
	Checkpoint
	precision encoder.Precision
	patches   int // 0 for CLIP
}

// planNetwork returns the extractor of a method that is a network.
func (m Method) planNetwork(checkpoint Checkpoint, s setting.Values) extractor {
	n := &network{Checkpoint: checkpoint, precision: encoder.Precision(s.Text(precisionSpec.Name))}
	e := extractor{name: m.Name, reads: s.Only(precisionSpec.Name), network: n}
	if m.Family == encoder.DINO {
		n.patches, e.parts = s.Int(patchesSpec.Name), 2
		e.reads = s.Only(precisionSpec.Name, patchesSpec.Name)
	}
	return e
}

func (n *network) tower(ctx context.Context) (*encoder.ImageTower, error) {
	load := func() (*encoder.ImageTower, error) {
		files, err := n.Open(ctx)
		if err != nil {
			return nil, err
		}
		return encoder.LoadImageTower(ctx, files.Dir, n.precision)
	}
	tower, err := cache.Memo(ctx, n.Key.With("image tower", n.precision), load)
	if err == nil && tower.Overwritten() {
		return load()
	}
	return tower, err
}

// Fetch makes sure that the weights of the set's networks are on this machine.
func (s *Set) Fetch(ctx context.Context) error {
	for _, v := range s.views {
		if v.network != nil {
			if _, err := v.network.Open(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// patchTokens returns the token of each patch of a photo, row by row of their grid.
func (n *network) patchTokens(
	ctx context.Context, image dataset.Image,
) (tokens *linalg.Matrix, rows, cols int, err error) {
	var p photo.Photo
	if err := image.DecodeAll(dataset.ForNetwork(&p)); err != nil {
		return nil, 0, 0, err
	}
	tower, err := n.tower(ctx)
	if err != nil {
		return nil, 0, 0, err
	}
	tokens, rows, cols = tower.Patches(ctx, &p, n.patches)
	return tokens, rows, cols, ctx.Err()
}
