package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Series is points, with lines between them, markers on them, or both.
type Series struct {
	Name string // in the legend, unless it is empty
	X, Y []float64
	// Spread, unless nil, gives each point a bar of that length above and below.
	Spread []float64
	// Hue picks a colour and a marker together, so that colour is never the only difference.
	Hue int
	// Dash picks a pattern of line. All but 0, which is solid, have hollow markers.
	Dash          int
	Line, Markers bool
	Faint         bool // a background to other series
}

// How many series can be told apart by each means.
const (
	Hues   = len(looks)
	Dashes = len(dashes)
)

// looks has Okabe and Ito's colours for colour-blind readers, with grey for their black and yellow.
var looks = [...]struct {
	ink           color.NRGBA
	corners       int
	turn, waist   float64 // waist is the radius between corners, for a star
	solid, hollow string
}{
	{color.NRGBA{0x00, 0x72, 0xb2, 0xff}, 20, 0, 0, "●", "○"},
	{color.NRGBA{0xd5, 0x5e, 0x00, 0xff}, 4, 0.125, 0, "■", "□"},
	{color.NRGBA{0x00, 0x9e, 0x73, 0xff}, 3, 0.25, 0, "▲", "△"},
	{color.NRGBA{0xcc, 0x79, 0xa7, 0xff}, 4, 0, 0, "◆", "◇"},
	{color.NRGBA{0xe6, 0x9f, 0x00, 0xff}, 3, 0.75, 0, "▼", "▽"},
	{color.NRGBA{0x56, 0xb4, 0xe9, 0xff}, 5, 0.25, 0.5, "★", "☆"},
	{color.NRGBA{0x66, 0x66, 0x66, 0xff}, 3, 0, 0, "►", "▻"},
}

var dashes = [...][]vg.Length{nil, {4, 2.5}, {1.2, 2}}

func (s Series) lineStyle() draw.LineStyle {
	return draw.LineStyle{Color: looks[s.Hue%Hues].ink, Width: 1.2, Dashes: dashes[s.Dash%Dashes]}
}

func (s Series) mark(pen pen, c draw.Canvas, at vg.Point) {
	look, radius := looks[s.Hue%Hues], vg.Length(2)
	switch {
	case pen.sketch && s.Faint:
		c.StrokeLine2(s.lineStyle(), at.X, at.Y, at.X, at.Y)
		return
	case pen.sketch && s.Dash == 0:
		c.FillText(pen.text(8, look.ink), at, look.solid)
		return
	case pen.sketch:
		c.FillText(pen.text(8, look.ink), at, look.hollow)
		return
	case s.Faint:
		look.ink.A, radius = 0x50, 1.4
	case !s.Line && len(s.X) > 50:
		look.ink.A, radius = 0xc0, 1.6
	}
	radius *= 1 + 4/vg.Length(look.corners*look.corners) + vg.Length(look.waist) // about equal areas
	var outline []vg.Point
	corner := func(i float64, radius vg.Length) {
		sin, cos := math.Sincos(2 * math.Pi * (look.turn + i/float64(look.corners)))
		outline = append(outline, at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(radius)))
	}
	for i := range look.corners {
		if corner(float64(i), radius); look.waist > 0 {
			corner(float64(i)+0.5, radius*vg.Length(look.waist))
		}
	}
	if s.Dash == 0 {
		c.FillPolygon(look.ink, outline)
		return
	}
	c.FillPolygon(white, outline)
	c.StrokeLines(draw.LineStyle{Color: look.ink, Width: 0.7}, append(outline, outline[:2]...))
}

type drawnSeries struct {
	Series
	pen pen
}

func (s drawnSeries) spread(i int) float64 {
	if s.Spread == nil {
		return 0
	}
	return s.Spread[i]
}

func (s drawnSeries) DataRange() (left, right, low, high float64) {
	left, right, low, high = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for i, x := range s.X {
		left, right = min(left, x), max(right, x)
		low, high = min(low, s.Y[i]-s.spread(i)), max(high, s.Y[i]+s.spread(i))
	}
	return left, right, low, high
}

func (s drawnSeries) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	points := make([]vg.Point, len(s.X))
	for i := range points {
		points[i] = vg.Point{X: x(s.X[i]), Y: y(s.Y[i])}
		if d := s.spread(i); d > 0 {
			c.StrokeLine2(draw.LineStyle{Color: s.lineStyle().Color, Width: 0.6}, points[i].X, y(s.Y[i]-d),
				points[i].X, y(s.Y[i]+d))
		}
	}
	if s.Line {
		c.StrokeLines(s.lineStyle(), points)
	}
	if s.Markers || len(points) == 1 {
		for _, point := range points {
			s.mark(s.pen, c, point)
		}
	}
}
