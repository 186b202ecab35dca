package page

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"egsh/commands/result"
	"egsh/engine/dataset"
)

type blankFigure struct {
	title string
	err   error
}

func (f blankFigure) Title() string { return f.title }

func (f blankFigure) Write(w io.Writer, _ string) error {
	return errors.Join(f.err, png.Encode(w, image.NewGray(image.Rect(0, 0, 8, 6))))
}

// everywhere puts a text in each place of a report that a user's text can reach.
func everywhere(text string, photo dataset.Image) Report {
	table := &result.Table{Title: text, Caption: text, Columns: []result.Column{{Name: text}}}
	tiles := []result.Tile{
		{Image: photo, Caption: text, Tags: []result.Tag{{Word: text, Mark: result.Hit}}},
		{Image: dataset.Image{Path: text, Hash: "lost"}},
	}
	return Report{Title: text, Failure: text, Cells: []Cell{{
		Prose: "# " + text + "\nSee `" + text + "`\n  " + text, Source: text, Notes: []string{text},
		Result: &result.Output{
			Text: text, Tables: []*result.Table{table.Add(text)}, Figures: []result.Figure{blankFigure{title: text}},
			Galleries: []result.Gallery{{Title: text, Strips: []result.Strip{{Label: text, Tiles: tiles}}}},
		},
	}}}
}

func written(t *testing.T, r Report) string {
	var out bytes.Buffer
	if err := r.Write(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextAddsNoMarkup(t *testing.T) {
	plain := written(t, everywhere("word", dataset.Image{}))
	rapid.Check(t, func(rt *rapid.T) {
		text := "a" + rapid.StringOf(rapid.RuneFrom([]rune(`<>"'&/ =é{}`))).Draw(rt, "text")
		got := written(t, everywhere(text, dataset.Image{}))
		for _, sign := range []string{"<", ">", `"`} {
			if strings.Count(got, sign) != strings.Count(plain, sign) {
				rt.Fatalf("the text changed how many %s the page has", sign)
			}
		}
	})
}

func TestProse(t *testing.T) {
	got := blocksOf("# Title\nOne `two`\nthree\n\nodd ` quote\n  a  `b`\n  c\n-----\nend\n")
	want := []blockView{
		{"heading", []string{"Title"}}, {"paragraph", []string{"One ", "two", "\nthree"}},
		{"paragraph", []string{"odd ` quote"}},
		{"verbatim", []string{"  a  `b`\n  c"}}, {"paragraph", []string{"end"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongTableSaysWhatIsLeftOut(t *testing.T) {
	table := result.NewTable("n", "-secret")
	for i := range maxRows + 1 {
		table.Add(i, "hidden")
	}
	got, err := Fragment(t.Context(), result.Of(table))
	if err != nil || strings.Count(got, "<td") != maxRows || !strings.Contains(got, "The first 5000 of 5001 rows") {
		t.Errorf("got %d cells and the error %v", strings.Count(got, "<td"), err)
	}
}

func TestFigureThatFailsIsNamed(t *testing.T) {
	_, err := Fragment(t.Context(), &result.Output{Figures: []result.Figure{blankFigure{"spectrum", io.ErrShortWrite}}})
	if !errors.Is(err, io.ErrShortWrite) || !strings.Contains(err.Error(), "spectrum") {
		t.Errorf("got %v", err)
	}
}
