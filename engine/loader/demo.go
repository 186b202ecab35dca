package loader

import (
	"context"

	"egsh/engine/loader/demo"
)

func drawDemo(ctx context.Context, o *options) (*draft, error) {
	drawn := demo.Dataset(o.numberOr("images", demo.DefaultCount), o.number("seed"))
	d := &draft{name: drawn.Name, description: drawn.Description, words: drawn.Words, published: true, generated: true}
	for row, image := range drawn.Images {
		it := item{Image: image, side: trainSide}
		for _, word := range drawn.Tags[row] {
			it.tags = append(it.tags, drawn.Words[word])
		}
		d.items = append(d.items, it)
	}
	for _, row := range drawn.Test {
		d.items[row].side = testSide
	}
	return d, ctx.Err()
}
