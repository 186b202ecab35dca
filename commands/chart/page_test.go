package chart

import (
	"bytes"
	"image"
	"image/png"
	"os/exec"
	"testing"

	"gonum.org/v1/plot/vg/draw"
)

func TestPicturesAreUprightInPDF(t *testing.T) {
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		t.Skip("needs Poppler's pdftoppm")
	}
	darkAbove := image.NewGray(image.Rect(0, 0, 1, 2))
	darkAbove.Pix[1] = 0xff
	var pdf bytes.Buffer
	if err := writePage(&pdf, "pdf", 20, 40,
		func(page draw.Canvas) { page.DrawImage(page.Rectangle, darkAbove) }); err != nil {
		t.Fatal(err)
	}
	render := exec.Command("pdftoppm", "-png", "-r", "72", "-")
	render.Stdin = &pdf
	out, err := render.Output()
	if err != nil {
		t.Fatal(err)
	}
	page, err := png.Decode(bytes.NewReader(out))
	if err != nil {
		t.Fatal(err)
	}
	above, _, _, _ := page.At(10, 5).RGBA()
	if below, _, _, _ := page.At(10, 35).RGBA(); above >= below {
		t.Errorf("the top has %d, and the bottom %d", above, below)
	}
}
