package render

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"egsh/commands/result"
	"egsh/engine/dataset/photo"
	"egsh/engine/work"
)

// Sizes, in characters.
const (
	widestPicture = 120
	widestFigure  = 100
	widestTile    = 36
	usualTile     = 18
	narrowestTile = 12 // lets a photo and five neighbours share 80 columns
	tagLines      = 7
)

// pictures draws a result's figures and galleries. It is empty if none can be shown.
func (t Terminal) pictures(r *result.Output, width int) (blocks []string, err error) {
	if t.Screen == nil || len(r.Figures)+len(r.Galleries) == 0 {
		return nil, nil
	}
	screen := t.Screen()
	if screen.Protocol == Off {
		return nil, nil
	}
	for _, figure := range r.Figures {
		text, err := screen.figure(figure, min(width, widestFigure))
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, text)
	}
	for _, gallery := range r.Galleries {
		text, err := t.gallery(screen, gallery, min(width, widestPicture))
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, text)
	}
	return slices.DeleteFunc(blocks, func(text string) bool { return text == "" }), nil
}

func (s Screen) figure(figure result.Figure, columns int) (string, error) {
	if sketcher, ok := figure.(result.Sketcher); ok && s.Protocol == Blocks {
		return s.paint(sketcher.Sketch(columns)), nil
	}
	var data bytes.Buffer
	if err := figure.Write(&data, "png"); err != nil {
		return "", err
	}
	img, err := png.Decode(&data)
	if err != nil {
		return "", err
	}
	return s.band([]*image.RGBA{s.scaled(img, columns, columns/3)}, columns)
}

func (t Terminal) gallery(screen Screen, gallery result.Gallery, width int) (string, error) {
	var rows []string
	var seen []result.Mark
	for _, strip := range gallery.Strips {
		across := min(len(strip.Tiles), max(1, (width+1)/(usualTile+1)))
		if strip.Label != "" { // Its tiles are to be compared, so they share a line if they can.
			across = min(len(strip.Tiles), max(1, (width+1)/(narrowestTile+1)))
		}
		label := t.faint(strip.Label, width)
		for tiles := range slices.Chunk(strip.Tiles, max(1, across)) {
			columns := min(widestTile, (width+1)/across-1)
			band, err := screen.band(screen.thumbnails(tiles, columns), columns+1)
			if err != nil {
				return "", err
			}
			if band == "" {
				continue
			}
			rows, label = append(rows, label+band+t.captions(tiles, columns)), ""
			for _, tile := range tiles {
				for _, tag := range tile.Tags {
					seen = append(seen, tag.Mark)
				}
			}
		}
	}
	if rows == nil {
		return "", nil
	}
	key := gallery.Title
	for mark := result.Hit; mark <= result.Missed; mark++ {
		if slices.Contains(seen, mark) {
			key += "   " + marks[mark].symbol + " " + marks[mark].meaning
		}
	}
	return strings.Join(rows, "\n") + t.faint(strings.TrimSpace(key), width), nil
}

// thumbnails leaves nil for a photo that cannot be read: the table still stands without it.
func (s Screen) thumbnails(tiles []result.Tile, columns int) []*image.RGBA {
	pictures, cell := make([]*image.RGBA, len(tiles)), s.cell()
	work.For(context.Background(), len(tiles), func(i int) {
		var p photo.Photo
		if tiles[i].Draw(&p, 2*columns*cell.X) == nil {
			pictures[i] = s.scaled(p.Image(), columns, max(1, columns*cell.X/cell.Y))
		}
	})
	return pictures
}

var marks = [...]struct {
	symbol, meaning string
	colour          ansi.BasicColor
}{
	result.Hit:    {result.Tick, "hit", ansi.Green},
	result.Wrong:  {result.Cross, "wrong", ansi.Red},
	result.Missed: {"○", "missed", ansi.Yellow},
}

// captions writes each tile's caption and tags in a column of its own.
func (t Terminal) captions(tiles []result.Tile, columns int) string {
	var lines []string
	for i, tile := range tiles {
		for row, text := range t.caption(tile, columns) {
			if row == len(lines) {
				lines = append(lines, "")
			}
			lines[row] += strings.Repeat(" ", max(0, i*(columns+1)-ansi.StringWidth(lines[row]))) + text
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func (t Terminal) caption(tile result.Tile, columns int) []string {
	lines := []string{t.styled(ansi.Style{}.Bold(), shorten(tile.Caption, columns))}
	for i, tag := range tile.Tags {
		text := shorten(marks[tag.Mark].symbol+tag.Word, columns)
		if tag.Mark != result.Plain {
			text = t.styled(ansi.Style{}.ForegroundColor(marks[tag.Mark].colour), text)
		}
		joint := " "
		if tag.Mark == result.Plain {
			joint = ", " // A tag may hold spaces.
		}
		switch last := &lines[len(lines)-1]; {
		case i > 0 && ansi.StringWidth(*last+joint+text) < columns:
			*last += joint + text
		case len(lines) > tagLines:
			return append(lines, "…")
		default:
			lines = append(lines, text)
		}
	}
	return lines
}

// shorten makes text one line that fits, keeping both ends, since file names often differ only at the last.
func shorten(text string, columns int) string {
	text = strings.Join(strings.Fields(Printable(text)), " ")
	if width := ansi.StringWidth(text); width > columns {
		head := ansi.Truncate(text, columns/3, "")
		text = ansi.Truncate(head+"…"+ansi.TruncateLeft(text, width-(columns-1-ansi.StringWidth(head)), ""), columns,
			"")
	}
	return text
}
