package chart

import (
	"fmt"
	"image/color"
	"math"

	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Heat map has a value for each of the names on a panel's axes.
type Heat struct {
	Label  string      // of the values
	Values [][]float64 // by y, then x; NaN leaves a cell empty
}

// viridis runs evenly from dark to light, so it can be read without its hues. These are five of its stops.
func viridis(share float64) color.Color {
	stops := []color.NRGBA{
		{0x44, 0x01, 0x54, 0xff}, {0x3b, 0x52, 0x8b, 0xff}, {0x21, 0x91, 0x8c, 0xff}, {0x5e, 0xc9, 0x62, 0xff},
		{0xfd, 0xe7, 0x25, 0xff},
	}
	at := min(3, int(4*share))
	from, _ := colorful.MakeColor(stops[at])
	to, _ := colorful.MakeColor(stops[at+1])
	return color.NRGBAModel.Convert(from.BlendLab(to, 4*share-float64(at)).Clamped())
}

type drawnHeat struct {
	*Heat
	pen       pen
	low, high float64
}

// addTo adds the cells to a plot, draws their scale at the right of c, and returns the room that is left.
func (h *Heat) addTo(pen pen, p *plot.Plot, c draw.Canvas) draw.Canvas {
	d := drawnHeat{h, pen, math.Inf(1), math.Inf(-1)}
	for _, row := range h.Values {
		for _, value := range row {
			if !math.IsNaN(value) {
				d.low, d.high = min(d.low, value), max(d.high, value)
			}
		}
	}
	if d.high-d.low < 1e-9 {
		d.low, d.high = d.low-1, d.high+1
	}
	p.Add(d)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.5, float64(len(h.Values[0]))-0.5, -0.5, float64(len(h.Values))-0.5
	c.Max.X -= 10 * cellWidth
	data := p.DataCanvas(c)
	d.drawScale(c, vg.Rectangle{
		Min: vg.Point{X: c.Max.X + cellWidth, Y: data.Min.Y},
		Max: vg.Point{X: c.Max.X + 3*cellWidth, Y: data.Max.Y - pen.line},
	})
	return c
}

func fill(c draw.Canvas, ink color.Color, r vg.Rectangle) {
	c.SetColor(ink)
	c.Fill(r.Path())
}

func (d drawnHeat) drawScale(c draw.Canvas, bar vg.Rectangle) {
	const shades = 64
	for i := range shades { // Each reaches the top, since viewers show seams between strips that only touch.
		strip := bar
		strip.Min.Y += bar.Size().Y * vg.Length(i) / shades
		fill(c, viridis(float64(i)/(shades-1)), strip)
	}
	style := d.pen.text(8, nil)
	style.XAlign = draw.XLeft
	c.FillText(style, vg.Point{X: bar.Min.X, Y: bar.Max.Y + 0.6*d.pen.line}, d.Label)
	for _, tick := range (Axis{}).ticks(d.low, d.high) {
		y := bar.Min.Y + bar.Size().Y*vg.Length((tick.Value-d.low)/(d.high-d.low))
		c.FillText(style, vg.Point{X: bar.Max.X + cellWidth/2, Y: y}, tick.Label)
	}
}

// Plot writes each value in its cell if there is room, and boxes the largest.
func (d drawnHeat) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var best []vg.Rectangle
	for row, values := range d.Values {
		for column, value := range values {
			if math.IsNaN(value) {
				continue
			}
			i, j, share := float64(column), float64(row), (value-d.low)/(d.high-d.low)
			cell := vg.Rectangle{
				Min: vg.Point{X: x(i - 0.5), Y: y(j - 0.5)}, Max: vg.Point{X: x(i + 0.5), Y: y(j + 0.5)},
			}
			fill(c, viridis(share), cell)
			style := d.pen.text(7, white)
			if share > 0.55 {
				style.Color = color.Gray{Y: 1}
			}
			if style.Width(fmt.Sprintf("%.1f", d.high))+2 < cell.Size().X && style.Height("0") <= cell.Size().Y {
				c.FillText(style, vg.Point{X: x(i), Y: y(j)}, fmt.Sprintf("%.1f", value))
			}
			if value == d.high && !d.pen.sketch {
				best = append(best, cell)
			}
		}
	}
	for _, cell := range best {
		c.SetLineStyle(draw.LineStyle{Color: black, Width: 1})
		c.Stroke(cell.Path())
	}
}
