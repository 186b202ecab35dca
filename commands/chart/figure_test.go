package chart

import (
	"bytes"
	"encoding/xml"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"testing"
)

func rising(names ...string) *Figure {
	panel := Panel{X: Axis{Label: "across"}, Y: Axis{Label: "up"}}
	for hue, name := range names {
		panel.Series = append(panel.Series, Series{
			Name: name, Hue: hue, X: []float64{0, 10}, Y: []float64{0, 100}, Line: true, Markers: true,
		})
	}
	return &Figure{Heading: "Rising", Panels: []Panel{panel}}
}

func written(t *testing.T, f *Figure, format string) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := f.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestPNGHasTheLine(t *testing.T) {
	img, err := png.Decode(bytes.NewReader(written(t, rising(""), "png")))
	if err != nil {
		t.Fatal(err)
	}
	heightAt := func(x int) int {
		for y := range img.Bounds().Dy() {
			if color.NRGBAModel.Convert(img.At(x, y)) == looks[0].ink {
				return img.Bounds().Dy() - y
			}
		}
		return 0
	}
	if left, right := heightAt(img.Bounds().Dx()/3), heightAt(2*img.Bounds().Dx()/3); left == 0 || right <= left {
		t.Errorf("the line goes from %d to %d", left, right)
	}
}

func TestSVGKeepsWordsAsText(t *testing.T) {
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	words := []string{"猫", "<script>&", "bell\a"}
	data := written(t, rising(words...), "svg")
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"猫", "<script>&", "bell\ufffd", "across"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("%q is not among %q", want, svg.Texts)
		}
	}
	if !bytes.Contains(data, []byte("sans-serif")) {
		t.Error("there is no font to fall back on")
	}
}

func TestMissingLettersAreSpelledAndReported(t *testing.T) {
	if got := rising("猫", "кот", "cafe\u0301", "ים").MissingGlyphs(); !slices.Equal(got, []string{"ים", "猫"}) {
		t.Errorf("got %q", got)
	}
	if !bytes.Equal(written(t, rising("猫"), "png"), written(t, rising("[732B]"), "png")) {
		t.Error("the character is not drawn as its code point")
	}
	if pdf := written(t, rising("猫", "кот"), "pdf"); !bytes.HasPrefix(pdf, []byte("%PDF")) {
		t.Errorf("the PDF starts %.10q", pdf)
	}
}

func TestSketchPutsPointsByTheirTicks(t *testing.T) {
	var lines []string
	for _, row := range rising("猫").Sketch(60) {
		var line string
		for _, cell := range row {
			line += cell.Text
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	for _, want := range [][2]string{{"100", "●"}, {"0 ", "●"}, {"", "猫"}, {"across", ""}} {
		if !slices.ContainsFunc(lines, func(line string) bool {
			return strings.HasPrefix(line, want[0]) &&
				strings.Contains(line, want[1])
		}) {
			t.Errorf("no line has %q:\n%s", want, strings.Join(lines, "\n"))
		}
	}
}
