package tagfile

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"egsh/engine/format"
)

// Labels is the Kind of the file that export labels writes.
const Labels = "egsh labels"

// LabelsHeader heads that file, which has a row for each word that something is known of in each image.
//
// The state is present, absent or unknown, the origin is file, user or model, and the split is train, test
// or untagged. A row with no image declares a word. A row with no tag only lists its image or, if its state
// is unknown or absent, says so of all the words that the image has no row for.
var LabelsHeader = []string{"image", "tag", "state", "origin", "split"}

func isLabelsHeader(header []string) bool {
	return !slices.ContainsFunc(LabelsHeader, func(heading string) bool { return columnOf(header, heading) < 0 })
}

func readLabels(rows iter.Seq2[format.Row, error], header []string, o Options) (*File, error) {
	file := &File{Kind: Labels, IsTable: true, IsExact: o.SplitColumn != "none"}
	var columns [5]int
	for i, heading := range LabelsHeader {
		columns[i] = columnOf(header, heading)
	}
	for r, err := range rows {
		if err != nil {
			return nil, err
		}
		word, split := format.Word(r.Cell(columns[1])), r.Cell(columns[4])
		state, origin := format.Word(r.Cell(columns[2])), format.Word(r.Cell(columns[3]))
		entry := Entry{Where: "line " + strconv.Itoa(r.Line), Image: r.Cell(columns[0]), Checked: isSideName(split)}
		if entry.Image == "" {
			file.Words = append(file.Words, format.CleanTags([]string{word})...)
			continue
		}
		if file.IsExact {
			entry.Side = SideNamed(split)
		}
		switch {
		case !isSideName(split) && !isSideless(split):
			entry.Problem = fmt.Errorf("the split is %q, where it must be train, test or untagged", split)
		case !slices.Contains([]string{"", "file", "user", "model"}, origin):
			entry.Problem = fmt.Errorf("the origin is %q, where it must be file, user or model", origin)
		case word == "":
			entry.Partial = state == "unknown"
		case state == "present" || state == "":
			entry.Tags = []string{word}
		case state == "absent":
			entry.Absent = []string{word}
		case state == "unknown":
			entry.Unknown = []string{word}
		default:
			entry.Problem = fmt.Errorf("the state is %q, where it must be present, absent or unknown", state)
		}
		if entry.SaysAnything() && file.IsExact { // A row added by hand may give no split.
			entry.Side = cmp.Or(entry.Side, Train)
		}
		if state == "absent" || word != "" && state != "unknown" {
			entry.Origin = origin
		}
		file.Entries = append(file.Entries, entry)
	}
	return file, nil
}
