package format

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Row is the trimmed cells of one record, without the empty ones at its end.
type Row struct {
	Line  int // from 1, as an editor or spreadsheet shows it
	Cells []string
}

// Cell returns a cell, or nothing for a column that the row lacks.
func (r Row) Cell(col int) string {
	if col < 0 || col >= len(r.Cells) {
		return ""
	}
	return r.Cells[col]
}

// Delimited yields the rows that are not empty. A space as delimiter stands for any run of white space.
func Delimited(text string, delimiter rune) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if delimiter == ' ' {
			for number, line := range Lines(text) {
				if !yield(Row{number, Fields(line)}, nil) {
					return
				}
			}
			return
		}
		r := csvReader(text, delimiter)
		r.LazyQuotes = true
		for {
			start := r.InputOffset()
			cells, err := r.Read()
			if err != nil {
				if err != io.EOF {
					yield(Row{}, err)
				}
				return
			}
			line, _ := r.FieldPos(0)
			// Leniency about quotes must not let one swallow the lines after it.
			if slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
				if _, err := csvReader(text[start:r.InputOffset()], delimiter).Read(); err != nil {
					const advice = "close it, or write it twice within quotes"
					yield(Row{}, fmt.Errorf("line %d has a quote that is not closed; %s", line, advice))
					return
				}
			}
			if cells = tidied(cells); len(cells) > 0 && !yield(Row{line, cells}, nil) {
				return
			}
		}
	}
}

func tidied(cells []string) []string {
	for i := range cells {
		cells[i] = unguarded(strings.TrimSpace(cells[i]))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// unguarded drops the apostrophe that keeps a spreadsheet from running a cell as a formula.
func unguarded(cell string) string {
	if len(cell) > 1 && cell[0] == '\'' && strings.IndexByte("=+-@", cell[1]) >= 0 && !strings.HasSuffix(cell, "'") {
		return cell[1:]
	}
	return cell
}

func csvReader(text string, delimiter rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return r
}

var quotedField = regexp.MustCompile(`"[^"]*"|[^\s\p{Z}]+`)

// Fields splits at white space, except within double quotes.
func Fields(text string) []string {
	if !strings.Contains(text, `"`) {
		return strings.Fields(text)
	}
	found := quotedField.FindAllString(text, -1)
	for i := range found {
		found[i] = unquoted(found[i])
	}
	return found
}

func unquoted(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

// FirstRows returns up to limit rows, stopping at one that cannot be read.
func FirstRows(text string, delimiter rune, limit int) []Row {
	var rows []Row
	for r, err := range Delimited(text, delimiter) {
		if err != nil || len(rows) == limit {
			break
		}
		rows = append(rows, r)
	}
	return rows
}

var headingNoise = strings.NewReplacer(" ", "", "_", "", "-", "", "#", "")

// Plain makes "File Name" and "file_name" the same heading.
func Plain(heading string) string { return headingNoise.Replace(Word(heading)) }

// ImageHeadings are the usual names of the column of images, the surest first.
var ImageHeadings = []string{
	"filepath", "imagepath", "path", "filename", "file", "imagefile", "imagename", "sourcefile", "fname", "image",
	"img", "photo", "picture", "imageindex", "imageid", "photoid", "id", "ids", "name",
}

// IsImageHeading reports whether a heading is one of ImageHeadings.
func IsImageHeading(heading string) bool { return slices.Contains(ImageHeadings, Plain(heading)) }

// FindColumn returns the column with a heading, or with a number from 1.
func FindColumn(header []string, name string, width int) (int, error) {
	isIt := func(heading string) bool { return Plain(heading) == Plain(name) }
	if col := slices.IndexFunc(header, isIt); col >= 0 {
		return col, nil
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= width {
		return number - 1, nil
	}
	if header == nil {
		return 0, fmt.Errorf("no column is named %q, as there is no header; give its number, from 1 to %d",
			name, width)
	}
	return 0, fmt.Errorf("no column is named %q; the columns are %s", name, Listed(header))
}

// Listed joins the first few names, for a message.
func Listed(names []string) string {
	const shown = 12
	if len(names) > shown {
		names = append(slices.Clone(names[:shown]), "…")
	}
	return strings.Join(names, ", ")
}
