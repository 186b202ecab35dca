package chart

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"egsh/commands/result"
	"egsh/engine/dataset/photo"
	"egsh/engine/work"
)

const (
	mostAcross  = 6
	tileWidth   = 1.1 * vg.Inch
	tileGap     = 5
	tagLine     = 9
	tagSize     = 7.5
	markWidth   = 8
	mostTags    = 12 // under one photo
	photoPixels = 512
)

// markHues are places in the palette: green, vermilion and orange. Each mark also has a shape.
var markHues = map[result.Mark]int{result.Hit: 2, result.Wrong: 1, result.Missed: 4}

// A Gallery is photos over their tags, laid out for paper.
type Gallery struct {
	rows   []photoRow
	across int
}

type photoRow struct {
	label  string
	tiles  []result.Tile
	photos []image.Image
}

// NewGallery reads the photos of a gallery.
func NewGallery(ctx context.Context, from result.Gallery) (*Gallery, error) {
	g := &Gallery{}
	for _, strip := range from.Strips {
		for tiles := range slices.Chunk(strip.Tiles, mostAcross) {
			row := photoRow{strip.Label, tiles, make([]image.Image, len(tiles))}
			err := work.Try(ctx, len(tiles), func(i int) error {
				var p photo.Photo
				if err := tiles[i].Draw(&p, photoPixels); err != nil {
					return err
				}
				row.photos[i] = p.Image()
				return nil
			})
			if err != nil {
				return nil, err
			}
			g.rows, g.across, strip.Label = append(g.rows, row), max(g.across, len(tiles)), ""
		}
	}
	if g.rows == nil {
		return nil, errors.New("the gallery has no photos")
	}
	return g, ctx.Err()
}

// Write draws the gallery as "png", "svg" or "pdf".
func (g *Gallery) Write(w io.Writer, format string) error {
	pen := paperPen(format == "svg")
	width, height := vg.Length(g.across)*(tileWidth+tileGap)-tileGap+2*pen.margin, 2*pen.margin-tileGap
	for _, row := range g.rows {
		height += row.labelHeight(pen) + row.photoHeight() + row.textHeight() + tileGap
	}
	return writePage(w, format, width, height, func(page draw.Canvas) {
		top := height - pen.margin
		for _, row := range g.rows {
			label := leftText(pen, 9, nil)
			page.FillText(label, vg.Point{X: pen.margin, Y: top - pen.line/2},
				clip(row.label, label, width-2*pen.margin))
			top -= row.labelHeight(pen) + row.photoHeight()
			for i, tile := range row.tiles {
				corner := vg.Point{X: pen.margin + vg.Length(i)*(tileWidth+tileGap), Y: top}
				page.DrawImage(vg.Rectangle{Min: corner, Max: corner.Add(fitted(row.photos[i]))}, row.photos[i])
				drawTags(pen, page, corner, tile)
			}
			top -= row.textHeight() + tileGap
		}
	})
}

// MissingGlyphs is as a Figure's.
func (g *Gallery) MissingGlyphs() []string {
	var texts []string
	for _, row := range g.rows {
		for _, tile := range row.tiles {
			texts = append(texts, tile.Caption)
			for _, tag := range tile.Tags {
				texts = append(texts, tag.Word)
			}
		}
	}
	return undrawable(texts)
}

// fitted returns the size of a photo whose longer side is a tile's width.
func fitted(picture image.Image) vg.Point {
	size := picture.Bounds().Size()
	return vg.Point{X: vg.Length(size.X), Y: vg.Length(size.Y)}.Scale(tileWidth / vg.Length(max(size.X, size.Y)))
}

func (row photoRow) labelHeight(pen pen) vg.Length {
	if row.label == "" {
		return 0
	}
	return pen.line
}

func (row photoRow) photoHeight() (height vg.Length) {
	for _, picture := range row.photos {
		height = max(height, fitted(picture).Y)
	}
	return height
}

func (row photoRow) textHeight() (height vg.Length) {
	for _, tile := range row.tiles {
		height = max(height, vg.Length(1+min(len(tile.Tags), mostTags))*tagLine+tagLine/3)
	}
	return height
}

func leftText(pen pen, size vg.Length, ink color.Color) draw.TextStyle {
	style := pen.text(size, ink)
	style.XAlign = draw.XLeft
	return style
}

// drawTags writes a tile's caption and then its tags, downwards from the corner of its photo.
func drawTags(pen pen, page draw.Canvas, corner vg.Point, tile result.Tile) {
	at, style := corner.Sub(vg.Point{Y: 0.7 * tagLine}), leftText(pen, tagSize, grey)
	page.FillText(style, at, clip(tile.Caption, style, tileWidth))
	tags := tile.Tags
	if len(tags) > mostTags {
		tags = append(slices.Clone(tags[:mostTags-1]), result.Tag{
			Word: fmt.Sprintf("and %d more", len(tags)-mostTags+1),
		})
	}
	indent := vg.Length(0)
	if slices.ContainsFunc(tags, func(tag result.Tag) bool { return tag.Mark != result.Plain }) {
		indent = markWidth
	}
	for _, tag := range tags {
		at.Y -= tagLine
		if style.Color = black; tag.Mark == result.Missed {
			style.Color = grey
		}
		drawMark(page, at.Add(vg.Point{X: 3, Y: -0.5}), tag.Mark)
		page.FillText(style, at.Add(vg.Point{X: indent}), clip(tag.Word, style, tileWidth-indent))
	}
}

// drawMark strokes a tick, a cross or a ring, which the font lacks.
func drawMark(page draw.Canvas, centre vg.Point, mark result.Mark) {
	line := draw.LineStyle{Color: looks[markHues[mark]].ink, Width: 0.9}
	at := func(x, y vg.Length) vg.Point { return centre.Add(vg.Point{X: x, Y: y}) }
	switch mark {
	case result.Hit:
		page.StrokeLines(line, []vg.Point{at(-2.4, 0), at(-0.8, -2), at(2.4, 2.4)})
	case result.Wrong:
		page.StrokeLines(line, []vg.Point{at(-2, -2), at(2, 2)}, []vg.Point{at(-2, 2), at(2, -2)})
	case result.Missed:
		draw.RingGlyph{}.DrawGlyph(&page, draw.GlyphStyle{Color: line.Color, Radius: 2}, centre)
	case result.Plain:
	}
}
