package loader

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// A rowSet is the fingerprint of a set of rows: the sum of their random numbers, and how many they are.
type rowSet struct {
	sum  uint64
	size int
}

func (s *rowSet) add(row int) {
	s.sum += rand.NewPCG(uint64(row), 0).Uint64()
	s.size++
}

// firmMatch is the fewest images on which a column does not equal a word by chance.
const firmMatch = 5

// trainingTags are all that a search for leaks may see of the tags.
type trainingTags struct {
	rows  []int
	words map[rowSet]int // a word's place in the vocabulary, by the training rows that have it
}

func newTrainingTags[Word comparable](rows []int, vocabulary []Word, tagsOf func(row int) []Word) trainingTags {
	byWord := map[Word]rowSet{}
	for _, row := range rows {
		tags := tagsOf(row)
		for i, word := range tags {
			if set := byWord[word]; !slices.Contains(tags[:i], word) {
				set.add(row)
				byWord[word] = set
			}
		}
	}
	t := trainingTags{rows, map[rowSet]int{}}
	for place, word := range vocabulary {
		if set := byWord[word]; set.size > 0 && set.size < len(rows) {
			t.words[set] = place
		}
	}
	return t
}

// flagColumns returns the columns that hold only 1 and 0 or −1 in the training rows, and where each is 1.
func (t trainingTags) flagColumns(m *linalg.Matrix) map[int]rowSet {
	binary, ones := dataset.Sequence(m.Cols), make([]rowSet, m.Cols)
	for i := 0; i < len(t.rows) && len(binary) > 0; i++ {
		values := m.Row(t.rows[i])
		binary = slices.DeleteFunc(binary, func(col int) bool {
			if values[col] == 1 {
				ones[col].add(t.rows[i])
				return false
			}
			return values[col] != 0 && values[col] != -1
		})
	}
	flags := map[int]rowSet{}
	for _, col := range binary {
		flags[col] = ones[col]
	}
	return flags
}

// labelColumns returns the columns that equal a word's tags, and those of them that are the tags, copied in.
//
// Among many flags, true features equal words too: a protein's motif may decide its family. So the matches
// are a leak only if nearly every word has one, or they are most of the flags, or they follow the words' order.
func (t trainingTags) labelColumns(m *linalg.Matrix) (matches, leaks []int) {
	flags, matched, varying := t.flagColumns(m), map[rowSet]bool{}, 0
	var firm []int
	for col := range m.Cols {
		ones := flags[col]
		if ones.size > 0 && ones.size < len(t.rows) {
			varying++
		}
		if _, isWord := t.words[ones]; isWord {
			if matches, matched[ones] = append(matches, col), true; ones.size >= firmMatch {
				firm = append(firm, col)
			}
		}
	}
	if len(matches) == 0 {
		return nil, nil
	}
	if 10*len(matched) < 9*len(t.words) && 2*len(matches) <= varying {
		firm = inWordOrder(firm, func(col int) int { return t.words[flags[col]] })
	} else if len(firm) == 0 || len(matches) == varying {
		firm = matches
	}
	if len(firm) == 0 {
		return matches, nil
	}
	// The block goes on through rare words, and through those that only test images have.
	isLabel := func(col int) bool {
		ones, isFlags := flags[col]
		return isFlags && (matched[ones] || ones.size == 0)
	}
	first, last := firm[0], firm[len(firm)-1]
	for isLabel(first - 1) {
		first--
	}
	for isLabel(last + 1) {
		last++
	}
	for col := first; col <= last; col++ {
		if isLabel(col) {
			leaks = append(leaks, col)
		}
	}
	return matches, leaks
}

// inWordOrder keeps the columns that are among three in a row that equal three words in a row.
func inWordOrder(columns []int, wordOf func(col int) int) (kept []int) {
	for i := 0; i+2 < len(columns); i++ {
		run := columns[i : i+3]
		if run[2] == run[0]+2 && wordOf(run[1]) == wordOf(run[0])+1 && wordOf(run[2]) == wordOf(run[0])+2 {
			kept = append(kept, run...)
		}
	}
	slices.Sort(kept)
	return kept
}

// withoutLabels returns a feature's values less the columns that give the answer away.
func withoutLabels(ctx context.Context, f dataset.Feature, tags trainingTags, keep bool) (*linalg.Matrix, error) {
	m := f.Values
	matches, leaks := tags.labelColumns(m)
	if len(leaks) == 0 {
		if len(matches) > 0 {
			work.Note(ctx, "%s has %s equal to a word's training tags, scattered among other flags: kept as features",
				f.Name, count(len(matches), "column"))
		}
		return m, nil
	}
	found := fmt.Sprintf("%s has %s equal to a word's tags (between columns %d and %d, counting from 1)",
		f.Name, count(len(leaks), "column"), leaks[0]+1, leaks[len(leaks)-1]+1)
	if keep {
		work.Note(ctx, "%s: kept, which flatters every score", found)
		return m, nil
	}
	if len(leaks) == m.Cols {
		return nil, fmt.Errorf("%s, and no others; give features that are not the tags", found)
	}
	work.Note(ctx, "%s: left out (keep_leaks=true keeps them)", found)
	return withoutColumns(m, leaks), nil
}

// labelHeading matches the heading of a column of class numbers, which no comparison with one word's tags finds.
var labelHeading = regexp.MustCompile(`^(label|class|target|category)([ _]?(id|idx|index))?$`)

// withoutClasses returns a table's values less any columns that are headed as classes.
func withoutClasses(ctx context.Context, table *format.Labelled, keep bool) *linalg.Matrix {
	var leaks []int
	for col, heading := range table.Columns {
		if labelHeading.MatchString(format.Word(heading)) {
			leaks = append(leaks, col)
		}
	}
	if keep || leaks == nil || len(leaks) == table.Values.Cols {
		return table.Values
	}
	work.Note(ctx, "not features, so left out (keep_leaks=true keeps them): %s",
		examples(dataset.Pick(table.Columns, leaks)))
	return withoutColumns(table.Values, leaks)
}

func withoutColumns(m *linalg.Matrix, leaks []int) *linalg.Matrix {
	rest := linalg.NewMatrix(m.Rows, m.Cols-len(leaks))
	for row := range m.Rows {
		values, into, from := m.Row(row), rest.Row(row), 0
		for _, leak := range leaks {
			into, from = into[copy(into, values[from:leak]):], leak+1
		}
		copy(into, values[from:])
	}
	return rest
}

func (d *draft) dropLabelColumns(ctx context.Context, keep bool) (err error) {
	if len(d.own) == 0 {
		return nil
	}
	train := slices.DeleteFunc(dataset.Sequence(len(d.items)), func(row int) bool {
		return d.items[row].role() != dataset.Training
	})
	tags := newTrainingTags(train, d.candidateWords(d.trainingCounts()), func(row int) []string {
		return d.items[row].tags
	})
	for i, f := range d.own {
		if d.own[i].Values, err = withoutLabels(ctx, f, tags, keep); err != nil {
			return err
		}
	}
	return nil
}
