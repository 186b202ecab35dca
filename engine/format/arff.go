package format

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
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
}

// An Attribute is a column of an ARFF file.
type Attribute struct {
	Name    string
	Nominal []string // its possible values
	IsText  bool
}

const arffQuoted = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`

var (
	arffAttribute = regexp.MustCompile(`^(` + arffQuoted + `|[^\s{]+)\s*(.+)$`)
	arffToken     = regexp.MustCompile(arffQuoted + `|[^\s,]+`)
	arffEscape    = regexp.MustCompile(`\\(.)`)
	arffKeyword   = regexp.MustCompile(`^@(\w+)\s*(.*)$`)
)

// arffTokens splits at commas and white space, except within quotes, and stops at a comment.
func arffTokens(text string) []string {
	if !strings.ContainsAny(text, `'"%`) {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
	}
	tokens := arffToken.FindAllString(text, -1)
	for i, token := range tokens {
		if token[0] == '%' {
			return tokens[:i]
		}
		tokens[i] = arffEscape.ReplaceAllString(unquoted(token), "$1")
	}
	return tokens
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
			data, table.Lines = append(data, line), append(table.Lines, number)
			continue
		}
		match := arffKeyword.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d comes before @data, but is not @relation or @attribute", number)
		}
		switch strings.ToLower(match[1]) {
		case "relation":
			table.Relation = unquoted(match[2])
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

func parseAttribute(text string) (a Attribute, ok bool) {
	match := arffAttribute.FindStringSubmatch(text)
	if match == nil {
		return a, false
	}
	a.Name = arffEscape.ReplaceAllString(unquoted(match[1]), "$1")
	if end := strings.LastIndex(match[2], "}"); match[2][0] == '{' && end > 0 {
		a.Nominal = arffTokens(match[2][1:end])
		return a, len(a.Nominal) > 0
	}
	kind, _, _ := strings.Cut(Word(match[2]), " ")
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
	if line[0] != '{' {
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
			return fmt.Errorf("%q is not an attribute's number, from 0 to %d, and its value", strings.Join(pair, " "), len(t.Attributes)-1)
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
		return 0, fmt.Errorf("%s is %q, which is not among its values (%s)", a.Name, token, listed(a.Nominal))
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
		set, ok := parseFlag(value)
		if !ok {
			return nil
		}
		if set {
			flags[i] = 1
		}
	}
	if len(flags) == 0 || len(flags) > 2 || len(flags) == 2 && flags[0] == flags[1] {
		return nil
	}
	return flags
}
