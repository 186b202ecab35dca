// Package chart draws figures for papers and for terminals, on gonum/plot.
//
// A Figure is plain data. It is laid out afresh for each format: PNG, SVG, PDF, or characters.
package chart

import (
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Figure is panels under one heading and one legend.
type Figure struct {
	Heading string
	// Remark says what the numbers rest on, such as the data and the split.
	Remark string
	Panels []Panel
}

// A Panel holds series, a heat map or a network.
type Panel struct {
	Title   string
	X, Y    Axis
	Series  []Series
	Heat    *Heat
	Network *Network
}

// An Axis fits the data, unless Max is above Min.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64
	// Names, unless nil, label the places 0, 1, 2….
	Names []string
	// Whole keeps ticks to whole numbers.
	Whole bool
	// Ticks, unless nil, replace the round numbers.
	Ticks []float64
}

// Title implements result.Figure.
func (f *Figure) Title() string { return f.Heading }

// Write implements result.Figure.
func (f *Figure) Write(w io.Writer, format string) error {
	pen := paperPen(format == "svg")
	width := 4.6 * vg.Inch
	if f.across() > 1 {
		width = 7 * vg.Inch
	} else if f.network() != nil {
		width = 5.6 * vg.Inch
	}
	return writePage(w, format, width, f.height(pen, width), func(page draw.Canvas) { f.draw(pen, page) })
}

// across counts the panels in a row.
func (f *Figure) across() int {
	if len(f.Panels) == 4 {
		return 2
	}
	return max(1, min(3, len(f.Panels)))
}

func (f *Figure) down() int { return (len(f.Panels) + f.across() - 1) / f.across() }

// network returns the figure's network, which takes the whole page, or nil.
func (f *Figure) network() *Network {
	if len(f.Panels) != 1 {
		return nil
	}
	return f.Panels[0].Network
}

func (f *Figure) height(pen pen, width vg.Length) vg.Length {
	panel := 16 * pen.line
	if f.down() > 1 {
		panel = 12 * pen.line
	}
	if f.network() != nil {
		panel = f.network().height(pen)
	}
	lines := len(f.heading(pen, width)) + len(f.legendRows(pen, width))
	return vg.Length(f.down())*panel + vg.Length(lines)*pen.line + 3*pen.margin
}

// A caption is one line above the panels.
type caption struct {
	text  string
	style draw.TextStyle
}

func (f *Figure) heading(pen pen, width vg.Length) (lines []caption) {
	for _, part := range []caption{{f.Heading, pen.text(10, nil)}, {f.Remark, pen.text(8, grey)}} {
		for _, line := range wrap(part.text, part.style, width-2*pen.margin) {
			lines = append(lines, caption{line, part.style})
		}
	}
	return lines
}

// draw gives the heading and the legend bands of their own, so that neither can cover data.
func (f *Figure) draw(pen pen, page draw.Canvas) {
	width := page.Size().X
	page = draw.Crop(page, pen.margin, -pen.margin, pen.margin, -pen.margin)
	for _, line := range f.heading(pen, width) {
		page.FillText(line.style, vg.Point{X: page.Center().X, Y: page.Max.Y - pen.line/2}, line.text)
		page.Max.Y -= pen.line
	}
	page.Max.Y -= pen.margin
	rows := f.legendRows(pen, width)
	page.Min.Y += vg.Length(len(rows)) * pen.line
	for i, row := range rows {
		drawLegendRow(pen, page, row, page.Min.Y-(vg.Length(i)+0.5)*pen.line-pen.margin/2)
	}
	tiles := draw.Tiles{Cols: f.across(), Rows: f.down(), PadX: pen.line, PadY: pen.line}
	for i, panel := range f.Panels {
		panel.draw(pen, tiles.At(page, i%tiles.Cols, i/tiles.Cols))
	}
}

func (panel Panel) draw(pen pen, c draw.Canvas) {
	if panel.Network != nil {
		panel.Network.draw(pen, c)
		return
	}
	p := pen.plot(panel.Title, panel.X, panel.Y)
	if panel.Heat != nil {
		c = panel.Heat.addTo(pen, p, c)
	} else {
		if !pen.sketch {
			p.Add(gridLines{})
		}
		for _, series := range panel.Series {
			p.Add(drawnSeries{series, pen})
		}
		panel.X.fit(&p.X)
		panel.Y.fit(&p.Y)
	}
	slantCrowded(pen, p, panel.X.Names, c)
	p.Draw(c)
}

// padding is the share of the data's range that is left clear at each end.
const padding = 0.04

func (a Axis) fit(axis *plot.Axis) {
	switch span := axis.Max - axis.Min; {
	case a.Max > a.Min:
		axis.Min, axis.Max = a.Min, a.Max
	case a.Names != nil:
		axis.Min, axis.Max = -0.5, float64(len(a.Names))-0.5
	case a.Log:
		room := math.Pow(max(axis.Max/axis.Min, 2), padding)
		axis.Min, axis.Max = axis.Min/room, axis.Max*room
	case span > 0:
		axis.Min, axis.Max = axis.Min-padding*span, axis.Max+padding*span
	}
}
