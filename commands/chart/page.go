package chart

import (
	"fmt"
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Formats lists those that a figure or a gallery can be written in.
var Formats = []string{"png", "svg", "pdf"}

const dotsPerInch = 300

// writePage has paint draw on a white page, and writes that.
func writePage(w io.Writer, format string, width, height vg.Length, paint func(draw.Canvas)) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // gonum/plot panics on what it cannot draw.
			err = fmt.Errorf("cannot draw the figure: %v", cause)
		}
	}()
	var canvas vg.CanvasWriterTo
	switch format {
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
	case "svg":
		canvas = svgText{vgsvg.New(width, height)}
	case "pdf":
		canvas = pdfText{vgpdf.New(width, height)}
	default:
		return fmt.Errorf("a plot is png, svg or pdf, not %q", format)
	}
	page := draw.NewCanvas(canvas, width, height)
	page.SetColor(white)
	page.Fill(page.Path())
	paint(page)
	_, err = canvas.WriteTo(w)
	return err
}
