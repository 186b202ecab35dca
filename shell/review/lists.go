package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/pipeline"
)

// A list is the photos of one view, in order. It stays as it is while they are tagged.
type list struct {
	Rows []int `json:"rows"`
	// Words, unless nil, has the word in question for each photo, and Kinds why an audit doubts it.
	Words []string `json:"words,omitempty"`
	Kinds []string `json:"kinds,omitempty"`
	// Sought has the words that the photos are ranked by.
	Sought []string `json:"sought,omitempty"`
}

// How many photos a view gets of those that are made in batches.
const (
	suggested = 30
	suspects  = 100 // of each kind
)

func (s *Server) list(r *http.Request, sc *scene) (any, error) {
	query, found := r.URL.Query(), list{}
	text := query.Get("q")
	ask := func(ctx context.Context, verb string, n int) (list, error) {
		if _, err := sc.chain(ctx); err != nil {
			return list{}, err
		}
		size := commands.Option{Key: "n", Value: cmp.Or(query.Get("n"), strconv.Itoa(n))}
		t, err := s.shell.Table(ctx, sc.session, verb, nil, size)
		if err != nil {
			return list{}, err
		}
		return listOf(sc.data, t)
	}
	err := s.shell.Ask(r.Context(), func(ctx context.Context) (err error) {
		switch query.Get("view") {
		case "suggest":
			found, err = ask(ctx, "suggest", suggested)
		case "audit":
			found, err = ask(ctx, "audit", suspects)
		case "word":
			found, err = sc.listForWord(ctx, text, query.Get("show"))
		case "search":
			if found, err = sc.search(ctx, text); err == nil && len(found.Rows) == 0 {
				found = s.searchByText(ctx, sc, text)
			}
		case "table":
			kept := sc.session.Table(text)
			if kept == nil {
				return fmt.Errorf("there is no table %s", text)
			}
			found, err = listOf(sc.data, kept.Table)
		default:
			found.Rows = sc.photosOf(query.Get("show"))
		}
		return err
	})
	found.Rows = append([]int{}, found.Rows...)
	return found, err
}

// listOf returns the dataset's photos in a table's column of images: each once, unless the table is an audit's.
func listOf(d *dataset.Dataset, t *result.Table) (l list, err error) {
	image, word, kind := t.Index("image"), t.Index("word"), t.Index("kind")
	if image < 0 {
		return l, errors.New("that table has no column of images")
	}
	rows := d.RowsByID()
	for _, cells := range t.Rows {
		id := fmt.Sprint(cells[image])
		row, held := rows[id]
		if !held {
			continue
		}
		if l.Rows = append(l.Rows, row); word >= 0 && kind >= 0 {
			l.Words, l.Kinds = append(l.Words, fmt.Sprint(cells[word])), append(l.Kinds, fmt.Sprint(cells[kind]))
		} else {
			delete(rows, id)
		}
	}
	return l, nil
}

func (sc *scene) rowsWhere(keep func(row int) bool) []int {
	return slices.DeleteFunc(dataset.Sequence(len(sc.data.Images)), func(row int) bool { return !keep(row) })
}

func (sc *scene) photosOf(show string) []int {
	d := sc.data
	return sc.rowsWhere(func(row int) bool {
		switch show {
		case "untagged":
			return d.RoleOf(row) == dataset.Untagged
		case "guessed":
			return len(d.CoverageOf(row).By.Model) > 0
		case "tagged":
			return d.RoleOf(row) != dataset.Untagged && !d.Guessed(row)
		}
		return true
	})
}

// listForWord gives the photos that may have a word, the likeliest first, or those that have it,
// the least likely first.
func (sc *scene) listForWord(ctx context.Context, text, show string) (list, error) {
	d := sc.data
	word := int32(slices.Index(d.Words, text))
	if word < 0 {
		return list{}, fmt.Errorf("there is no word %q", text)
	}
	rows := sc.rowsWhere(func(row int) bool {
		if show == "tagged" {
			return d.State(row, word) == dataset.Present
		}
		return d.State(row, word) == dataset.Unknown || d.Origin(row, word) == dataset.FromModel
	})
	if len(rows) == 0 && show != "tagged" { // Where every photo is tagged, the word may still have been missed.
		rows = sc.rowsWhere(func(row int) bool { return d.State(row, word) == dataset.Absent && !d.Settled(row, word) })
	}
	err := sc.rank(ctx, rows, []string{text})
	if show == "tagged" {
		slices.Reverse(rows)
	}
	return list{Rows: rows, Words: slices.Repeat([]string{text}, len(rows))}, err
}

// search ranks every photo by some words, or else finds those whose ids hold the text.
func (sc *scene) search(ctx context.Context, text string) (list, error) {
	d := sc.data
	unknown := func(word string) bool { return !slices.Contains(d.Words, word) }
	for _, words := range [][]string{{text}, strings.Split(text, ","), strings.Fields(text)} {
		if words = format.CleanTags(words); len(words) > 0 && !slices.ContainsFunc(words, unknown) {
			rows := dataset.Sequence(len(d.Images))
			return list{Rows: rows, Sought: words}, sc.rank(ctx, rows, words)
		}
	}
	part := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(text), "id:"))
	return list{Rows: sc.rowsWhere(func(row int) bool {
		return strings.Contains(strings.ToLower(d.Images[row].ID), part)
	})}, nil
}

// searchByText asks CLIP, and finds nothing where the features are not CLIP's.
func (s *Server) searchByText(ctx context.Context, sc *scene, text string) list {
	t, err := s.shell.Table(ctx, sc.session, "search", []string{text},
		commands.Option{Key: "text", Value: "true"},
		commands.Option{Key: "n", Value: strconv.Itoa(len(sc.data.Images))})
	if err != nil {
		return list{}
	}
	found, _ := listOf(sc.data, t) // A search always lists images.
	return found
}

// rank sorts ascending rows by the product of their ratings for some words. With nothing learned, it leaves them.
func (sc *scene) rank(ctx context.Context, rows []int, words []string) error {
	model, err := sc.fitted(ctx)
	if errors.Is(err, pipeline.ErrNoTags) {
		return nil
	} else if err != nil {
		return err
	}
	var columns []int
	for _, word := range words {
		if column := slices.Index(model.Input.Data.Words, word); column >= 0 {
			columns = append(columns, column)
		}
	}
	products := make([]float64, len(sc.data.Images))
	err = rate(ctx, model, rows, func(row int, values []float32, _ bool) {
		products[row] = 1
		for _, column := range columns {
			products[row] *= float64(max(values[column], 0))
		}
	})
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(products[b], products[a]) })
	return err
}
