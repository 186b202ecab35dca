package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// keysArray names the list of an object's keys, which may be the names of images.
const keysArray = "keys"

// maxNesting bounds the search for arrays, and so its time.
const maxNesting = 4

// JSONArrays finds the matrices and lists in JSON or JSON Lines: lists of lists, objects with a list
// for each key, and the columns of records.
func JSONArrays(text string) ([]Array, error) {
	values, err := JSONValues(text)
	switch {
	case err != nil:
		return nil, err
	case len(values) == 0:
		return nil, errors.New("the file is empty")
	case len(values) == 1:
		return arraysWithin(values[0], 0), nil
	}
	return arraysOf("", values, 0), nil
}

const numberStarts = "-0123456789"

func isVector(m Member) bool {
	return m.IsListOf(numberStarts) || m.IsListOf("[") && len(m.Members()) == 1 // as a batch of one is saved
}

// areVectors allows for a few that are not, so that they are reported.
func areVectors(values []Member) bool {
	sample := values[:min(len(values), 100)]
	return 2*len(slices.DeleteFunc(slices.Clone(sample), isVector)) < len(sample)
}

func arraysWithin(value Member, depth int) []Array {
	inside := value.Members()
	switch {
	case len(inside) == 0 || depth > maxNesting:
		return nil
	case value.IsList():
		return arraysOf(value.Key, inside, depth)
	case isKeyed(inside, depth):
		keys := make([]string, len(inside))
		for i, m := range inside {
			keys[i] = m.Key
		}
		return append(arraysOf(value.Key, inside, depth), textArray(keysArray, keys))
	}
	var arrays []Array
	for _, m := range inside {
		arrays = append(arrays, arraysWithin(m, depth+1)...)
	}
	return arrays
}

// isKeyed reports whether an object has a like value for each row, where another has a part for each key.
func isKeyed(inside []Member, depth int) bool {
	first := inside[0]
	if slices.ContainsFunc(inside, func(m Member) bool { return m.Value[0] != first.Value[0] }) {
		return false
	}
	if first.IsObject() { // Records have a vector or two each, and a column has many, or none.
		fields := first.Members()
		vectors := len(slices.DeleteFunc(slices.Clone(fields), func(m Member) bool { return !isVector(m) }))
		return vectors > 0 && vectors < len(inside) && !IsInteger(fields[0].Key)
	}
	return areVectors(inside) ||
		depth > 0 && first.Value[0] == '"' && IsInteger(first.Key) // a column, as pandas saves it
}

// arraysOf makes an array of a value for each row, or one for each key of records.
func arraysOf(name string, rows []Member, depth int) []Array {
	first := rows[0]
	switch {
	case areVectors(rows):
		return []Array{vectorArray(cmp.Or(name, "values"), rows)}
	case first.IsList() || depth > maxNesting:
		return nil
	case !first.IsObject():
		texts := make([]string, len(rows))
		for i, m := range rows {
			texts[i] = m.Text()
		}
		return []Array{textArray(name, texts)}
	}
	columns, fields := map[string][]Member{}, first.Members()
	for _, record := range rows {
		for _, m := range record.Members() {
			columns[m.Key] = append(columns[m.Key], m)
		}
	}
	if len(fields) == 1 && len(columns) == len(rows) && isVector(fields[0]) { // a line of {"a.jpg": […]} each
		var keys []string
		var vectors []Member
		for _, record := range rows {
			for _, m := range record.Members() {
				keys, vectors = append(keys, m.Key), append(vectors, m)
			}
		}
		return []Array{vectorArray("values", vectors), textArray(keysArray, keys)}
	}
	var arrays []Array
	for _, field := range fields {
		if column := columns[field.Key]; len(column) == len(rows) { // With a gap, its rows would not line up.
			arrays = append(arrays, arraysOf(field.Key, column, depth+1)...)
		}
	}
	return arrays
}

func textArray(name string, texts []string) Array {
	return Array{Name: name, Kind: Texts, Rows: len(texts), Cols: 1, texts: func() ([]string, error) {
		return slices.Clone(texts), nil
	}}
}

func vectorArray(name string, rows []Member) Array {
	a := Array{Name: name, Kind: Numbers, Rows: len(rows), Cols: len(ListItems(string(rows[0].Value)))}
	a.sparse = func(set func(row, col int, value float64)) error {
		for row, m := range rows {
			values, bad := parseList(string(m.Value))
			where := strings.TrimSuffix(fmt.Sprintf("row %d (%s)", row+1, m.Key), " ()")
			if bad != "" {
				return fmt.Errorf("%s: %.40s is not a number", where, bad)
			} else if len(values) != a.Cols {
				return fmt.Errorf("%s has %d values, and the first has %d", where, len(values), a.Cols)
			}
			for col, value := range values {
				set(row, col, float64(value))
			}
		}
		return nil
	}
	return a
}
