package loader

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// An UntaggedError says that an import has a row for every tagged image, but not for every untagged one.
type UntaggedError struct{ Lacking, Untagged int }

func (e *UntaggedError) Error() string {
	return fmt.Sprintf("it has no row for %d of the %s; give them rows, or load with keep_untagged=false",
		e.Lacking, count(e.Untagged, "untagged image"))
}

// matchRows returns the table's row for each of some of a dataset's images.
func matchRows(ctx context.Context, table *format.Labelled, d *dataset.Dataset, images []int) ([]int, error) {
	have := table.Values.Rows
	if table.IDs == nil {
		if have != len(images) && have == len(d.Train)+len(d.Test) && len(images) == len(d.Images) {
			return nil, &UntaggedError{Lacking: len(d.Untagged), Untagged: len(d.Untagged)}
		}
		if have != len(images) && have != len(d.Images) {
			return nil, fmt.Errorf("it has %s for %s; say which image each row is with ids=FILE",
				count(have, "row"), count(len(images), "image"))
		}
		rows, order := slices.Clone(images), d.Images
		if have == len(images) {
			order = dataset.Pick(d.Images, images)
			for i := range rows {
				rows[i] = i
			}
		}
		work.Note(ctx, "with no ids, rows are taken in the dataset's order, from %s to %s",
			order[0].ID, order[have-1].ID)
		return rows, nil
	}
	type match struct{ row, fit, rival int }
	names, matches := indexOf(d.Images), map[int]match{}
	var spare []string
	for row, id := range table.IDs {
		found, fit := names.find(strings.TrimSpace(id))
		if found == nil {
			spare = append(spare, id)
		}
		for _, image := range found {
			if first := d.Images[found[0]]; image != found[0] &&
				(first.Hash == "" || first.Hash != d.Images[image].Hash) {
				return nil, fmt.Errorf("%s: %q could be %s or %s; give its folder too",
					table.Where(row), id, first.ID, d.Images[image].ID)
			}
			if held := matches[image]; fit > held.fit {
				matches[image] = match{row, fit, row}
			} else if fit == held.fit && !slices.Equal(table.Values.Row(row), table.Values.Row(held.row)) {
				matches[image] = match{held.row, fit, row}
			}
		}
	}
	var rows []int
	var missing []string
	lackingUntagged := 0
	for _, image := range images {
		m, ok := matches[image]
		if rows = append(rows, m.row); !ok {
			missing = append(missing, d.Images[image].ID)
			if d.RoleOf(image) == dataset.Untagged {
				lackingUntagged++
			}
		} else if m.rival != m.row {
			return nil, fmt.Errorf("%s and %s are both %s, with different values; keep one",
				table.Where(m.row), table.Where(m.rival), d.Images[image].ID)
		}
	}
	if len(missing) > 0 && len(missing) == lackingUntagged && len(missing) < len(images) {
		return nil, &UntaggedError{Lacking: len(missing), Untagged: len(d.Untagged)}
	} else if len(missing) > 0 {
		return nil, fmt.Errorf("it has no row for %s (%s); its ids are %s",
			count(len(missing), "image"), examples(missing), examples(table.IDs))
	}
	if len(spare) > 0 {
		work.Note(ctx, "%s for images that %s does not have, left out: %s",
			count(len(spare), "row"), d.Name, examples(spare))
	}
	return rows, nil
}

func pickFinite(table *format.Labelled, m *linalg.Matrix, rows []int, images []dataset.Image) (*linalg.Matrix, error) {
	for i, row := range rows {
		if err := notFinite(m.Row(row)); err != nil {
			return nil, fmt.Errorf("%s (id %s), %w; give it a value", table.Where(row), images[i].ID, err)
		}
	}
	return m.Pick(rows), nil
}

// matchWords returns the table's values with a column for each word.
func matchWords(ctx context.Context, table *format.Labelled, words []string) (*linalg.Matrix, error) {
	m, columns := table.Values, map[string]int{}
	for col, name := range format.Words(table.Columns) {
		if _, seen := columns[name]; seen {
			return nil, fmt.Errorf("two columns are both the word %s; keep one", name)
		}
		columns[name] = col
	}
	missing := slices.DeleteFunc(slices.Clone(words), func(word string) bool { _, ok := columns[word]; return ok })
	// pandas numbers unnamed columns.
	if table.Columns == nil || len(missing) == len(words) && table.Columns[0] == "0" {
		if m.Cols != len(words) {
			return nil, fmt.Errorf("it has %s for %s; say which word each column is with words=FILE",
				count(m.Cols, "column"), count(len(words), "word"))
		}
		work.Note(ctx, "with no words, columns are taken in the vocabulary's order: %s", examples(words))
		return m, nil
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("it has no column for %s (%s); score them too, or load the dataset with a word_list",
			count(len(missing), "word"), examples(missing))
	}
	if spare := m.Cols - len(words); spare > 0 {
		work.Note(ctx, "%s for words outside the vocabulary, left out", count(spare, "column"))
	}
	scores := linalg.NewMatrix(m.Rows, len(words))
	for j, word := range words {
		for row, col := 0, columns[word]; row < m.Rows; row++ {
			scores.Set(row, j, m.At(row, col))
		}
	}
	return scores, nil
}
