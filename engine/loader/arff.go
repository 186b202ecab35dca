package loader

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/format"
	"egsh/engine/format/tagfile"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

var (
	arffName   = regexp.MustCompile(`(?i)^(.*?)(?:[-_.]?(train|test))?([-_]sparse)?\.arff$`)
	mekaLabels = regexp.MustCompile(`-C\s+(-?\d+)`)
)

// An arffFile is a file whose name is SET[-train|-test][-sparse].arff.
type arffFile struct {
	path, set, variant string
	side               side
}

func arffNamed(path string) (arffFile, bool) {
	match := arffName.FindStringSubmatch(filepath.Base(path))
	if match == nil || photo.Stray(path) {
		return arffFile{}, false
	}
	return arffFile{path, match[1], match[3], tagfile.SideNamed(match[2])}, true
}

func arffFilesIn(folder string) (files []arffFile) {
	entries, _ := os.ReadDir(folder) // What cannot be listed holds none.
	for _, entry := range entries {
		if file, ok := arffNamed(filepath.Join(folder, entry.Name())); ok {
			files = append(files, file)
		}
	}
	return files
}

func isARFF(path string) bool {
	_, named := arffNamed(path)
	return named || len(arffFilesIn(path)) > 0
}

// arffParts returns the training and test files that a path stands for, or one file with no split.
func arffParts(path string) ([]arffFile, error) {
	chosen, isFile := arffNamed(path)
	if !isFile {
		files := arffFilesIn(path)
		chosen = files[max(0, slices.IndexFunc(files, func(f arffFile) bool { return f.side == trainSide }))]
		if other := slices.IndexFunc(files, func(f arffFile) bool { return f.set != chosen.set }); other >= 0 {
			return nil, fmt.Errorf("%s holds several ARFF datasets; load one, such as %s or %s",
				path, chosen.path, files[other].path)
		}
	}
	partners := slices.DeleteFunc(arffFilesIn(filepath.Dir(chosen.path)), func(f arffFile) bool {
		return f.set != chosen.set || f.side == chosen.side || f.side == noSide || chosen.side == noSide
	})
	if len(partners) == 0 {
		return []arffFile{chosen}, nil
	}
	isAlike := func(f arffFile) bool { return f.variant == chosen.variant }
	partner := partners[max(0, slices.IndexFunc(partners, isAlike))]
	if chosen.side == testSide {
		chosen, partner = partner, chosen
	}
	return []arffFile{chosen, partner}, nil
}

// readARFF reads a Mulan or MEKA dataset.
func readARFF(ctx context.Context, path string, o *options) (*draft, error) {
	parts, err := arffParts(path)
	if err != nil {
		return nil, err
	}
	d := &draft{name: parts[0].set, description: "features and labels from " + filepath.Base(parts[0].path)}
	if len(parts) == 2 {
		d.publishedSplit = true
		d.description += " and " + filepath.Base(parts[1].path)
		work.Note(ctx, "training on %s, testing on %s", filepath.Base(parts[0].path), filepath.Base(parts[1].path))
	}
	var (
		first         *format.ARFF
		values        []*linalg.Matrix
		names, places []string
	)
	for _, part := range parts {
		text, err := o.readText(part.path)
		if err != nil {
			return nil, err
		}
		table, err := format.ParseARFF(ctx, text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part.path, err)
		}
		if first == nil {
			first = table
		} else if !reflect.DeepEqual(first.Attributes, table.Attributes) {
			return nil, fmt.Errorf("%s and %s declare different attributes; give both the same header",
				parts[0].path, part.path)
		}
		for _, line := range table.Lines {
			d.items = append(d.items, item{Image: dataset.Image{ID: strconv.Itoa(len(d.items))}, side: part.side})
			places = append(places, fmt.Sprintf("%s: line %d", part.path, line))
		}
		if table.Weighted > 0 {
			work.Note(ctx, "%s: %s with an instance weight, which is not used: every image counts the same",
				filepath.Base(part.path), count(table.Weighted, "row"))
		}
		values, names = append(values, table.Values), append(names, table.Names...)
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	if len(distinct) == len(d.items) && distinct[0] != "" {
		for row, name := range names {
			d.items[row].ID = name
		}
	}
	isLabel, err := arffLabels(ctx, first, parts[0], o)
	if err != nil {
		return nil, err
	}
	stacked := linalg.Stack(values...)
	for row := range d.items {
		for col, x := range stacked.Row(row) {
			if math.IsNaN(float64(x)) && !isLabel[col] && d.items[row].problem == nil { // A label may be unknown.
				d.items[row].problem = fmt.Errorf("%s: %s has no value", places[row], first.Attributes[col].Name)
			}
		}
	}
	return d, d.takeColumns(ctx, stacked, first.Attributes, isLabel)
}
