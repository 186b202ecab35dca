package commands

import (
	"context"
	"fmt"
	"io"

	"egsh/commands/chart"
	"egsh/engine/work"
)

// exportedGallery draws the photos that came with a table, or for "gallery" the last that were shown.
func (c *Call) exportedGallery(ctx context.Context, what, format string) (func(io.Writer) error, error) {
	kept := c.Session.Table(what)
	if kept == nil && what == "gallery" {
		for i, k := range c.Session.Tables {
			if k.Table.Gallery != nil {
				kept = &c.Session.Tables[i]
			}
		}
	}
	if kept == nil || kept.Table.Gallery == nil {
		return nil, fmt.Errorf("%s has no photos to draw; annotate, neighbours, search, explain and show give some, "+
			"and plot KIND FILE writes a plot", what)
	}
	gallery, err := chart.NewGallery(ctx, *kept.Table.Gallery)
	if err != nil {
		return nil, err
	}
	if shown := kept.Table.Gallery.Title; shown != "" {
		work.Note(ctx, "the gallery has %s", shown)
	}
	noteMissingGlyphs(ctx, gallery.MissingGlyphs(), format)
	return func(w io.Writer) error { return gallery.Write(w, format) }, nil
}
