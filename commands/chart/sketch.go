package chart

import (
	"image/color"
	"math"
	"strings"

	"github.com/rivo/uniseg"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"egsh/commands/result"
)

// The size that a character is taken to have. Braille divides it into two by four square dots.
const (
	cellWidth  vg.Length = 6
	cellHeight vg.Length = 12
	dotSize              = cellWidth / 2
)

// Sketch implements result.Sketcher: lines are Braille dots, fills are backgrounds, and text stays text.
func (f *Figure) Sketch(columns int) [][]result.Cell {
	s := &sketch{Canvas: new(recorder.Canvas)}
	pen := pen{handler: sketchText{text.Plain{Fonts: font.DefaultCache}, s}, line: cellHeight, sketch: true}
	width := vg.Length(columns) * cellWidth
	s.height = f.height(pen, width)
	for range int(s.height / cellHeight) {
		s.cells = append(s.cells, make([]sketchCell, columns))
	}
	f.draw(pen, draw.NewCanvas(s, width, s.height))
	rows := make([][]result.Cell, len(s.cells))
	for i, row := range s.cells {
		for _, cell := range row {
			switch {
			case cell.written:
			case cell.dots != 0:
				cell.Text = string(0x2800 + cell.dots)
			default:
				cell.Text = " "
			}
			rows[i] = append(rows[i], cell.Cell)
		}
	}
	return rows
}

// A sketch is a vg.Canvas of characters. What characters cannot do, such as turn,
// goes to the embedded canvas and is dropped.
type sketch struct {
	vg.Canvas
	cells  [][]sketchCell
	height vg.Length
	ink    color.Color
	width  vg.Length
	dashed bool
}

type sketchCell struct {
	result.Cell
	dots    rune
	written bool
}

// ownInk lets black be the terminal's own ink, whatever its background.
func ownInk(c color.Color) color.Color {
	if c == black {
		return nil
	}
	return c
}

func (s *sketch) SetColor(c color.Color)                      { s.ink = ownInk(c) }
func (s *sketch) SetLineWidth(width vg.Length)                { s.width = width }
func (s *sketch) SetLineDash(dashes []vg.Length, _ vg.Length) { s.dashed = len(dashes) > 0 }

// dotAt returns the dot that holds a point, counted from the top left, or the nearest one.
func (s *sketch) dotAt(p vg.Point) (x, y int) {
	return max(0, min(int(p.X/dotSize), 2*len(s.cells[0])-1)),
		max(0, min(int((s.height-p.Y)/dotSize), 4*len(s.cells)-1))
}

func (s *sketch) Stroke(path vg.Path) {
	var travelled float64
	for i := 1; i < len(path) && s.width > 0; i++ {
		from, step := path[i-1].Pos, path[i].Pos.Sub(path[i-1].Pos)
		length := math.Hypot(float64(step.X), float64(step.Y))
		for along := 0.0; along <= length; along++ {
			x, y := s.dotAt(from.Add(step.Scale(vg.Length(along / max(length, 1)))))
			if cell := &s.cells[y/4][x/2]; !cell.written && (!s.dashed || math.Mod(travelled+along, 12) < 4) {
				cell.dots |= [2][4]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}[x%2][y%4]
				cell.Ink = s.ink
			}
		}
		travelled += length
	}
}

// Fill colours the cells whose centres are in a rectangle, which is all that a sketch is asked to fill.
func (s *sketch) Fill(path vg.Path) {
	low, high := path[0].Pos, path[2].Pos
	for i, row := range s.cells {
		for j := range row {
			x, y := (vg.Length(j)+0.5)*cellWidth, s.height-(vg.Length(i)+0.5)*cellHeight
			if x >= low.X && x <= high.X && y >= low.Y && y <= high.Y {
				row[j].Paper, row[j].dots = s.ink, 0
			}
		}
	}
}

// sketchText is the text handler of a sketch.
type sketchText struct {
	text.Plain
	*sketch
}

func (sketchText) Extents(font.Font) font.Extents {
	return font.Extents{Ascent: cellHeight, Height: cellHeight}
}

func (sketchText) Box(s string, _ font.Font) (width, height, depth vg.Length) {
	return vg.Length(uniseg.StringWidth(s)) * cellWidth, cellHeight, 0
}

func (t sketchText) Draw(_ vg.Canvas, s string, style text.Style, at vg.Point) {
	s = strings.Join(strings.Fields(s), " ")
	width := uniseg.StringWidth(s)
	x, y := t.dotAt(at.Add(vg.Point{
		X: vg.Length(style.XAlign)*vg.Length(width)*cellWidth + cellWidth/2,
		Y: vg.Length(style.YAlign+0.5) * cellHeight,
	}))
	row := t.cells[y/4]
	column := max(0, min(x/2, len(row)-width))
	for letters := uniseg.NewGraphemes(s); letters.Next() && column+letters.Width() <= len(row); {
		for part := range letters.Width() {
			row[column].Text, row[column].Ink, row[column].written = "", ownInk(style.Color), true
			if part == 0 {
				row[column].Text = letters.Str()
			}
			column++
		}
	}
}
