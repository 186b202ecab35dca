package loader

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// ImportSettings are those of ImportFeatures and ImportScores.
var ImportSettings = setting.Specs{
	setting.Text("x", "", "the array to read from an NPZ or MAT file"),
	setting.Text("ids", "", "an array, or a file with one on each line, of the images that the rows stand for"),
	setting.Text("words", "", "an array, or a file with one on each line, of the words that the columns of scores stand for"),
	imageColumnSpec, encodingSpec, keepLeaksSpec, standardiseSpec,
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// ImportFeatures reads a matrix and gives it a row for each of the dataset's
// images: by id where there are ids, and otherwise in order.
func ImportFeatures(ctx context.Context, d *dataset.Dataset, path string, s setting.Values) (dataset.Feature, error) {
	o := newOptions(ImportSettings, s)
	keepLeaks, standardise := o.flag("keep_leaks"), o.text("standardise")
	table, err := readImport(ctx, path, o, wanted{names: indexOf(d.Images), rows: []int{len(d.Images)}})
	if err != nil {
		return dataset.Feature{}, err
	}
	f := dataset.Feature{Name: strings.Trim(notInName.ReplaceAllString(format.Word(baseName(path)), "_"), "_")}
	every := make([]int, len(d.Images))
	for row := range every {
		every[row] = row
	}
	rows, err := matchRows(ctx, table, d, every)
	if err == nil {
		f.Values, err = pickFinite(withoutClasses(ctx, table, keepLeaks), rows, d.Images)
	}
	if err == nil {
		f.Values, err = withoutLabels(ctx, f, taggedSets(len(d.Images), func(row int) []int32 { return d.Tags[row] }), keepLeaks)
	}
	if err != nil {
		return dataset.Feature{}, fmt.Errorf("%s: %w", path, err)
	}
	f.Standardise = strings.TrimPrefix(standardise, auto)
	f.Key = cache.MatrixKey(f.Values)
	return f, nil
}

// ImportScores reads another method's scores, with a row for each test image
// and a column for each word. Rows are matched by id, and columns by word,
// where the file names them.
func ImportScores(ctx context.Context, d *dataset.Dataset, path string, s setting.Values) (*linalg.Matrix, error) {
	table, err := readImport(ctx, path, newOptions(ImportSettings, s), wanted{indexOf(d.Images), []int{len(d.Test), len(d.Images)}, true})
	if err != nil {
		return nil, err
	}
	var scores *linalg.Matrix
	rows, err := matchRows(ctx, table, d, d.Test)
	if err == nil {
		scores, err = matchWords(ctx, table, d.Words)
	}
	if err == nil {
		scores, err = pickFinite(scores, rows, dataset.Pick(d.Images, d.Test))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return scores, nil
}

func indexOf(images []dataset.Image) index {
	names := index{}
	for row, image := range images {
		names.add(row, image.ID)
		names.add(row, image.Path)
	}
	return names
}

// matchRows returns the table's row for each of some of a dataset's images.
func matchRows(ctx context.Context, table *format.Labelled, d *dataset.Dataset, images []int) ([]int, error) {
	have := table.Values.Rows
	if table.IDs == nil {
		if have != len(images) && have != len(d.Images) {
			return nil, fmt.Errorf("it has %s for %s; say which image each row is with ids=FILE", count(have, "row"), count(len(images), "image"))
		}
		rows, order := slices.Clone(images), d.Images
		if have == len(images) {
			order = dataset.Pick(d.Images, images)
			for i := range rows {
				rows[i] = i
			}
		}
		work.Note(ctx, "with no ids, rows are taken in the dataset's order, from %s to %s", order[0].ID, order[have-1].ID)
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
			if first := d.Images[found[0]]; image != found[0] && (first.Hash == "" || first.Hash != d.Images[image].Hash) {
				return nil, fmt.Errorf("row %d: %q could be %s or %s; give its folder too", row, id, first.ID, d.Images[image].ID)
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
	for _, image := range images {
		m, ok := matches[image]
		if rows = append(rows, m.row); !ok {
			missing = append(missing, d.Images[image].ID)
		} else if m.rival != m.row {
			return nil, fmt.Errorf("rows %d and %d are both %s, with different values; keep one", m.row, m.rival, d.Images[image].ID)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("it has no row for %s (%s); its ids are %s", count(len(missing), "image"), examples(missing), examples(table.IDs))
	}
	if len(spare) > 0 {
		work.Note(ctx, "%s for images that %s does not have, left out: %s", count(len(spare), "row"), d.Name, examples(spare))
	}
	return rows, nil
}

func pickFinite(m *linalg.Matrix, rows []int, images []dataset.Image) (*linalg.Matrix, error) {
	for i, row := range rows {
		if err := notFinite(m.Row(row)); err != nil {
			return nil, fmt.Errorf("row %d (id %s), %w; give it a value", row, images[i].ID, err)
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
	if table.Columns == nil || len(missing) == len(words) && table.Columns[0] == "0" { // pandas numbers unnamed columns.
		if m.Cols != len(words) {
			return nil, fmt.Errorf("it has %s for %s; say which word each column is with words=FILE", count(m.Cols, "column"), count(len(words), "word"))
		}
		work.Note(ctx, "with no words, columns are taken in the vocabulary's order: %s", examples(words))
		return m, nil
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("it has no column for %s (%s); score them too, or load the dataset with a word_list", count(len(missing), "word"), examples(missing))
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
