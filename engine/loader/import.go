package loader

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// ImportSettings are those of ImportFeatures and ImportScores.
var ImportSettings = setting.Specs{
	setting.Text("x", "", "the array to read from an NPZ or MAT file"),
	setting.Text("ids", "", "an array, or a file with one on each line, of the images that the rows stand for"),
	setting.Text("words", "",
		"an array, or a file with one on each line, of the words that the columns of scores stand for"),
	imageColumnSpec, encodingSpec, keepLeaksSpec, standardiseSpec,
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// ImportFeatures reads a matrix and gives it a row for each of the dataset's
// images: by id where there are ids, and otherwise in order.
func ImportFeatures(ctx context.Context, d *dataset.Dataset, path string, s setting.Values) (dataset.Feature, error) {
	o := newOptions(ImportSettings, s)
	keepLeaks, standardise := o.flag("keep_leaks"), o.text("standardise")
	table, err := readImport(ctx, path, o,
		wanted{names: indexOf(d.Images), rows: []int{len(d.Images), len(d.Train) + len(d.Test)}})
	if err != nil {
		return dataset.Feature{}, err
	}
	f := dataset.Feature{Name: strings.Trim(notInName.ReplaceAllString(format.Word(baseName(path)), "_"), "_")}
	rows, err := matchRows(ctx, table, d, dataset.Sequence(len(d.Images)))
	if err == nil {
		f.Values, err = pickFinite(table, withoutClasses(ctx, table, keepLeaks), rows, d.Images)
	}
	if err == nil {
		words := make([]int32, len(d.Words))
		for word := range words {
			words[word] = int32(word)
		}
		tags := newTrainingTags(d.Train, words, func(row int) []int32 { return d.Tags[row] })
		f.Values, err = withoutLabels(ctx, f, tags, keepLeaks)
	}
	if err != nil {
		return dataset.Feature{}, fmt.Errorf("%s: %w", path, err)
	}
	f.Standardise = strings.TrimPrefix(standardise, auto)
	f.Key, f.Copies = cache.MatrixKey(f.Values), importedCopies(ctx, d, f.Values, keepLeaks)
	return f, nil
}

// ImportScores reads another method's scores, with a row for each test image
// and a column for each word. Rows are matched by id, and columns by word,
// where the file names them.
func ImportScores(ctx context.Context, d *dataset.Dataset, path string, s setting.Values) (*linalg.Matrix, error) {
	table, err := readImport(ctx, path, newOptions(ImportSettings, s),
		wanted{indexOf(d.Images), []int{len(d.Test), len(d.Images)}, true})
	if err != nil {
		return nil, err
	}
	var scores *linalg.Matrix
	rows, err := matchRows(ctx, table, d, d.Test)
	if err == nil {
		scores, err = matchWords(ctx, table, d.Words)
	}
	if err == nil {
		scores, err = pickFinite(table, scores, rows, dataset.Pick(d.Images, d.Test))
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
