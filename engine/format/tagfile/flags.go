package tagfile

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/format"
	"egsh/engine/linalg"
)

// A flagGrid has a row for each entry of a file, and a column for each word.
type flagGrid struct {
	words []string
	cell  func(row, col int) string
}

// NumberedWords are the names of words that a file does not name: w0, w1 and so on.
func NumberedWords(count int) []string {
	words := make([]string, count)
	for i := range words {
		words[i] = "w" + strconv.Itoa(i)
	}
	return words
}

// sideSuffix matches the end of a name such as sky_trainval.
var sideSuffix = regexp.MustCompile(`(?i)[_ -](train|val|trainval|test)$`)

// WordOfFile is the word that a file such as sky.txt or sky_train.txt is the list of.
func WordOfFile(path string) string { return format.Word(sideSuffix.ReplaceAllString(Stem(path), "")) }

func (t *table) flagColumns(columns []int) flagGrid {
	grid := flagGrid{NumberedWords(len(columns)), func(row, col int) string { return t.rows[row].Cell(columns[col]) }}
	for i, col := range columns {
		if t.header != nil {
			grid.words[i] = cmp.Or(format.Word(t.title(col)), grid.words[i])
		} else if len(columns) == 1 {
			grid.words[i] = cmp.Or(WordOfFile(t.name+".txt"), grid.words[i])
		}
	}
	return grid
}

var bitString = regexp.MustCompile(`^[01]{3,}$`)

func vectorItems(cell string) []string {
	if bitString.MatchString(cell) {
		return strings.Split(cell, "")
	}
	items := format.ListItems(cell)
	for i, item := range items {
		items[i] = strings.Trim(item, `"'`)
	}
	return items
}

// flagVectors recognises a column whose cells each hold a flag for every word. Lists of the classes
// 0 and 1 differ in that none has a class twice, and that they are not all as long.
func (t *table) flagVectors(file *File, columns []int) (flagGrid, bool) {
	if len(columns) != 1 {
		return flagGrid{}, false
	}
	vectors, lengths, filled, flagged := make([][]string, len(t.rows)), map[int]int{}, 0, 0
	length := 0
	for i, r := range t.rows {
		if cell := r.Cell(columns[0]); !format.IsBlank(cell) {
			vectors[i] = vectorItems(cell)
		}
		n := len(vectors[i])
		if n == 0 {
			continue
		}
		if filled++; !slices.ContainsFunc(vectors[i], func(item string) bool { return !isFlag(item) }) {
			flagged++
		} else if filled > sampleRows && 2*flagged < filled {
			return flagGrid{}, false
		}
		if lengths[n]++; lengths[n] > lengths[length] {
			length = n
		}
	}
	if 10*flagged < 9*filled || length < 2 || length == 2 && len(lengths) > 1 || 2*lengths[length] <= filled {
		return flagGrid{}, false
	}
	for i, vector := range vectors {
		if len(vector) != length && len(vector) > 0 {
			file.Entries[i].Problem = fmt.Errorf("it has %d flags, where most have %d", len(vector), length)
		}
	}
	cell := func(row, col int) string { return format.Row{Cells: vectors[row]}.Cell(col) }
	return flagGrid{NumberedWords(length), cell}, true
}

// A mark is what a cell of flags holds.
type mark int8

const (
	minus mark = iota
	zero
	one
	blank
	query // "?"
	other
)

func markOf(cell string, minConfidence *float64) mark {
	if flag, ok := format.ParseFlag(cell); ok {
		return zero + mark(flag)
	}
	x, isNumber := format.ParseNumber(cell)
	switch {
	case format.IsBlank(cell):
		return blank
	case cell == "?":
		return query
	case !isNumber || minConfidence == nil:
		return other
	case x >= float32(*minConfidence):
		return one
	}
	return zero
}

// unknownMarks says which marks leave a word open. Most words are absent from most images, so the
// commonest way of not saying yes is no. Beside it, CheXpert's −1 and Pascal VOC's 0 are doubts.
func unknownMarks(file *File, counts [other + 1]int) (isUnknown [other + 1]bool) {
	isUnknown[query] = true
	noes := counts[zero] + counts[blank]
	switch {
	case counts[minus] == 0 && counts[blank] > 0 && counts[zero] > 0:
		file.note("a blank flag is taken for absent")
	case counts[minus] == 0 || noes == 0:
	case counts[minus] > noes && min(counts[zero], counts[blank]) == 0:
		isUnknown[zero], isUnknown[blank] = true, true
		file.note("-1 is taken for absent, and 0 or a blank for unknown")
	default:
		isUnknown[minus] = true
		file.note("0 or a blank is taken for absent, and -1 for unknown")
	}
	return isUnknown
}

func readFlags(file *File, grid flagGrid, o Options) error {
	var counts [other + 1]int
	marks := make([]mark, 0, len(file.Entries)*len(grid.words))
	for row := range file.Entries {
		first := len(marks)
		for col := range grid.words {
			marks = append(marks, markOf(grid.cell(row, col), o.MinConfidence))
		}
		// A row that is all blank has not been tagged.
		file.Entries[row].Checked = slices.ContainsFunc(marks[first:], func(m mark) bool { return m != blank })
		for i := first; i < len(marks) && file.Entries[row].Checked; i++ {
			counts[marks[i]]++
		}
	}
	isUnknown, strays := unknownMarks(file, counts), 0
	for row := range file.Entries {
		entry := &file.Entries[row]
		for col := 0; col < len(grid.words) && entry.Checked; col++ {
			switch word, m := grid.words[col], marks[row*len(grid.words)+col]; {
			case m == one:
				entry.Tags = append(entry.Tags, word)
			case isUnknown[m]:
				entry.Unknown = append(entry.Unknown, word)
			case m == other:
				cell := grid.cell(row, col)
				entry.Problem = cmp.Or(entry.Problem, fmt.Errorf("column %s has %q where it needs 0 or 1", word, cell))
				if !o.IsImage(entry.Image) { // such as a row of totals
					break
				}
				if strays++; strays > 1 && isNumber(cell) {
					return fmt.Errorf("%w: %s has %s for %s; say from what value a word is present, "+
						"as with min_confidence=0.5", ErrGraded, entry.Where, cell, word)
				} else if strays > 1 && 20*strays > len(file.Entries) { // Too many to pass over as slips.
					return fmt.Errorf("%s: %w, as others do; correct them, or name the columns with tag_column=",
						entry.Where, entry.Problem)
				}
			}
		}
		entry.Checked = entry.Checked && len(entry.Unknown) < len(grid.words)
	}
	file.Words = grid.words
	return nil
}

// Flags makes a tag file of a matrix with a row for each image, and a column for each word.
func Flags(images, words []string, m *linalg.Matrix, o Options) (*File, error) {
	file := &File{Kind: "a matrix of flags", IsTable: true}
	for row, image := range images {
		file.Entries = append(file.Entries, Entry{Where: fmt.Sprintf("row %d", row+1), Image: image})
	}
	cell := func(row, col int) string {
		if x := float64(m.At(row, col)); !math.IsNaN(x) {
			return strconv.FormatFloat(x, 'g', -1, 32)
		}
		return "?"
	}
	return file, readFlags(file, flagGrid{words, cell}, o)
}
