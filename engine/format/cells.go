package format

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// blanks are how R, pandas, databases and spreadsheets write an empty cell.
var blanks = []string{"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "null", "None", "-"}

// IsBlank reports whether a cell has no value.
func IsBlank(cell string) bool { return slices.Contains(blanks, cell) }

var flagWords = map[string]int{
	"true": 1, "yes": 1, "y": 1, "x": 1, "✓": 1, "✔": 1, "wahr": 1, "vrai": 1,
	"false": 0, "no": 0, "n": 0, "falsch": 0, "faux": 0,
}

// ParseFlag reads any spelling of yes as 1 and of no as 0, and keeps −1.
func ParseFlag(cell string) (flag int, ok bool) {
	if cell == "0" || cell == "1" {
		return int(cell[0] - '0'), true
	}
	if flag, ok = flagWords[strings.ToLower(cell)]; ok {
		return flag, true
	}
	x, ok := ParseNumber(cell)
	if !ok || x != 0 && x != 1 && x != -1 {
		return 0, false
	}
	return int(x), true
}

var (
	// printedArray matches what NumPy and PyTorch print around a list.
	printedArray = regexp.MustCompile(`(?s)^(?:np\.)?(?:array|tensor)\((\[.*\])[^\]]*\)$`)
	numpyScalar  = regexp.MustCompile(`np\.\w+\(([^)]*)\)`)
)

// ListItems splits a cell that is a list of plain values, in any brackets or none.
func ListItems(cell string) []string {
	if strings.Contains(cell, "(") {
		cell = numpyScalar.ReplaceAllString(printedArray.ReplaceAllString(cell, "$1"), "$1")
	}
	return strings.FieldsFunc(strings.Trim(cell, "[](){} \n"), func(r rune) bool {
		return r == ',' || r == ' ' || r == ';' || r == '|' || r == '\n' || r == '\t'
	})
}

// parseList reads a cell that is a list of numbers. If it is not, bad is the first item that is no number.
func parseList(cell string) (values []float32, bad string) {
	for _, item := range ListItems(cell) {
		x, ok := ParseNumber(item)
		if !ok {
			return nil, item
		}
		values = append(values, x)
	}
	return values, ""
}

// IsInteger reports whether a cell is a whole number, written without a point.
func IsInteger(cell string) bool {
	_, err := strconv.Atoi(cell)
	return err == nil
}
