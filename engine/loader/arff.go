package loader

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/format"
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
	return arffFile{path, match[1], match[3], sideNamed(match[2])}, true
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
			return nil, fmt.Errorf("%s holds several ARFF datasets; load one, such as %s or %s", path, chosen.path, files[other].path)
		}
	}
	partners := slices.DeleteFunc(arffFilesIn(filepath.Dir(chosen.path)), func(f arffFile) bool {
		return f.set != chosen.set || f.side == chosen.side || f.side == noSide || chosen.side == noSide
	})
	if len(partners) == 0 {
		return []arffFile{chosen}, nil
	}
	partner := partners[max(0, slices.IndexFunc(partners, func(f arffFile) bool { return f.variant == chosen.variant }))]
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
		first  *format.ARFF
		values []*linalg.Matrix
		names  []string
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
			return nil, fmt.Errorf("%s and %s declare different attributes; give both the same header", parts[0].path, part.path)
		}
		for row, line := range table.Lines {
			it := item{Image: dataset.Image{ID: strconv.Itoa(len(d.items))}, side: part.side}
			if col := slices.IndexFunc(table.Values.Row(row), func(x float32) bool { return math.IsNaN(float64(x)) }); col >= 0 {
				it.problem = fmt.Errorf("%s: line %d: %s has no value", part.path, line, table.Attributes[col].Name)
			}
			d.items = append(d.items, it)
		}
		values, names = append(values, table.Values), append(names, table.Names...)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(names))); len(distinct) == len(d.items) && distinct[0] != "" {
		for row, name := range names {
			d.items[row].ID = name
		}
	}
	isLabel, err := arffLabels(first, parts[0], o)
	if err != nil {
		return nil, err
	}
	return d, d.takeColumns(ctx, linalg.Stack(values...), first.Attributes, isLabel)
}

// arffLabels marks the attributes that are labels: by Mulan's XML file, or by MEKA's -C in the relation's name.
func arffLabels(table *format.ARFF, file arffFile, o *options) ([]bool, error) {
	isLabel, path := make([]bool, len(table.Attributes)), o.text("label_file")
	if match := mekaLabels.FindStringSubmatch(table.Relation); match != nil && path == "" {
		labels, _ := strconv.Atoi(match[1]) // Too many digits give a count that leaves no features.
		for col := range isLabel {
			isLabel[col] = col < labels || labels < 0 && col >= len(isLabel)+labels
		}
		return isLabel, nil
	}
	if path == "" {
		if path = filepath.Join(filepath.Dir(file.path), file.set+".xml"); !exists(path) {
			return nil, fmt.Errorf("%s does not say which attributes are labels; put Mulan's %s beside it, give label_file=, or add MEKA's -C to its @relation",
				file.path, filepath.Base(path))
		}
	}
	text, err := o.readText(path)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return isLabel, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		element, _ := token.(xml.StartElement)
		for _, attr := range element.Attr {
			if element.Name.Local != "label" || attr.Name.Local != "name" {
				continue
			}
			col := slices.IndexFunc(table.Attributes, func(a format.Attribute) bool { return a.Name == attr.Value })
			if col < 0 {
				return nil, fmt.Errorf("%s has the label %q, which is not an attribute of %s", path, attr.Value, file.path)
			}
			isLabel[col] = true
		}
	}
}

// takeColumns makes tags of the labels and one feature of the rest, in which a
// nominal attribute has a column for each value.
func (d *draft) takeColumns(ctx context.Context, values *linalg.Matrix, attributes []format.Attribute, isLabel []bool) error {
	type source struct {
		col    int
		lookup []float32 // what each nominal value becomes
	}
	var labels, features []source
	for col, a := range attributes {
		flags := a.AsFlags()
		switch {
		case isLabel[col] && (a.IsText || a.Nominal != nil && flags == nil):
			return fmt.Errorf("the label %s of %s must have the values {0,1}", a.Name, d.name)
		case isLabel[col]:
			labels, d.words = append(labels, source{col, flags}), append(d.words, format.Word(a.Name))
		case a.IsText:
			work.Note(ctx, "the attribute %s is text, so it is not a feature", a.Name)
		case a.Nominal == nil || flags != nil:
			features = append(features, source{col, flags})
		default:
			oneHot := make([]float32, 2*len(a.Nominal)) // Each value's lookup is a window on it.
			oneHot[len(a.Nominal)] = 1
			for value := range a.Nominal {
				features = append(features, source{col, oneHot[len(a.Nominal)-value:]})
			}
		}
	}
	if len(labels) == 0 || len(features) == 0 {
		return fmt.Errorf("%s has %s and %s, and needs some of each", d.name, count(len(labels), "label"), count(len(features), "feature"))
	}
	var gathered [2]*linalg.Matrix
	for i, sources := range [][]source{labels, features} {
		m, err := format.Allocate[float32](values.Rows, len(sources))
		if err != nil {
			return err
		}
		work.For(ctx, m.Rows, func(row int) {
			for j, from := range sources {
				value := values.At(row, from.col)
				if from.lookup != nil && d.items[row].problem == nil {
					value = from.lookup[int(value)]
				}
				m.Set(row, j, value)
			}
		})
		gathered[i] = m
	}
	d.own = []dataset.Feature{{Name: "attributes", Values: gathered[1]}}
	return d.tagFromMatrix(gathered[0], d.name)
}
