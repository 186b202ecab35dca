package tagfile

import (
	"fmt"
	"regexp"
	"slices"

	"egsh/engine/format"
)

// boxLength is how many items a box and its class are.
const boxLength = cornerCount + 1

// isBoxes reports whether a cell is such as "10 20 90 80 cat 5 5 40 30 dog", with each class first or last.
func isBoxes(cell string) bool {
	items := format.ListItems(cell)
	for box := range slices.Chunk(items, boxLength) {
		if len(box) < boxLength || !isNumber(box[1]) || !isNumber(box[2]) || !isNumber(box[3]) ||
			!isNumber(box[0]) && !isNumber(box[cornerCount]) {
			return false
		}
	}
	return len(items) > 0 && !isBracketed(cell)
}

// kerasBoxes matches "10,20,90,80,3 5,5,40,30,7", in which the class is last.
var kerasBoxes = regexp.MustCompile(`^((-?\d+,){4}\d+( +|$))+$`)

// classesOfBoxes takes for the class the end of a box that is text, or else the only one that is always whole.
func (t *table) classesOfBoxes(col int) (func(cell string) ([]string, bool), error) {
	itemsAt := func(place int) func(string) ([]string, bool) {
		return func(cell string) (items []string, ok bool) {
			for box := range slices.Chunk(format.ListItems(cell), boxLength) {
				items = append(items, format.Row{Cells: box}.Cell(place))
			}
			return items, true
		}
	}
	always := func(place int, passes func(string) bool) bool {
		return t.all(col, func(cell string) bool {
			items, _ := itemsAt(place)(cell)
			return !slices.ContainsFunc(items, func(item string) bool { return !passes(item) })
		})
	}
	const first, last = 0, cornerCount
	switch {
	case !always(first, isNumber):
		return itemsAt(first), nil
	case !always(last, isNumber), t.spaced && t.all(col, kerasBoxes.MatchString):
		return itemsAt(last), nil
	case always(first, format.IsInteger) && !always(last, format.IsInteger):
		return itemsAt(first), nil
	case always(last, format.IsInteger) && !always(first, format.IsInteger):
		return itemsAt(last), nil
	case !always(first, format.IsInteger):
		return nil, fmt.Errorf("%w: column %s holds lists of numbers; import reads features", ErrNotWords, t.label(col))
	}
	return nil, fmt.Errorf("%w whether the numbers, which come in fives, are classes or boxes; tag_separator= takes "+
		"them for classes, and boxes need a row each, with tag_column= for the class", ErrUnclear)
}
