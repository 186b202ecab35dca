package tagfile

import (
	"fmt"
	"regexp"
	"slices"

	"egsh/engine/format"
)

var (
	sureConfidence = regexp.MustCompile(`^(conf|confidences?|prob|probs|probability|probabilities|certainty)$`)
	probability    = regexp.MustCompile(`^p$`)
	// probability and weakConfidence grade a tag only where each has its own row, or its own place in a list.
	weakConfidence = regexp.MustCompile(`^(p|scores?|value|(is)?present|presence|answer|verified|relevance|positive)$`)
	verdictHeading = regexp.MustCompile(`^(label|y|target|truth|gt|flag)$`)
)

// isUneven reports whether some word has different cells in a column, as it cannot if they number the classes.
func (t *table) isUneven(col int) bool {
	for other := range t.header {
		if !t.holdsTags(other) && !slices.Contains([]string{"attribute", "name"}, t.heading(other)) {
			continue
		}
		cells := map[string]string{}
		for _, r := range t.sample() {
			if cell, seen := cells[r.Cell(other)]; seen && cell != r.Cell(col) {
				return true
			}
			cells[r.Cell(other)] = r.Cell(col)
		}
	}
	return false
}

// confidenceColumn returns the one of some columns that grades the tags, or -1.
func (t *table) confidenceColumn(columns []int, repeats bool) int {
	for _, heading := range []*regexp.Regexp{sureConfidence, probability, weakConfidence} {
		for _, col := range columns {
			if heading.MatchString(t.heading(col)) && t.all(col, listsOnly(isGrade)) &&
				(heading == sureConfidence || repeats || t.any(col, isBracketed)) {
				return col
			}
		}
	}
	for _, col := range columns { // as in image,concept,label
		if repeats && verdictHeading.MatchString(t.heading(col)) && t.all(col, isFlag) && t.isUneven(col) {
			return col
		}
	}
	return -1
}

// grade keeps the tags that are sure enough, given one confidence for them all or a list with one for each.
// A confidence of 0 is a checked absence, and any other below the least that counts leaves the word open.
func (e *Entry) grade(cell string, o Options) error {
	grades, tags := []string{cell}, e.Tags
	if !isGrade(cell) {
		if grades = format.ListItems(cell); len(grades) != len(tags) {
			return fmt.Errorf("%.40q is not a confidence for each of its %d tags", cell, len(tags))
		}
	}
	e.Tags = nil
	for i, tag := range tags {
		grade := grades[min(i, len(grades)-1)]
		switch m := markOf(grade, o.MinConfidence); {
		case m == one, m == blank:
			e.Tags = append(e.Tags, tag)
		case m == other && !isNumber(grade):
			return fmt.Errorf("the confidence %.40q is not a number", grade)
		case m == other:
			return fmt.Errorf("%w, here by %s; say from what confidence a tag counts, as with min_confidence=0.5",
				ErrGraded, grade)
		case m != query && isFlag(grade):
			e.Absent = append(e.Absent, tag)
		default:
			e.Unknown = append(e.Unknown, tag)
		}
	}
	return nil
}
