//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"egsh/engine/dataset/photo"
	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/loader"
	"egsh/engine/neighbour"
	"egsh/engine/work"
)

const (
	graphPoints = 1_000_000
	graphK      = 20
	// tokenPatches gives each of Corel5k's photos 12 × 18 tokens, and so a million in all.
	tokenPatches = 216
)

// millionGraph sets the graph of real vectors beside faiss's. Generated clusters would flatter any index.
func (t scaleTable) millionGraph() {
	ctx, path := context.Background(), cmp.Or(*tokens, filepath.Join(t.scratch, "tokens.npy"))
	if _, err := os.Stat(path); err != nil {
		file := must(os.Create(path))
		must(0, errors.Join(format.WriteNPY(file, format.MatrixVariable("", patchTokens(ctx))), file.Close()))
	}
	file := must(os.Open(path))
	defer file.Close()
	points := neighbour.PointsOf(must(format.ReadNPY[float32](ctx, file, must(file.Stat()).Size())))

	start := time.Now()
	queries := neighbour.Queries{
		Source: must(neighbour.Among(ctx, "", points, points)), Excluded: neighbour.Themselves(points.Count),
	}
	graph := must(queries.Graph(ctx, graphK, false))
	work := fmt.Sprintf("the graph of %d patch tokens", points.Count)
	t.add(work, "recall 0.95, 2x faiss", time.Since(start).Seconds(), nil, "recall %.3f", graph.Recall)

	type rival struct {
		Index, Note string
		Seconds     float64
	}
	for text := range bytes.Lines(runPython("scripts/bench/faiss_graph.py", path, fmt.Sprint(graphK)).output) {
		r := decode[rival](text)
		t.add("faiss "+r.Index, "", r.Seconds, nil, "%s", r.Note)
	}
}

// patchTokens returns DINOv2's tokens of Corel5k's photos, at unit length.
func patchTokens(ctx context.Context) *linalg.Matrix {
	d, model := must(loader.Load(ctx, needs("corel5k"), nil)), must(hub.Open(ctx, hub.DINO))
	must(model.Weights(ctx))
	tower := must(encoder.LoadImageTower(ctx, model.Dir, encoder.Auto))
	byPhoto := make([]*linalg.Matrix, len(d.Images))
	work.For(ctx, len(d.Images), func(i int) {
		var pixels photo.Photo
		must(0, d.Images[i].Decode(&pixels, 0))
		byPhoto[i], _, _ = tower.Patches(ctx, &pixels, tokenPatches)
	})
	all := linalg.Stack(byPhoto...)
	for i := range all.Rows {
		linalg.Normalise(all.Row(i))
	}
	return all.RowRange(0, min(all.Rows, graphPoints))
}
