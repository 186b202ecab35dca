package format

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/linalg"
)

// An ARFF is one of Weka's tables, dense or sparse.
type ARFF struct {
	Relation   string
	Attributes []Attribute
	// Values holds numbers, the position of a nominal value, and NaN for "?".
	Values *linalg.Matrix
	Lines  []int    // of each row
	Names  []string // the first text attribute of each row, if there is one

	Weighted int // how many rows have an instance weight other than 1
}

// An Attribute is a column of an ARFF file.
type Attribute struct {
	Name    string
	Nominal []string // its possible values
	IsText  bool
}

// ParseARFF reads the text of an ARFF file.
func ParseARFF(ctx context.Context, text string) (*ARFF, error) {
	var (
		table  ARFF
		data   []string
		inData bool
	)
	for number, line := range Lines(text) {
		if line[0] == '%' {
			continue
		}
		if inData {
			data, table.Lines = append(data, table.withoutWeight(withoutComment(line))), append(table.Lines, number)
			continue
		}
		match := arffKeyword.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d comes before @data, but is not @relation or @attribute", number)
		}
		switch strings.ToLower(match[1]) {
		case "relation":
			table.Relation = unquoted(withoutComment(match[2]))
		case "data":
			inData = true
		default:
			attribute, ok := parseAttribute(match[2])
			if !ok || !strings.EqualFold(match[1], "attribute") {
				return nil, fmt.Errorf("line %d is not an @attribute that is numeric, nominal, string or date", number)
			}
			table.Attributes = append(table.Attributes, attribute)
		}
	}
	if len(data) == 0 || len(table.Attributes) == 0 {
		return nil, errors.New("it needs @attribute lines, then @data and some rows")
	}
	return &table, table.readRows(ctx, data)
}

// withoutWeight takes Weka's instance weight, such as {3}, off the end of a row.
func (t *ARFF) withoutWeight(line string) string {
	last := max(strings.LastIndexByte(line, '{')-1, 0)
	match := arffWeight.FindStringSubmatch(line[last:])
	if match == nil {
		return line
	}
	if weight, err := strconv.ParseFloat(match[2], 64); err != nil || weight != 1 {
		t.Weighted++
	}
	return strings.TrimRight(strings.TrimSuffix(line, match[1]), ", \t")
}

func parseAttribute(text string) (a Attribute, ok bool) {
	match := arffAttribute.FindStringSubmatch(text)
	if match == nil {
		return a, false
	}
	a.Name = arffText(match[1])
	declared := withoutComment(match[2])
	if end := indexUnquoted(declared, '}'); strings.HasPrefix(declared, "{") && end < len(declared) {
		a.Nominal = arffTokens(declared[1:end])
		return a, len(a.Nominal) > 0
	}
	kind, _, _ := strings.Cut(Word(declared), " ")
	a.IsText = kind == "string" || kind == "date"
	return a, a.IsText || kind == "numeric" || kind == "real" || kind == "integer"
}

func (t *ARFF) readRows(ctx context.Context, data []string) (err error) {
	if t.Values, err = Allocate[float32](len(data), len(t.Attributes)); err != nil {
		return err
	}
	nameColumn := slices.IndexFunc(t.Attributes, func(a Attribute) bool { return a.IsText })
	if nameColumn >= 0 {
		t.Names = make([]string, len(data))
	}
	for i, line := range data {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := t.eachValue(line, func(col int, token string) error {
			if col == nameColumn {
				t.Names[i] = token
			}
			value, err := t.Attributes[col].parse(token)
			t.Values.Set(i, col, value)
			return err
		})
		if err != nil {
			return fmt.Errorf("line %d: %w", t.Lines[i], err)
		}
	}
	return nil
}

func (t *ARFF) eachValue(line string, set func(col int, token string) error) error {
	if !strings.HasPrefix(line, "{") {
		tokens := arffTokens(line)
		if len(tokens) != len(t.Attributes) {
			return fmt.Errorf("it has %d values for %d attributes", len(tokens), len(t.Attributes))
		}
		for col, token := range tokens {
			if err := set(col, token); err != nil {
				return err
			}
		}
		return nil
	}
	end := strings.LastIndex(line, "}")
	if end < 0 {
		return errors.New("the sparse row has no closing brace; the file may be cut short")
	}
	for pair := range slices.Chunk(arffTokens(line[1:end]), 2) {
		col, err := strconv.Atoi(pair[0])
		if err != nil || col < 0 || col >= len(t.Attributes) || len(pair) < 2 {
			return fmt.Errorf("%q is not an attribute's number, from 0 to %d, and its value",
				strings.Join(pair, " "), len(t.Attributes)-1)
		}
		if err := set(col, pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (a Attribute) parse(token string) (float32, error) {
	switch {
	case a.IsText:
		return 0, nil
	case token == "?":
		return float32(math.NaN()), nil
	case a.Nominal != nil:
		if at := slices.Index(a.Nominal, token); at >= 0 {
			return float32(at), nil
		}
		return 0, fmt.Errorf("%s is %q, which is not among its values (%s)", a.Name, token, Listed(a.Nominal))
	}
	x, err := strconv.ParseFloat(token, 32)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, which is not a 32-bit number", a.Name, token)
	}
	return float32(x), nil
}

// AsFlags returns 0 or 1 for each value of a nominal attribute that says no or
// yes, and nil for any other.
func (a Attribute) AsFlags() []float32 {
	flags := make([]float32, len(a.Nominal))
	for i, value := range a.Nominal {
		flag, ok := ParseFlag(value)
		if !ok {
			return nil
		}
		flags[i] = float32(max(flag, 0))
	}
	if len(flags) == 0 || len(flags) > 2 || len(flags) == 2 && flags[0] == flags[1] {
		return nil
	}
	return flags
}
