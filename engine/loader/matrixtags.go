package loader

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

// readTagArrays reads a column for each word, or one class for each image.
func (d *draft) readTagArrays(ctx context.Context, arrays, ys []format.Array) (err error) {
	if a, ok := arrayNamed(arrays, wordArrays...); ok {
		if d.words, err = a.Texts(ctx); err != nil {
			return err
		}
		d.words = format.Words(d.words)
	}
	if ys[0].Cols > 1 {
		y, err := readStacked(ctx, ys)
		if err != nil {
			return err
		}
		if d.words == nil {
			d.words = tagfile.NumberedWords(y.Cols)
		}
		return d.tagFromMatrix(y, ys[0].Name)
	}
	classes, err := stackedTexts(ctx, ys)
	if err != nil {
		return err
	}
	first := 0
	if !slices.Contains(classes, "0") && slices.Contains(classes, strconv.Itoa(len(d.words))) { // as MATLAB counts
		first = 1
	}
	for row, class := range classes {
		if number, _ := strconv.Atoi(class); d.words != nil && ys[0].Kind == format.Numbers {
			if number < first || number-first >= len(d.words) {
				return fmt.Errorf("%s: row %d has class %d, and there are %s",
					ys[0].Name, row+1, number, count(len(d.words), "word"))
			}
			class = d.words[number-first]
		}
		if word := format.Word(class); word != "" {
			d.items[row].tags = []string{word}
		} else {
			d.items[row].untagged = true
		}
	}
	if d.words != nil {
		d.declareWords()
	}
	return nil
}

func (d *draft) readIDsAndSides(ctx context.Context, arrays []format.Array, splitArray string) error {
	list := func(given, usual []string) ([]string, error) {
		parts, err := pickParts(arrays, given, usual)
		if err != nil || parts == nil {
			return nil, err
		}
		texts, err := stackedTexts(ctx, parts)
		if err == nil && len(texts) != len(d.items) {
			err = fmt.Errorf("%s has %d items for %s", parts[0].Name, len(texts), count(len(d.items), "image"))
		}
		return texts, err
	}
	ids, err := list(nil, idArrays)
	if err != nil {
		return err
	}
	for row, id := range ids {
		d.items[row].ID = strings.TrimSpace(id)
	}
	if splitArray == "none" {
		return nil
	}
	sides, err := list(strings.Fields(splitArray), []string{"split"})
	if err != nil {
		return err
	}
	for row, name := range sides {
		if d.items[row].side = tagfile.SideNamed(name); d.items[row].side == noSide {
			return fmt.Errorf("the split of row %d is %q, where it must be train, val or test "+
				"(split_column=none ignores it)", row+1, name)
		}
	}
	return nil
}
