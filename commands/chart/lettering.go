package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"egsh/commands/result"
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

// drawable leaves out Hebrew, which the font has but which would run backwards.
func drawable(r rune) bool {
	glyph, err := font.DefaultCache.Lookup(sans, 10).Face.GlyphIndex(nil, r)
	return err == nil && glyph != 0 && !unicode.In(r, unicode.Hebrew, unicode.Cc)
}

// spell writes each character that the font lacks as its code point, which unlike a box tells words apart.
func spell(s string) string {
	var out strings.Builder
	for _, r := range norm.NFC.String(s) {
		if drawable(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "[%04X]", r)
		}
	}
	return out.String()
}

// MissingGlyphs lists the figure's texts that PNG and PDF show as code points, for want of letters in the font.
func (f *Figure) MissingGlyphs() []string {
	texts := strings.Fields(f.Heading + " " + f.Remark)
	for _, panel := range f.Panels {
		texts = slices.Concat(texts, strings.Fields(panel.Title+" "+panel.X.Label+" "+panel.Y.Label),
			panel.X.Names, panel.Y.Names)
		for _, series := range panel.Series {
			texts = append(texts, series.Name)
		}
		if panel.Network != nil {
			for _, node := range panel.Network.Nodes {
				texts = append(texts, node.Label)
			}
		}
	}
	return undrawable(texts)
}

func undrawable(texts []string) []string {
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(s string) bool { return spell(s) == norm.NFC.String(s) })
}

// lettering is the text handler for paper.
type lettering struct {
	text.Plain
	viewerHasFonts bool
}

func (l lettering) Box(s string, f font.Font) (width, height, depth vg.Length) {
	if !l.viewerHasFonts {
		return l.Plain.Box(spell(s), f)
	}
	// The viewer's letters are taken to be as wide as any.
	return l.Plain.Box(strings.Map(func(r rune) rune {
		if drawable(r) {
			return r
		}
		return '—'
	}, s), f)
}

func (l lettering) Draw(c vg.Canvas, s string, style text.Style, at vg.Point) {
	if !l.viewerHasFonts {
		s = spell(s)
	}
	// XML has no way to write most control characters.
	l.Plain.Draw(c, strings.Map(func(r rune) rune {
		if result.IsControl(r) || r == 0xfffe || r == 0xffff {
			return unicode.ReplacementChar
		}
		return r
	}, s), style, at)
}

// svgText names the fonts that share Liberation's widths, for viewers that lack it.
type svgText struct{ vg.CanvasWriterTo }

func (c svgText) WriteTo(w io.Writer) (int64, error) {
	var svg bytes.Buffer
	if _, err := c.CanvasWriterTo.WriteTo(&svg); err != nil {
		return 0, err
	}
	n, err := strings.NewReplacer(
		`style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
		`href="data:image/jpg;`, `href="data:image/png;`, // gonum mislabels its pictures.
	).WriteString(w, svg.String())
	return int64(n), err
}

// pdfText draws text beyond ASCII as outlines, since gonum embeds a font for one code page only.
type pdfText struct{ vg.CanvasWriterTo }

// SetColor undoes the multiplication by alpha, which gonum would leave in, darkening what is translucent.
func (c pdfText) SetColor(ink color.Color) {
	if straight, ok := ink.(color.NRGBA); ok {
		ink = color.RGBA(straight)
	}
	c.CanvasWriterTo.SetColor(ink)
}

// DrawImage turns the picture over, since gonum would draw it upside down.
func (c pdfText) DrawImage(at vg.Rectangle, picture image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: at.Min.Y + at.Max.Y})
	c.Scale(1, -1)
	c.CanvasWriterTo.DrawImage(at, picture)
}

func (c pdfText) FillString(face font.Face, at vg.Point, s string) {
	if !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.CanvasWriterTo.FillString(face, at, s)
		return
	}
	const em = 2048
	point := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / em))
	}
	var path vg.Path
	for _, r := range s {
		glyph, _ := face.Face.GlyphIndex(nil, r)
		segments, _ := face.Face.LoadGlyph(nil, glyph, em, nil) // spell has left only what the font has.
		for _, segment := range segments {
			switch to := point(segment.Args[0]); segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpLineTo:
				path.Line(to)
			default: // TrueType's curves are quadratic, and PDF's are cubic.
				from, end := path[len(path)-1].Pos, point(segment.Args[1])
				path.CubeTo(from.Add(to.Sub(from).Scale(2.0/3)), end.Add(to.Sub(end).Scale(2.0/3)), end)
			}
		}
		at.X += face.Width(string(r))
	}
	c.Fill(path)
}
