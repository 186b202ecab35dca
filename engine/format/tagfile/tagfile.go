// Package tagfile reads the files that say which tags images have.
//
// A tool's own format is recognised by its structure, and has its own reader. Anything else is laid out
// as a table, whose reader works out the columns, and asks where its reading is in doubt or implausible.
package tagfile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/format"
)

// Options say how to read a tag file. What is empty is worked out from the content.
type Options struct {
	ImageColumn   string
	TagColumns    []string
	SplitColumn   string   // "none" ignores any
	Separator     string   // one of Separators
	MinConfidence *float64 // from which a graded tag counts as present
	Numbered      bool     // the words are expected to be numbers, to be named later
	Encoding      string

	IsImage func(name string) bool // whether the dataset has an image of that name
}

// A File is what a tag file says. An image may have several entries.
type File struct {
	Path    string
	Kind    string // the format, or the form of table, in words fit for a message
	Entries []Entry
	Words   []string // in order, where the file declares them
	Notes   []string // on how it was read

	Side      Side // of the entries that give none, unless their photos' folders do
	IsTable   bool // the options about columns applied to it
	IsGuesses bool // egsh exported it from a tagger
	IsExact   bool // its words and its split are meant as they stand, even if a side is empty
}

// An Entry is what one row or record says of an image.
type Entry struct {
	Where   string // such as "line 7"
	Image   string
	Side    Side
	Problem error

	Tags    []string
	Absent  []string // looked for, and not found
	Unknown []string // left open
	Partial bool     // words in no list are unknown, not absent
	Checked bool     // the image was looked at, so no tags means that it has none
	Origin  string   // in exported labels, who said so: of the entry's one word, or else of all unlisted words
}

// SaysAnything reports whether the entry tags its image, if only with nothing.
func (e *Entry) SaysAnything() bool { return e.Checked || len(e.Tags)+len(e.Absent) > 0 }

// HasTags reports whether the file is more than a list of images and their sides.
func (f *File) HasTags() bool {
	return slices.ContainsFunc(f.Entries, func(e Entry) bool { return e.SaysAnything() })
}

func (f *File) note(text string, args ...any) { f.Notes = append(f.Notes, fmt.Sprintf(text, args...)) }

// These errors say why a file was not taken for the images' tags.
var (
	ErrNoImages = errors.New("it names none of the dataset's images")
	ErrNotWords = errors.New("its tags do not look like words")
	ErrUnclear  = errors.New("it is not clear")
	ErrGraded   = errors.New("its tags are graded")
)

// Extensions are those that tag files usually have.
var Extensions = []string{
	".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xml", ".xlsx", ".xlsm", ".parquet", ".pq", ".lst",
}

// HasExtension reports whether a name ends as a tag file's does.
func HasExtension(name string) bool {
	return slices.Contains(Extensions, strings.ToLower(filepath.Ext(name)))
}

// Read reads a tag file of any form.
func Read(ctx context.Context, path string, o Options) (file *File, err error) {
	switch {
	case format.IsWorkbook(path):
		file, err = readWorkbook(ctx, path, o)
	case format.IsParquet(path):
		file, err = readParquet(ctx, path, o)
	default:
		var text string
		if text, err = format.ReadText(path, o.Encoding); err != nil {
			return nil, err
		}
		file, err = cancellable(ctx, func() (*File, error) { return parse(text, path, o) })
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if file.Path = path; o.SplitColumn == "" {
		file.Side = SideOfFile(path)
	}
	return file, nil
}

// cancellable returns at once when cancelled, and leaves read to finish unheard: decoding cannot be interrupted.
func cancellable(ctx context.Context, read func() (*File, error)) (*File, error) {
	var (
		file     *File
		err      error
		panicked = make(chan any, 1)
	)
	go func() {
		defer func() { panicked <- recover() }()
		file, err = read()
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case cause := <-panicked:
		if cause != nil {
			panic(cause)
		}
		return file, err
	}
}

func parse(text, path string, o Options) (*File, error) {
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return nil, fmt.Errorf("%w: the file is empty", ErrNoImages)
	case format.IsJSON(text):
		return parseJSON(text, o)
	case trimmed[0] == '<':
		return parseXML(text)
	}
	if rows, header := underHeader(text, isLabelsHeader); rows != nil {
		return readLabels(rows, header, o)
	}
	if rows, header := underHeader(text, isOpenImagesHeader); rows != nil && namesOpenImagesColumns(o) {
		return readOpenImages(rows, header, path, o)
	}
	t, err := findTable(text, o)
	if err != nil {
		return nil, err
	}
	t.name = Stem(path)
	return t.read(o)
}

// Stem returns a file's name without its folder or extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
