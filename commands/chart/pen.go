package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	black color.Color = color.Black
	white color.Color = color.White
	grey  color.Color = color.Gray{Y: 0x70}
	pale  color.Color = color.Gray{Y: 0xe6}
)

// A pen is how one format draws text, and how much room that takes.
type pen struct {
	handler      text.Handler
	line, margin vg.Length
	sketch       bool
}

func paperPen(viewerHasFonts bool) pen {
	return pen{handler: lettering{text.Plain{Fonts: font.DefaultCache}, viewerHasFonts}, line: 13, margin: 5}
}

// text returns a centred style. A nil ink is black.
func (p pen) text(size vg.Length, ink color.Color) draw.TextStyle {
	return draw.TextStyle{
		Color: cmp.Or(ink, black), Font: font.From(sans, size), XAlign: draw.XCenter, YAlign: draw.YCenter,
		Handler: p.handler,
	}
}

func (p pen) plot(title string, x, y Axis) *plot.Plot {
	made := plot.New()
	made.BackgroundColor = nil
	restyle := func(style *draw.TextStyle, size vg.Length) {
		style.Font, style.Handler = font.From(sans, size), p.handler
	}
	if p.sketch { // Characters cannot be turned on their side.
		title, y.Label = strings.Trim(title+" · ↑ "+y.Label, " ·"), ""
	}
	made.Title.Text, made.Title.Padding = title, p.margin
	restyle(&made.Title.TextStyle, 9)
	for axis, from := range map[*plot.Axis]Axis{&made.X: x, &made.Y: y} {
		restyle(&axis.Label.TextStyle, 9)
		restyle(&axis.Tick.Label, 8)
		axis.Label.Text, axis.Label.Padding, axis.Padding = from.Label, p.margin/2, 0
		if axis.Tick.Length, axis.Tick.Marker = 3, plot.TickerFunc(from.ticks); from.Log {
			axis.Scale = plot.LogScale{}
		}
	}
	if made.Y.Label.Padding = p.margin; p.sketch {
		made.X.Tick.Length, made.Y.Tick.Length = cellHeight/2, cellWidth
		made.X.Tick.Width, made.Y.Tick.Width = 0, 0
	}
	return made
}

// ticks falls on round numbers: 1, 2 or 5 times a power of ten, or multiples of one.
func (a Axis) ticks(low, high float64) (ticks []plot.Tick) {
	add := func(value float64) {
		if value >= low && value <= high {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 6, 64)})
		}
	}
	switch {
	case a.Names != nil:
		every := (len(a.Names) + mostNames - 1) / mostNames
		for i := 0; i < len(a.Names); i += every {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: a.Names[i]})
		}
	case a.Ticks != nil:
		for _, value := range a.Ticks {
			add(value)
		}
	case a.Log:
		decades := math.Log10(high / low)
		for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += math.Ceil(decades / 7) {
			if add(math.Pow(10, power)); decades < 3 {
				add(2 * math.Pow(10, power))
				add(5 * math.Pow(10, power))
			}
		}
	default:
		rough := (high - low) / 7
		if a.Whole {
			rough = max(rough, 1)
		}
		steps, power := []float64{1, 2, 5, 10}, math.Pow(10, math.Floor(math.Log10(rough)))
		step := power * steps[slices.IndexFunc(steps, func(s float64) bool { return s*power >= rough })]
		for i := range 9 {
			add((math.Ceil(low/step) + float64(i)) * step)
		}
		for i := 0; i < len(ticks) && step < 1 && step > 1e-5; i++ {
			ticks[i].Label = strconv.FormatFloat(ticks[i].Value, 'f', int(math.Ceil(-math.Log10(step)-1e-9)), 64)
		}
	}
	return ticks
}

// mostNames is how many places of an axis are labelled.
const mostNames = 14

// slantCrowded turns the names under an axis if they would touch.
func slantCrowded(pen pen, p *plot.Plot, names []string, c draw.Canvas) {
	label := &p.X.Tick.Label
	room := 0.75 * c.Size().X / vg.Length(max(1, min(len(names), mostNames)))
	if !pen.sketch && slices.ContainsFunc(names, func(name string) bool { return label.Width(name) > room }) {
		label.Rotation, label.XAlign, label.YAlign = math.Pi/5, draw.XRight, draw.YTop
	}
}

// gridLines rules a panel faintly at its ticks.
type gridLines struct{}

func (gridLines) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	style := draw.LineStyle{Color: pale, Width: 0.4}
	for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		if tick.Value > p.X.Min {
			c.StrokeLine2(style, x(tick.Value), c.Min.Y+1, x(tick.Value), c.Max.Y)
		}
	}
	for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		if tick.Value > p.Y.Min {
			c.StrokeLine2(style, c.Min.X+1, y(tick.Value), c.Max.X, y(tick.Value))
		}
	}
}

func wrap(text string, style draw.TextStyle, width vg.Length) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// clip shortens text to a width.
func clip(text string, style draw.TextStyle, width vg.Length) string {
	for runes := []rune(text); len(runes) > 1 && style.Width(text) > width; {
		runes = runes[:min(len(runes)-1, 200)]
		text = string(runes) + "…"
	}
	return text
}
