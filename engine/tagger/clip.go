package tagger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/encoder"
	"egsh/engine/encoder/phrase"
	"egsh/engine/feature"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// A CLIP compares images with texts, in the space that one checkpoint's two towers share.
type CLIP struct {
	Text     phrase.Model
	features *feature.Set
	view     int
}

// ErrNoCLIP is the error for comparing text with features that know nothing of it.
var ErrNoCLIP = errors.New("only CLIP's features can be compared with text; say extract clip first")

// FindCLIP returns the CLIP behind one of some features. It reads no file.
func FindCLIP(features *feature.Set) (CLIP, error) {
	view := slices.IndexFunc(features.Views, func(v feature.View) bool { return v.Network.Family == encoder.CLIP })
	if view < 0 {
		return CLIP{}, ErrNoCLIP
	}
	network := features.Views[view].Network
	return CLIP{phrase.Model{Key: network.Key, Open: network.Open}, features, view}, nil
}

// Cosines returns a row for each image, and a column for each row of texts, which have unit length.
func (c CLIP) Cosines(ctx context.Context, b dataset.Batch, texts *linalg.Matrix) (*linalg.Matrix, error) {
	images, rows, err := c.embeddings(ctx, b)
	if err != nil {
		return nil, err
	}
	if images.Cols != texts.Cols {
		return nil, fmt.Errorf("CLIP gave %d values for an image, and %d for a text", images.Cols, texts.Cols)
	}
	const block = 128
	cosines, packed := linalg.NewMatrix(len(rows), texts.Rows), linalg.PackT(ctx, texts)
	work.Blocks(ctx, len(rows), block, func(from, to int) {
		if texts.Rows > 1 {
			packed.MulTRange(images.Pick(rows[from:to]), 0, texts.Rows, cosines.RowRange(from, to))
		}
		for i := from; i < to; i++ {
			image := images.Row(rows[i])
			if texts.Rows == 1 { // A product would leave all but one lane of its vectors idle.
				cosines.Set(i, 0, simd.Dot(image, texts.Row(0)))
			}
			simd.Scale(linalg.InverseLength(image), cosines.Row(i))
		}
	})
	return cosines, ctx.Err()
}

// embeddings returns a matrix, and the rows of it that hold a batch, so that a large batch is never copied.
func (c CLIP) embeddings(ctx context.Context, b dataset.Batch) (*linalg.Matrix, []int, error) {
	if b.Photos != nil {
		images, err := c.features.View(ctx, c.view, b)
		return images, dataset.Sequence(b.Len()), err
	}
	views, err := c.features.All(ctx)
	if err != nil {
		return nil, nil, err
	}
	return views[c.view], b.Rows, nil
}
