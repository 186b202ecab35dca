package loader

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// arffLabels marks the attributes that are labels: by Mulan's XML file, or failing that by MEKA's -C in the
// relation's name, which may be left over from before the attributes were reordered.
func arffLabels(ctx context.Context, table *format.ARFF, file arffFile, o *options) ([]bool, error) {
	isLabel, match := make([]bool, len(table.Attributes)), mekaLabels.FindStringSubmatch(table.Relation)
	path := o.text("label_file")
	for _, name := range []string{file.set, stem(filepath.Base(file.path))} {
		if beside := filepath.Join(filepath.Dir(file.path), name+".xml"); path == "" && exists(beside) {
			path = beside
		}
	}
	switch {
	case path == "" && match == nil:
		return nil, fmt.Errorf("%s does not say which attributes are labels; put Mulan's %s.xml beside it, "+
			"give label_file=, or add MEKA's -C to its @relation", file.path, file.set)
	case path == "":
		labels, _ := strconv.Atoi(match[1]) // Too many digits give a count that leaves no features.
		for col := range isLabel {
			isLabel[col] = col < labels || labels < 0 && col >= len(isLabel)+labels
		}
		return isLabel, nil
	case match != nil:
		work.Note(ctx, "the labels are those of %s, and not of %s in the relation's name",
			filepath.Base(path), match[0])
	}
	text, err := o.readText(path)
	if err != nil {
		return nil, err
	}
	decoder := format.XMLDecoder(text)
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
			// Some files escape in one place and not the other.
			if bare := strings.ReplaceAll(attr.Value, `\`, ""); col < 0 {
				col = slices.IndexFunc(table.Attributes, func(a format.Attribute) bool {
					return strings.ReplaceAll(a.Name, `\`, "") == bare
				})
			}
			if col < 0 {
				return nil, fmt.Errorf("%s has the label %q, which is not an attribute of %s",
					path, attr.Value, file.path)
			}
			isLabel[col] = true
		}
	}
}

// takeColumns makes tags of the labels and one feature of the rest, in which a
// nominal attribute has a column for each value.
func (d *draft) takeColumns(
	ctx context.Context, values *linalg.Matrix, attributes []format.Attribute, isLabel []bool,
) error {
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
		return fmt.Errorf("%s has %s and %s, and needs some of each",
			d.name, count(len(labels), "label"), count(len(features), "feature"))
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
				if from.lookup != nil && !math.IsNaN(float64(value)) {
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
