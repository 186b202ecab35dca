package encoder

import (
	"cmp"
	"context"
	"fmt"

	"egsh/engine/dataset/photo"
	"egsh/engine/encoder/checkpoint"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// An ImageTower embeds photos. It is safe for concurrent use.
//
// DINOv2's embedding is its class token and then the mean of its patch tokens,
// from at most the given number of patches, which is held between 1 and
// MaxPatches. CLIP's is its projected class token, and it ignores that number.
// Neither is scaled.
//
// Once a context is cancelled, work stops early and leaves the output
// unfinished, so whoever keeps the output must check ctx.Err.
type ImageTower struct {
	tower
	preprocessing *preprocessing
	embedding     *patchEmbedding
}

// LoadImageTower reads DINOv2, or the image tower of CLIP, from a folder.
func LoadImageTower(ctx context.Context, folder string, precision Precision) (*ImageTower, error) {
	if err := precision.check(); err != nil {
		return nil, err
	}
	m, err := readConfig(folder)
	if err != nil {
		return nil, err
	}
	if m.image == nil {
		return nil, fmt.Errorf("%w: %s holds %s, which reads text and not photos", ErrArchitecture, folder, m.Family)
	}
	t := &ImageTower{tower: tower{info: m.Info}}
	if t.weights, err = checkpoint.Open(folder); err != nil {
		return nil, err
	}
	if m.Family == DINO {
		t.readDINO(weights{Checkpoint: t.weights}, m)
		t.preprocessing = wholePhoto(t.embedding.size)
	} else {
		t.readCLIP(weights{Checkpoint: t.weights}, m.image)
		t.preprocessing, err = readProcessor(folder, int(m.image.ImageSize))
	}
	if err = cmp.Or(t.weights.Err(), err); err != nil {
		return nil, err
	}
	if precision == Auto && simd.FastQuads() {
		if eight, loss := t.quantised(ctx); loss <= greatestLoss {
			t = eight
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return t, nil
}

// Bits returns the size of the numbers in the tower's products: 8 or 32.
func (t *ImageTower) Bits() int {
	if t.network.layers[0].query.quads != nil {
		return 8
	}
	return 32
}

// Embed sets out to a photo's embedding, on the calling goroutine.
func (t *ImageTower) Embed(ctx context.Context, p *photo.Photo, patches int, out []float32) {
	t.EmbedBatch(ctx, []*photo.Photo{p}, patches, linalg.Vector(out))
}

// EmbedParallel is Embed on several cores, for a photo that comes alone.
func (t *ImageTower) EmbedParallel(ctx context.Context, p *photo.Photo, patches int, out []float32) {
	t.see(ctx, true, []*photo.Photo{p}, patches, func(p *pass) { t.pool(p, p.sequences[0], out) })
}

// EmbedBatch is Embed for a photo to each row of out.
func (t *ImageTower) EmbedBatch(ctx context.Context, photos []*photo.Photo, patches int, out *linalg.Matrix) {
	t.see(ctx, false, photos, patches, func(p *pass) {
		for i, sequence := range p.sequences {
			t.pool(p, sequence, out.Row(i))
		}
	})
}

// BatchSize returns how many photos EmbedBatch should take at once. It is above 1 if each has few tokens.
func (t *ImageTower) BatchSize(patches int) int {
	g := t.grid(&photo.Photo{Width: 1, Height: 1}, patches)
	return max(1, batchTokens/(t.embedding.leaders()+g.rows*g.cols))
}

// Patches returns the tokens of a photo's patches after the last norm, row by row of their grid.
func (t *ImageTower) Patches(ctx context.Context, p *photo.Photo, patches int) (tokens *linalg.Matrix, rows, cols int) {
	g := t.grid(p, patches)
	tokens = linalg.NewMatrix(g.rows*g.cols, t.network.width)
	t.see(ctx, true, []*photo.Photo{p}, patches, func(p *pass) {
		p.x.Tokens(t.embedding.leaders(), p.sequences[0].to, tokens.Data, tokens.Stride)
	})
	return tokens, g.rows, g.cols
}

func (t *ImageTower) grid(p *photo.Photo, patches int) grid {
	_, window := t.preprocessing.frame(p, patches)
	return grid{window.Dy() / t.embedding.size, window.Dx() / t.embedding.size}
}

// see runs the network on photos, and then lends the pass to read.
func (t *ImageTower) see(ctx context.Context, parallel bool, photos []*photo.Photo, patches int, read func(p *pass)) {
	t.begin(ctx, parallel, photos, patches, func(p *pass) {
		t.network.forward(p)
		read(p)
	})
}

// begin lends do a pass that holds the network's input for photos.
func (t *ImageTower) begin(ctx context.Context, parallel bool, photos []*photo.Photo, patches int, do func(p *pass)) {
	e, lengths := t.embedding, make([]int, len(photos))
	for i, p := range photos {
		g := t.grid(p, patches)
		lengths[i] = e.leaders() + g.rows*g.cols
	}
	t.run(ctx, parallel, lengths, func(p *pass) {
		s := &p.images
		s.pixels.Reset(p.x.Count, e.projection.inputs())
		clear(s.pixels.Lines)
		for i, src := range photos {
			size, window := t.preprocessing.frame(src, patches)
			s.resizer.Resize(&s.resized, src, size, window, t.preprocessing.filter)
			e.cut(s.pixels, p.sequences[i].from+e.leaders(), &s.resized, &t.preprocessing.levels)
			e.place(p, p.sequences[i], t.grid(src, patches))
		}
		p.eachPanel(func(own *scratch, panel span) {
			e.projection.add(panel.of(p.x), e.projection.take(&own.input, panel.of(s.pixels)))
		})
		do(p)
	})
}

func (t *ImageTower) pool(p *pass, sequence span, out []float32) {
	class, patches := span{sequence.from, sequence.from + 1}, span{sequence.from + t.embedding.leaders(), sequence.to}
	if t.Family() == CLIP {
		t.embed(p, class, out[:t.Width()])
		return
	}
	t.embed(p, class, out[:t.Width()/2])
	t.embed(p, patches, out[t.Width()/2:t.Width()])
}
