package commands

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/work/cache"
)

// A statementReader reads the arguments of tag: some images and then their words, any number of times.
type statementReader struct {
	d     *dataset.Dataset
	bare  dataset.State // of a word with no prefix
	rows  map[string]int
	known map[string]bool
	fresh []string // the words that the dataset lacks
}

func newStatementReader(d *dataset.Dataset, bare dataset.State) *statementReader {
	r := &statementReader{d: d, bare: bare, rows: d.RowsByID(), known: map[string]bool{}}
	for _, word := range d.Words {
		r.known[word] = true
	}
	return r
}

func (r *statementReader) read(ctx context.Context, args []string) (statements []dataset.Statement, err error) {
	for len(args) > 0 {
		var rows []int
		for previous := ""; len(args) > 0 && (rows == nil || r.isImage(args, previous)); args = args[1:] {
			found, err := r.rowsOf(ctx, args[0])
			if err != nil {
				return nil, err
			}
			rows, previous = append(rows, found...), args[0]
		}
		var s dataset.Statement
		for ; len(args) > 0 && !namesRole(args[0]); args = args[1:] {
			if err := r.addWords(&s, args[0]); err != nil {
				return nil, err
			}
		}
		slices.Sort(rows)
		for _, row := range slices.Compact(rows) {
			s.Image = r.d.Images[row].ID
			statements = append(statements, s)
		}
	}
	return statements, nil
}

// namesRole reports whether an argument is written id:NAME, train:7 or the like, and so can be no word.
func namesRole(arg string) bool {
	kind, _, found := strings.Cut(arg, ":")
	return found && (kind == "id" || slices.Contains(roleNames, kind))
}

// isImage reports whether the next argument continues a list of images. A number does so only after another,
// and never at the end, since years make good tags.
func (r *statementReader) isImage(rest []string, previous string) bool {
	switch arg := rest[0]; {
	case namesRole(arg):
		return true
	case r.known[arg]:
		return false
	case namesRow(arg):
		return len(rest) > 1 && namesRow(previous) && !namesRole(previous)
	default:
		return strings.ContainsAny(arg, `/\.`) && exists(arg)
	}
}

func (r *statementReader) rowsOf(ctx context.Context, arg string) ([]int, error) {
	if id, isID := strings.CutPrefix(arg, "id:"); isID {
		if row, found := r.rows[id]; found {
			return []int{row}, nil
		}
	}
	if namesRow(arg) || !exists(arg) {
		return selectRows(r.d, arg)
	}
	if rows := rowsUnder(r.d, arg); rows != nil {
		return rows, nil
	}
	return rowsWithPixelsOf(ctx, r.d, arg)
}

// rowsUnder returns the rows whose photos are at a path, or in the folder there.
func rowsUnder(d *dataset.Dataset, path string) (rows []int) {
	path, _ = filepath.Abs(path) // With no working folder, nothing matches.
	folder := strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
	for row, image := range d.Images {
		if image.Path == path || strings.HasPrefix(image.Path, folder) {
			rows = append(rows, row)
		}
	}
	return rows
}

// rowsWithPixelsOf finds the dataset's photos under another name, as through a link.
func rowsWithPixelsOf(ctx context.Context, d *dataset.Dataset, path string) (rows []int, err error) {
	photos, err := findImages(ctx, d, path)
	if err != nil {
		return nil, err
	}
	held := map[cache.Key][]int{}
	for row, image := range d.Images {
		held[image.Hash] = append(held[image.Hash], row)
	}
	for _, photo := range photos {
		if held[photo.Hash] == nil {
			return nil, fmt.Errorf("%s is not in %s; add PATH words=[…] brings new photos in", photo.Path, d.Name)
		}
		rows = append(rows, held[photo.Hash]...)
	}
	return rows, nil
}

// addWords reads beach, not:beach, maybe:beach or word:beach. A bare argument may be a list with commas.
func (r *statementReader) addWords(s *dataset.Statement, arg string) error {
	state, texts := r.bare, []string{arg}
	if text, ok := strings.CutPrefix(arg, session.AbsentPrefix); ok {
		state, texts[0] = dataset.Absent, text
	} else if text, ok := strings.CutPrefix(arg, session.UnknownPrefix); ok {
		state, texts[0] = dataset.Unknown, text
	} else if text, ok := strings.CutPrefix(arg, session.PresentPrefix); ok {
		texts[0] = text
	} else if !r.known[format.Word(arg)] && strings.Contains(arg, ",") {
		texts = format.CleanTags(strings.Split(strings.Trim(arg, "[]"), ","))
	}
	lists := []*[]string{dataset.Absent: &s.Absent, dataset.Present: &s.Present, dataset.Unknown: &s.Unknown}
	for _, text := range texts {
		word, err := r.spelling(text, state)
		switch {
		case err != nil:
			return err
		case slices.Contains(*lists[state], word):
		case slices.Contains(slices.Concat(s.Absent, s.Present, s.Unknown), word):
			return fmt.Errorf("%s is given twice, in two senses", word)
		default:
			*lists[state] = append(*lists[state], word)
		}
	}
	return nil
}

// spelling returns a word as the dataset keeps it. Only tag makes new ones: untag of one is surely a slip.
func (r *statementReader) spelling(text string, state dataset.State) (string, error) {
	if r.known[text] {
		return text, nil
	}
	word := format.Word(text)
	switch {
	case word == "":
		return "", errEmptyWord
	case r.known[word]:
	case r.bare != dataset.Present && state != dataset.Present:
		_, err := findWord(r.d, session.PresentPrefix+text)
		return "", err
	default:
		r.known[word], r.fresh = true, append(r.fresh, word)
	}
	return word, nil
}
