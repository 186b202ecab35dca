package tagfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
)

var (
	sureSplitHeading = regexp.MustCompile(`^(data|dataset|eval|official)?(split|partition)(name|id)?$`)
	weakSplitHeading = regexp.MustCompile(`^(set|subset|usage|phase|stage|mode|dataset|fold)$`)
	// flagSplitHeading matches is_valid and its like. Without the "is", train is a word as well.
	flagSplitHeading = regexp.MustCompile(`^(?:is|in|for)(train|training|val|valid|validation|test)(?:set|image|img)?$`)
)

func isSideName(cell string) bool { return SideNamed(cell) != NoSide }

// splitColumn returns the column that says which side each image is on, or -1.
func (t *table) splitColumn(o Options, image int) (int, error) {
	switch o.SplitColumn {
	case "none":
		return -1, nil
	case "":
	default:
		return format.FindColumn(t.header, o.SplitColumn, t.width)
	}
	found := -1
	for col := range t.width {
		// Of is_train and is_test, the second tells test images from validation ones.
		if col != image && t.holdsSides(col, image) && (found < 0 || t.heading(col) == "istest") {
			found = col
		}
	}
	for col := range t.header {
		if found < 0 && col != image && t.mayHoldSides(col) {
			return 0, fmt.Errorf("%w whether column %s is a word or the split; say which with split_column=none "+
				"or split_column=%[2]s", ErrUnclear, t.label(col))
		}
	}
	return found, nil
}

// mayHoldSides reports whether a column of flags is headed by a side's name. Most images are not of trains.
func (t *table) mayHoldSides(col int) bool {
	side := SideNamed(t.title(col))
	if side == NoSide || !t.all(col, isFlag) {
		return false
	}
	filled, set := t.count(col, func(cell string) bool { return sideCode(cell) == "1" })
	return set < filled && (side != Train && set > 0 || 2*set > filled && set > 2)
}

func (t *table) holdsSides(col, image int) bool {
	heading, sides := t.heading(col), map[Side]bool{}
	if sureSplitHeading.MatchString(heading) {
		return t.isFilled(col)
	}
	if flagSplitHeading.MatchString(heading) {
		return t.all(col, isFlag)
	}
	if t.header == nil && t.width == 2 && strings.Contains(strings.ToLower(t.name), "partition") { // CelebA's
		return t.all(col, func(cell string) bool { return cell == "0" || cell == "1" || cell == "2" })
	}
	filled, named := 0, 0
	for _, r := range t.sample() {
		if cell := r.Cell(col); !isSideless(cell) {
			if filled++; isSideName(cell) {
				named, sides[SideNamed(cell)] = named+1, true
			}
		}
	}
	switch {
	case weakSplitHeading.MatchString(heading):
		isCode := func(cell string) bool { return slices.Contains([]string{"0", "1", "2"}, sideCode(cell)) }
		isTwo := func(cell string) bool { return sideCode(cell) == "2" }
		return named > 0 || strings.HasSuffix(heading, "set") && t.all(col, isCode) && t.any(col, isTwo)
	case t.header == nil && col < image: // as in AutoML's files
		return named == filled && t.isFilled(col)
	}
	return len(sides) > 1 && 10*named >= 9*filled && 2*filled >= len(t.sample())
}

// readSides gives each entry the side that its cell names, or stands for.
func (t *table) readSides(file *File, col int, o Options) error {
	counts := map[string]int{}
	for i, r := range t.rows {
		cell, image := r.Cell(col), file.Entries[i].Image
		if isTotal := isNumber(cell) && !looksLikeImage(image) && !o.IsImage(image); !isSideless(cell) && !isTotal {
			counts[sideCode(cell)]++
		}
	}
	sides := t.sidesOfCodes(file, col, counts)
	strays := 0
	for i, r := range t.rows {
		cell, entry := r.Cell(col), &file.Entries[i]
		if entry.Side = sides[sideCode(cell)]; entry.Side != NoSide || isSideless(cell) {
			continue
		}
		entry.Problem = fmt.Errorf("the split is %q, where it must be train, val or test "+
			"(split_column=none ignores the column)", cell)
		if strays++; strays > 1 && 20*strays > len(t.rows) { // Too many to pass over as slips.
			return fmt.Errorf("%s: %w", entry.Where, entry.Problem)
		}
	}
	return nil
}

// sideCode makes 1, 1.0 and True the same.
func sideCode(cell string) string {
	if flag, ok := format.ParseFlag(cell); ok {
		return fmt.Sprint(flag)
	}
	return strings.TrimSuffix(strings.ToLower(cell), ".0")
}

// sidesOfCodes works out what a column's values stand for: names, yes and no, or numbers in the usual order.
func (t *table) sidesOfCodes(file *File, col int, counts map[string]int) map[string]Side {
	codes := slices.Sorted(maps.Keys(counts))
	within := func(allowed ...string) bool {
		return !slices.ContainsFunc(codes, func(code string) bool { return !slices.Contains(allowed, code) })
	}
	meant := SideWithin(t.label(col))
	if match := flagSplitHeading.FindStringSubmatch(t.heading(col)); match != nil {
		meant = SideNamed(match[1])
	}
	switch {
	case meant == Train && within("0", "1"):
		return map[string]Side{"1": Train, "0": Test}
	case meant != NoSide && within("0", "1"):
		return map[string]Side{"0": Train, "1": meant}
	case len(codes) == 2 && within("0", "1", "2", "3"):
		if counts[codes[0]] < counts[codes[1]] {
			slices.Reverse(codes)
		}
		file.note("column %s is the split: %s, the commoner, is train, and %s is test",
			t.label(col), codes[0], codes[1])
		return map[string]Side{codes[0]: Train, codes[1]: Test}
	case len(codes) == 3 && (within("0", "1", "2") || within("1", "2", "3")) && t.heading(col) != "fold":
		file.note("column %s is the split: %s is train, %s is val and %s is test",
			t.label(col), codes[0], codes[1], codes[2])
		return map[string]Side{codes[0]: Train, codes[1]: Validation, codes[2]: Test}
	case len(codes) == 1 && within("0", "1", "2"): // a part of a set that is numbered as CelebA is
		return map[string]Side{"0": Train, "1": Validation, "2": Test}
	}
	sides := map[string]Side{}
	for _, code := range codes {
		sides[code] = SideNamed(code)
	}
	return sides
}
