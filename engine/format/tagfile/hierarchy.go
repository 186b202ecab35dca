package tagfile

import (
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
)

// pathMarks part the levels of a keyword in the fields that photo managers keep paths in.
var pathMarks = map[string]string{
	"hierarchicalsubject": "|", "hierarchicalkeywords": "|", "catalogsets": "|", "tagslist": "/", "lastkeywordxmp": "/",
}

// exiftoolGroup matches what exiftool -G puts before a heading, such as XMP-lr:.
var exiftoolGroup = regexp.MustCompile(`^.*:`)

func (t *table) isExiftool() bool { return columnOf(t.header, "sourcefile") >= 0 }

func isKeywordHeading(heading string) bool {
	heading = exiftoolGroup.ReplaceAllString(heading, "")
	return pathMarks[heading] != "" || heading == "subject" || heading == "keywords" || heading == "xpkeywords"
}

func (t *table) pathMark(col int) string {
	if mark := pathMarks[exiftoolGroup.ReplaceAllString(t.heading(col), "")]; mark != "" {
		return mark
	} else if t.any(col, func(cell string) bool { return strings.Contains(cell, " > ") }) {
		return " > "
	}
	return "|"
}

func pathsIn(cell string) []string {
	mark := ","
	if strings.Contains(cell, ";") {
		mark = ";"
	}
	paths, _ := splitCell(cell, mark) // What is no list has no paths, and is refused later.
	return paths
}

// holdsPaths reports whether a column's keywords are paths such as Nature|sky. Unless its heading says so,
// most must be, some cell must list several, and no root may also be a leaf, as in a list parted by bars.
func (t *table) holdsPaths(col int) bool {
	if pathMarks[exiftoolGroup.ReplaceAllString(t.heading(col), "")] != "" {
		return true
	}
	mark, roots, leaves := t.pathMark(col), map[string]bool{}, map[string]bool{}
	all, deep, several := 0, 0, mark != "|"
	for _, r := range t.sample() {
		paths := pathsIn(r.Cell(col))
		all, several = all+len(paths), several || len(paths) > 1
		for _, path := range paths {
			if levels := format.Words(strings.Split(path, mark)); len(levels) > 1 {
				deep, roots[levels[0]], leaves[levels[len(levels)-1]] = deep+1, true, true
			}
		}
	}
	for root := range roots {
		if leaves[root] {
			return false
		}
	}
	return several && 2*deep > all && len(roots) < deep
}

func (t *table) leavesOfPaths(col int) func(cell string) ([]string, bool) {
	mark := t.pathMark(col)
	return func(cell string) ([]string, bool) {
		paths := format.CleanTags(pathsIn(cell))
		for i, path := range paths {
			levels := strings.Split(path, mark)
			paths[i] = levels[len(levels)-1]
		}
		return paths, len(paths) > 0
	}
}

// ancestors returns, by row, the levels above the leaves of its paths, which photo managers repeat as flat keywords.
func (t *table) ancestors(columns []int) map[int][]string {
	above := map[int][]string{}
	for _, col := range columns {
		if len(columns) == 1 || !t.holdsPaths(col) {
			continue
		}
		mark := t.pathMark(col)
		for i, r := range t.rows {
			var inner, leaves []string
			for _, path := range format.CleanTags(pathsIn(r.Cell(col))) {
				levels := format.Words(strings.Split(path, mark))
				inner, leaves = append(inner, levels[:len(levels)-1]...), append(leaves, levels[len(levels)-1])
			}
			isLeaf := func(level string) bool { return slices.Contains(leaves, level) }
			above[i] = append(above[i], slices.DeleteFunc(inner, isLeaf)...)
		}
	}
	return above
}
