package render

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/iterm2"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/charmbracelet/x/ansi/sixel"
	"golang.org/x/image/draw"

	"egsh/commands/result"
)

// scaled returns a picture as large as fits in so many columns and rows.
func (s Screen) scaled(img image.Image, columns, rows int) *image.RGBA {
	if s.Rows > 0 {
		rows = max(1, min(rows, s.Rows-2)) // The cursor cannot go back up past the top.
	}
	cell, from := s.cell(), img.Bounds().Size()
	columns = max(1, min(columns, rows*cell.Y*from.X/(from.Y*cell.X)))
	height := min(rows*cell.Y, max(1, (columns*cell.X*from.Y+from.X/2)/from.X))
	out := image.NewRGBA(image.Rect(0, 0, columns*cell.X, height))
	draw.CatmullRom.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
	return out
}

// band draws scaled pictures side by side, one every pitch columns, and ends below them. A nil one leaves a space.
func (s Screen) band(pictures []*image.RGBA, pitch int) (string, error) {
	rows := 0
	for _, picture := range pictures {
		if picture != nil {
			rows = max(rows, (picture.Rect.Dy()+s.cell().Y-1)/s.cell().Y)
		}
	}
	if s.Protocol == Blocks || rows == 0 {
		return s.paint(halfBlocks(pictures, pitch, rows)), nil
	}
	// Terminals differ on where a picture leaves the cursor, so the room is made first and the cursor is put back.
	var out strings.Builder
	out.WriteString(strings.Repeat("\n", rows) + ansi.CursorUp(rows))
	for i, picture := range pictures {
		if picture == nil {
			continue
		}
		out.WriteString(ansi.SaveCursor + ansi.CursorHorizontalAbsolute(1+i*pitch))
		if err := s.encode(&out, picture, rows); err != nil {
			return "", err
		}
		out.WriteString(ansi.RestoreCursor)
	}
	return out.String() + strings.Repeat("\n", rows), nil
}

func (s Screen) encode(out *strings.Builder, picture *image.RGBA, rows int) error {
	var data bytes.Buffer
	columns := picture.Rect.Dx() / s.cell().X
	switch s.Protocol {
	case Kitty:
		return kitty.EncodeGraphics(out, picture, &kitty.Options{
			Action: kitty.TransmitAndPut, Transmission: kitty.Direct, Format: kitty.PNG,
			Columns: columns, Chunk: true, Quiet: 2, DoNotMoveCursor: true,
		})
	case ITerm2:
		err := png.Encode(&data, picture)
		out.WriteString(ansi.ITerm2(iterm2.File{
			Inline: true, Size: int64(data.Len()), Width: iterm2.Cells(columns), Height: iterm2.Cells(rows),
			Content: base64.StdEncoding.AppendEncode(nil, data.Bytes()),
		}))
		return err
	}
	err := new(sixel.Encoder).Encode(&data, picture)
	// A last line feed could scroll the screen under the saved cursor.
	out.WriteString(ansi.SixelGraphics(0, 1, 0, bytes.TrimSuffix(data.Bytes(), []byte{sixel.LineBreak})))
	return err
}

// halfBlocks gives each character two pixels, one above the other.
func halfBlocks(pictures []*image.RGBA, pitch, rows int) [][]result.Cell {
	cells := make([][]result.Cell, rows)
	for row := range cells {
		for i, picture := range pictures {
			if picture == nil || 2*row >= picture.Rect.Dy() {
				continue
			}
			for len(cells[row]) < i*pitch {
				cells[row] = append(cells[row], result.Cell{Text: " "})
			}
			for x := range picture.Rect.Dx() {
				cell := result.Cell{Text: "▀", Ink: picture.At(x, 2*row)}
				if 2*row+1 < picture.Rect.Dy() {
					cell.Paper = picture.At(x, 2*row+1)
				}
				cells[row] = append(cells[row], cell)
			}
		}
	}
	return cells
}

// paint writes coloured characters.
func (s Screen) paint(cells [][]result.Cell) string {
	var out strings.Builder
	for _, row := range cells {
		var line strings.Builder
		var last result.Cell
		for _, cell := range row {
			if cell.Ink != last.Ink || cell.Paper != last.Paper {
				style := ansi.Style{}.ForegroundColor(s.colour(cell.Ink)).BackgroundColor(s.colour(cell.Paper))
				line.WriteString(style.String())
			}
			line.WriteString(Printable(cell.Text))
			last = cell
		}
		out.WriteString(line.String() + ansi.ResetStyle + "\n")
	}
	return out.String()
}

func (s Screen) colour(c color.Color) ansi.Color {
	if c == nil || s.TrueColour {
		return c
	}
	return ansi.Convert256(c)
}
