package tagfile

import (
	"fmt"
	"slices"
	"strconv"

	"egsh/engine/format"
)

// cornerCount is how many numbers it takes to place a box.
const cornerCount = 4

// unheadedColumns tells what columns hold by their cells alone: flags, boxes with a class, a tag with its
// confidence, or else tags.
func (t *table) unheadedColumns(image int, others []int, repeats bool) (choice, error) {
	if len(others) > 1 && others[0] < image && t.countsRows(others[0]) {
		others = others[1:]
	}
	chosen := choice{columns: others, confidence: -1}
	isUsual := func(col int) bool {
		filled, _ := t.count(col, isNumber)
		return 2*filled > len(t.rows)
	}
	numbers := filter(others, func(col int) bool { return t.all(col, isNumber) && isUsual(col) })
	texts := filter(others, func(col int) bool { return t.isFilled(col) && !t.all(col, isNumber) })
	isFull := len(others) > 0 && !slices.ContainsFunc(t.rows, func(r format.Row) bool { return len(r.Cells) < t.width })
	switch {
	case len(others) > 1 && len(filter(others, t.holdsFlags)) == len(others) && (isFull || len(others) > 2):
		chosen.areFlags = true
	case len(others) == 1 && t.all(others[0], isFlag) &&
		t.any(others[0], func(cell string) bool { return cell == "-1" }):
		chosen.areFlags = true // one word's list, as in Pascal VOC
	case len(numbers) >= cornerCount && len(texts) == 1:
		chosen.columns = texts
	case len(numbers) >= cornerCount && (isFull || len(texts) > 0):
		whole := filter(numbers, func(col int) bool { return t.all(col, format.IsInteger) })
		if chosen.columns = whole; len(texts) == 0 && len(whole) == 0 {
			return chosen, fmt.Errorf("%w: every column holds numbers; import reads features", ErrNotWords)
		} else if len(texts) > 0 || len(whole) > 1 {
			return chosen, fmt.Errorf("it seems to hold boxes, and with no header %w which column is the class; "+
				"give tag_column= its number, from 1 to %d", ErrUnclear, t.width)
		}
	case len(others) == 2 && len(texts) == 1 && len(numbers) == 1 && isFull &&
		t.all(numbers[0], func(cell string) bool { return isShare(cell) || isFlag(cell) }) &&
		(repeats || !t.all(numbers[0], isFlag)):
		chosen.columns, chosen.confidence = texts, numbers[0]
	}
	return chosen, nil
}

// countsRows reports whether a column is only an index, in any order.
func (t *table) countsRows(col int) bool {
	seen := map[int]bool{}
	for _, r := range t.rows {
		number, err := strconv.Atoi(r.Cell(col))
		if err != nil || seen[number] {
			return false
		}
		seen[number] = true
	}
	return len(seen) > 2
}
