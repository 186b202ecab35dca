package encoder

import (
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder/resample"
	"egsh/engine/simd"
)

// patchEmbedding makes the first tokens of a vision transformer (Dosovitskiy et al., "An Image is
// Worth 16x16 Words", 2020): a class token, any registers, and then a token for each square of pixels.
type patchEmbedding struct {
	size       int // of a patch, in pixels
	projection *linear
	bias       []float32 // of patches only; may be nil
	leading    []float32 // the tokens before the patches

	side        int       // of the grid of positions
	positions   []float32 // of the class token, and then of that grid
	interpolate func(from, to, i int) resample.Taps
}

func newPatchEmbedding(w weights, projection string, c *config) *patchEmbedding {
	size := int(c.PatchSize)
	return &patchEmbedding{size: size, side: int(c.ImageSize) / size, interpolate: resample.TorchBicubic,
		projection: w.unbiased(projection, c.Width, c.Channels, size, size)}
}

// A grid is the patches of a photo.
type grid struct{ rows, cols int }

// leaders returns the number of tokens before the patches.
func (e *patchEmbedding) leaders() int { return len(e.leading) / e.projection.outputs() }

// imageScratch is what a pass over photos needs besides.
type imageScratch struct {
	resizer resample.Resizer
	resized photo.Photo
	pixels  tokens
}

// place sets the tokens of a sequence to all that does not depend on pixels.
func (e *patchEmbedding) place(p *pass, sequence span, g grid) {
	width := p.x.Height
	p.rows = resized(p.rows, sequence.len()*width)
	clear(p.rows)
	copy(p.rows, e.leading)
	simd.Axpy(1, e.positions[:width], p.rows)

	across := make([]resample.Taps, g.cols)
	for col := range across {
		across[col] = e.interpolate(e.side, g.cols, col)
	}
	var cells []int32
	var shares []float32
	for row := range g.rows {
		down := e.interpolate(e.side, g.rows, row)
		for col, along := range across {
			cells, shares = cells[:0], shares[:0]
			for i, vertical := range down.Weights {
				for j, horizontal := range along.Weights {
					cells = append(cells, int32(1+(down.First+i)*e.side+along.First+j))
					shares = append(shares, float32(vertical*horizontal))
				}
			}
			token := p.rows[(e.leaders()+row*g.cols+col)*width:][:width]
			copy(token, e.bias)
			simd.WeightedRows(token, e.positions, width, cells, shares)
		}
	}
	p.x.SetTokens(sequence.from, sequence.to, p.rows, width)
}

// cut writes the patches of a resized photo into tokens, from the first on, as the values of its levels.
func (e *patchEmbedding) cut(pixels tokens, first int, src *photo.Photo, levels *[3][256]float32) {
	cols := src.Width / e.size
	for patch := range src.Height / e.size * cols {
		lines, lane := pixels.Block((first+patch)/simd.Lanes), uint(first+patch)%simd.Lanes
		corner := patch/cols*e.size*src.Width + patch%cols*e.size
		for c, plane := range src.Planes {
			values := &levels[c]
			for y := range e.size {
				setLane(lines, lane, plane[corner+y*src.Width:][:e.size], values)
				lines = lines[e.size:]
			}
		}
	}
}

// setLane is apart so that its loop has registers enough, and no bounds to check.
//
//go:noinline
func setLane(lines []simd.Line, lane uint, levels []uint8, values *[256]float32) {
	lines = lines[:len(levels)]
	for i, level := range levels {
		lines[i][lane%simd.Lanes] = values[level]
	}
}
