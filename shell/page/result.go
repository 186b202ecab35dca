// Package page renders results as HTML, for reports and for notebooks.
//
// Everything that a user wrote passes through html/template, and every picture
// is a data URL, so a page shows text as text and asks the network for nothing.
package page

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/jpeg"
	"strconv"
	"strings"
	"sync"

	"egsh/commands/result"
	"egsh/engine/dataset/photo"
)

var (
	//go:embed page.html
	markup string
	//go:embed result.css
	resultStyle string

	templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(markup)) })
)

const (
	// maxRows is about what a browser sorts without a pause.
	maxRows = 5000
	// unscrolledRows fit in a table's box. Some browsers give no sign that there are more.
	unscrolledRows = 16
	thumbnailSize  = 256
	thumbnailGrade = 85
)

type resultView struct {
	Text      string
	Tables    []tableView
	Galleries []galleryView
	Figures   []pictureView
}

type tableView struct {
	Title, Caption string
	Folded         bool // a figure shows its rows
	Head           []cellView
	Rows           [][]cellView
}

type cellView struct {
	Text, Class string
	Key         string // a number in full, to sort by
}

type galleryView struct {
	Title  string
	Strips []stripView
}

type stripView struct {
	Label string
	Tiles []pictureView
}

type pictureView struct {
	URL              template.URL
	Caption, Problem string
	Tags             []cellView
}

// Fragment returns a result with its style, to be placed in another program's page.
func Fragment(ctx context.Context, r *result.Output) (string, error) {
	view, err := viewOf(ctx, r)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = templates().ExecuteTemplate(&out, "fragment", map[string]any{
		"Style": template.CSS(resultStyle), "Result": view,
	})
	return out.String(), err
}

func viewOf(ctx context.Context, r *result.Output) (*resultView, error) {
	view := &resultView{Text: strings.TrimRight(r.Text, "\n")}
	for _, table := range r.Tables {
		view.Tables = append(view.Tables, tableOf(table.Visible(), len(r.Figures) > 0))
	}
	for _, gallery := range r.Galleries {
		view.Galleries = append(view.Galleries, galleryOf(ctx, gallery))
	}
	for _, figure := range r.Figures {
		// Unlike SVG, PNG looks the same whatever fonts the reader has.
		var png bytes.Buffer
		if err := figure.Write(&png, "png"); err != nil {
			return nil, fmt.Errorf("cannot draw %s: %w", figure.Title(), err)
		}
		view.Figures = append(view.Figures, pictureView{
			URL: dataURL("image/png", png.Bytes()), Caption: figure.Title(),
		})
	}
	return view, ctx.Err()
}

func dataURL(kind string, data []byte) template.URL {
	return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data))
}

func tableOf(table *result.Table, folded bool) tableView {
	view := tableView{Title: table.Title, Caption: table.Caption, Folded: folded}
	if len(table.Rows) > maxRows {
		view.Caption = fmt.Sprintf("The first %d of %d rows; export writes them all. %s", maxRows, len(table.Rows),
			table.Caption)
	} else if len(table.Rows) > unscrolledRows && !folded {
		view.Caption = fmt.Sprintf("%d rows. %s", len(table.Rows), table.Caption)
	}
	for j, column := range table.Columns {
		view.Head = append(view.Head, cellView{Text: column.Name})
		if table.Numeric(j) {
			view.Head[j].Class = "number"
		}
	}
	for _, row := range table.Rows[:min(len(table.Rows), maxRows)] {
		cells := make([]cellView, len(row))
		for j, cell := range row {
			cells[j] = cellView{Text: table.Columns[j].Text(cell), Class: view.Head[j].Class}
			if x, ok := result.Number(cell); ok {
				cells[j].Key = strconv.FormatFloat(x, 'g', -1, 64)
			}
			switch {
			case cell == true:
				cells[j].Class = "hit"
			case cell == false:
				cells[j].Class = "wrong"
			case result.IsBest(cell):
				cells[j].Class += " best"
			}
		}
		view.Rows = append(view.Rows, cells)
	}
	return view
}

// marks have a sign as well as a colour, for print and for those who cannot tell red from green.
var marks = map[result.Mark]cellView{
	result.Hit:    {Text: result.Tick + " ", Class: "hit"},
	result.Wrong:  {Text: result.Cross + " ", Class: "wrong"},
	result.Missed: {Text: "○ ", Class: "missed"},
}

func galleryOf(ctx context.Context, gallery result.Gallery) galleryView {
	view := galleryView{Title: gallery.Title}
	var pixels photo.Photo
	for _, strip := range gallery.Strips {
		row := stripView{Label: strip.Label}
		for _, tile := range strip.Tiles {
			if ctx.Err() != nil {
				return view
			}
			picture := pictureView{Caption: tile.Caption}
			picture.URL, picture.Problem = thumbnail(tile, &pixels)
			for _, tag := range tile.Tags {
				picture.Tags = append(picture.Tags, cellView{
					Text: marks[tag.Mark].Text + tag.Word, Class: marks[tag.Mark].Class,
				})
			}
			row.Tiles = append(row.Tiles, picture)
		}
		view.Strips = append(view.Strips, row)
	}
	return view
}

// thumbnail returns a picture, or why there is none: one lost photo must not cost the whole page.
func thumbnail(tile result.Tile, pixels *photo.Photo) (url template.URL, problem string) {
	if tile.Image.Hash == "" {
		return "", "no photo"
	}
	var out bytes.Buffer
	err := tile.Draw(pixels, thumbnailSize)
	if err == nil {
		err = jpeg.Encode(&out, pixels.Image(), &jpeg.Options{Quality: thumbnailGrade})
	}
	if err != nil {
		return "", err.Error()
	}
	return dataURL("image/jpeg", out.Bytes()), ""
}
