package result

import (
	"image/color"
	"io"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

// A Gallery is rows of photos with their tags. A photo is decoded only by a renderer that shows it.
type Gallery struct {
	Title  string
	Strips []Strip
}

// A Strip is one row of a gallery.
type Strip struct {
	Label string
	Tiles []Tile
}

// A Tile is one photo.
type Tile struct {
	Image   dataset.Image
	Caption string
	Tags    []Tag
	// Light, unless nil, shades the photo. It is a grid over all of it, from 0 (dark) to 1 (as it is).
	Light *linalg.Matrix
}

// A Tag is a word under a photo.
type Tag struct {
	Word string
	Mark Mark
}

// A Mark says how a tag stands against the truth.
type Mark int

// The marks.
const (
	Plain  Mark = iota
	Hit         // given, and true
	Wrong       // given, and not true
	Missed      // true, and not given
)

// A Figure is a plot that is drawn only when a renderer asks for it.
type Figure interface {
	Title() string
	// Write draws it as "png", "svg" or "pdf".
	Write(w io.Writer, format string) error
}

// A Sketcher is a figure that can also be drawn in characters, for a terminal with no graphics.
type Sketcher interface {
	// Sketch returns rows of at most so many columns.
	Sketch(columns int) [][]Cell
}

// A Cell is one character of a sketch. A wide character is followed by a cell
// with no text, and a nil colour is the terminal's own.
type Cell struct {
	Text       string
	Ink, Paper color.Color
}
