package encoder

import (
	"cmp"
	"context"
	"fmt"

	"egsh/engine/encoder/checkpoint"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// A TextTower embeds texts that have been cut into tokens. It is safe for concurrent use.
type TextTower struct {
	tower
	words, positions, tokenTypes []float32 // tables with a row for each; the last may be nil
	// pooled returns the tokens whose mean stands for a text.
	pooled func(ids []int32) span
}

// LoadTextTower reads BERT, or the text tower of CLIP, from a folder. It runs
// in floats at either precision: texts are too short to repay rounding the weights.
func LoadTextTower(ctx context.Context, folder string, precision Precision) (*TextTower, error) {
	if err := precision.check(); err != nil {
		return nil, err
	}
	m, err := readConfig(folder)
	if err != nil {
		return nil, err
	}
	if m.text == nil {
		return nil, fmt.Errorf("%w: %s holds %s, which reads photos and not text", ErrArchitecture, folder, m.Family)
	}
	t := &TextTower{tower: tower{info: m.Info}}
	if t.weights, err = checkpoint.Open(folder); err != nil {
		return nil, err
	}
	if m.Family == BERT {
		t.readBERT(weights{Checkpoint: t.weights}, m.text)
		t.pooled, err = readPooling(folder)
	} else {
		t.readCLIP(weights{Checkpoint: t.weights}, m.text)
	}
	if err = cmp.Or(t.weights.Err(), err, ctx.Err()); err != nil {
		return nil, err
	}
	return t, nil
}

// MaxTokens returns the length of the longest text that the tower has positions for.
func (t *TextTower) MaxTokens() int { return len(t.positions) / t.network.width }

// Embed returns a row of unit length for each text. A text is its tokens' ids,
// with those of its start and end, and no padding.
func (t *TextTower) Embed(ctx context.Context, texts [][]int32) (*linalg.Matrix, error) {
	for _, ids := range texts {
		if err := t.check(ids); err != nil {
			return nil, err
		}
	}
	out, batches := linalg.NewMatrix(len(texts), t.Width()), batch(texts)
	work.For(ctx, len(batches), func(i int) {
		b := batches[i]
		t.embedBatch(ctx, len(batches) == 1, texts[b.from:b.to], out.RowRange(b.from, b.to))
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return out, nil
}

func (t *TextTower) check(ids []int32) error {
	if len(ids) == 0 || len(ids) > t.MaxTokens() {
		return fmt.Errorf("a text has %d tokens, but the model takes from 1 to %d", len(ids), t.MaxTokens())
	}
	vocabulary := len(t.words) / t.network.width
	for _, id := range ids {
		if id < 0 || int(id) >= vocabulary {
			return fmt.Errorf("token %d is not among the model's %d, so the tokenizer is another model's",
				id, vocabulary)
		}
	}
	return nil
}

// batch cuts texts into runs of about batchTokens.
func batch(texts [][]int32) (batches []span) {
	room := 0
	for i, ids := range texts {
		if len(ids) > room {
			batches, room = append(batches, span{from: i}), batchTokens
		}
		room -= len(ids)
		batches[len(batches)-1].to = i + 1
	}
	return batches
}

func (t *TextTower) embedBatch(ctx context.Context, parallel bool, texts [][]int32, out *linalg.Matrix) {
	lengths := make([]int, len(texts))
	for i, ids := range texts {
		lengths[i] = len(ids)
	}
	t.run(ctx, parallel, lengths, func(p *pass) {
		t.lookUp(p, texts)
		t.network.forward(p)
		for i, ids := range texts {
			pooled, start := t.pooled(ids), p.sequences[i].from
			t.embed(p, span{start + pooled.from, start + pooled.to}, out.Row(i))
			linalg.Normalise(out.Row(i))
		}
	})
}

// lookUp sets each token to the sum of its word's row, its type's, which is the first, and its position's.
func (t *TextTower) lookUp(p *pass, texts [][]int32) {
	width, total := t.network.width, p.sequences[len(texts)-1].to
	p.rows = resized(p.rows, total*width)
	for i, ids := range texts {
		for position, id := range ids {
			token := p.rows[(p.sequences[i].from+position)*width:][:width]
			copy(token, t.words[int(id)*width:])
			if t.tokenTypes != nil {
				simd.Axpy(1, t.tokenTypes[:width], token)
			}
			simd.Axpy(1, t.positions[position*width:][:width], token)
		}
	}
	p.x.SetTokens(0, total, p.rows, width)
}
