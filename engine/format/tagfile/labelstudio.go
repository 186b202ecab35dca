package tagfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/format"
)

const labelStudio = "Label Studio"

// labelStudioKey matches the keys under which Label Studio's controls keep the names that were chosen.
var labelStudioKey = regexp.MustCompile(
	`"(choices|taxonomy|(rectangle|polygon|brush|keypoint|ellipse|bitmask|vector)labels)"\s*:\s*\[`)

// isLabelStudio reports whether a table is an export as CSV, TSV or JSON-MIN.
func (t *table) isLabelStudio() bool {
	return columnOf(t.header, "annotationid") >= 0 && columnOf(t.header, "annotator") >= 0
}

func isLabelStudioCell(cell string) bool {
	return format.IsJSON(cell) && labelStudioKey.MatchString(cell) && json.Valid([]byte(cell))
}

// labelStudioCell returns the names in a control's value, or in a list of regions.
func labelStudioCell(cell string) ([]string, bool) {
	if cell == "" || cell[0] != '{' && cell[0] != '[' || !isLabelStudioCell(cell) {
		return nil, false
	}
	values := []format.Member{{Value: []byte(cell)}}
	if values[0].IsList() {
		values = values[0].Members()
	}
	var names []string
	for _, value := range values {
		names = append(names, chosenNames(value)...)
	}
	return names, true
}

// chosenNames reads one control's value. A choice from a taxonomy is a path, whose leaf is the name.
func chosenNames(value format.Member) (names []string) {
	for _, m := range value.Members() {
		if m.Key != "choices" && m.Key != "taxonomy" && !strings.HasSuffix(m.Key, "labels") {
			continue
		}
		for _, name := range m.Members() {
			if path := name.Members(); len(path) > 0 {
				name = path[len(path)-1]
			}
			names = append(names, name.Text())
		}
	}
	return names
}

func isLabelStudioTask(task []format.Member) bool {
	data, _ := find(task, "data")
	return data.IsObject() && (has(task, "annotations") || has(task, "completions"))
}

type labelStudioAnnotation struct {
	Cancelled   bool `json:"was_cancelled"`
	GroundTruth bool `json:"ground_truth"`
	Result      []struct {
		Control string          `json:"from_name"`
		Value   json.RawMessage `json:"value"`
	} `json:"result"`
}

// readLabelStudio reads the full JSON export. Predictions, drafts and skipped tasks tag nothing, and an
// annotation that is marked as the ground truth outranks the others. tag_column chooses among the controls.
func readLabelStudio(tasks []format.Member, o Options) (*File, error) {
	file := &File{Kind: labelStudio, IsTable: true}
	for i, task := range tasks {
		var parsed struct {
			Data        json.RawMessage         `json:"data"`
			Annotations []labelStudioAnnotation `json:"annotations"`
			Completions []labelStudioAnnotation `json:"completions"` // their name before version 1
		}
		entry := Entry{Where: fmt.Sprintf("task %d", i+1)}
		if err := json.Unmarshal(task.Value, &parsed); err != nil {
			return nil, fmt.Errorf("%s is not one of Label Studio's: %w", entry.Where, err)
		}
		entry.Image, entry.Side = imageOfTask(format.Member{Value: parsed.Data}.Members(), o)
		annotations := slices.Concat(parsed.Annotations, parsed.Completions)
		hasTruth := slices.ContainsFunc(annotations, func(a labelStudioAnnotation) bool { return a.GroundTruth })
		for _, annotation := range annotations {
			if annotation.Cancelled || hasTruth && !annotation.GroundTruth {
				continue
			}
			entry.Checked = true
			for _, result := range annotation.Result {
				if o.TagColumns == nil || slices.Contains(o.TagColumns, result.Control) {
					names := chosenNames(format.Member{Value: result.Value})
					entry.Tags = append(entry.Tags, format.CleanTags(names)...)
				}
			}
		}
		file.Entries = append(file.Entries, entry)
	}
	return file, nil
}

func imageOfTask(data []format.Member, o Options) (image string, side Side) {
	var headed string
	for _, m := range data {
		switch text := m.Text(); {
		case m.Key == o.ImageColumn, o.ImageColumn == "" && image == "" && m.Value[0] == '"' && o.IsImage(text):
			image = text
		case format.IsImageHeading(m.Key):
			headed = text
		case m.Key == cmp.Or(o.SplitColumn, "split"):
			side = SideNamed(text)
		}
	}
	return cmp.Or(image, headed), side
}
