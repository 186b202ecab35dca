package tagfile

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/format"
)

// OpenImages is the Kind of Open Images' files of labels and of boxes.
const OpenImages = "Open Images"

func isOpenImagesHeader(header []string) bool {
	return columnOf(header, "imageid") >= 0 && columnOf(header, "labelname") >= 0 && columnOf(header, "confidence") >= 0
}

// namesOpenImagesColumns reports whether the options ask for nothing but the usual reading.
func namesOpenImagesColumns(o Options) bool {
	return slices.Contains([]string{"", "labelname"}, format.Plain(strings.Join(o.TagColumns, ","))) &&
		slices.Contains([]string{"", "imageid"}, format.Plain(o.ImageColumn)) && o.SplitColumn == ""
}

// readOpenImages reads a row for each image and class. People checked only some classes in each image, so
// where a file has absences, the classes that it does not mention are unknown. Rows for photos that were not
// downloaded, which may be millions, are not kept.
func readOpenImages(rows iter.Seq2[format.Row, error], header []string, path string, o Options) (*File, error) {
	image, class := columnOf(header, "imageid"), columnOf(header, "labelname")
	confidence := columnOf(header, "confidence")
	file, hasAbsences := &File{Kind: OpenImages, IsTable: true}, false
	id, isHere, elsewhere := "", false, 0
	for r, err := range rows {
		if err != nil {
			return nil, err
		}
		if r.Cell(image) != id {
			if id, isHere = r.Cell(image), o.IsImage(r.Cell(image)); !isHere {
				elsewhere++
			}
		}
		if flag, ok := format.ParseFlag(r.Cell(confidence)); ok && flag == 0 {
			hasAbsences = true
		}
		if !isHere {
			continue
		}
		entry := Entry{Where: "line " + strconv.Itoa(r.Line), Image: id}
		entry.Tags = format.CleanTags([]string{r.Cell(class)})
		if err := entry.grade(r.Cell(confidence), o); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Where, err)
		}
		file.Entries = append(file.Entries, entry)
	}
	if len(file.Entries) == 0 {
		return nil, fmt.Errorf("%w (the last is %.40q); check the folder", ErrNoImages, id)
	}
	if elsewhere > 0 {
		file.note("images that it lists, but that are not in the folder: %d", elsewhere)
	}
	for i := range file.Entries {
		file.Entries[i].Partial = hasAbsences
	}
	if o.Numbered {
		return file, nil
	}
	for _, names := range classDescriptionsNear(path) {
		read, err := ReadNames(names, o.Encoding)
		if err != nil {
			return nil, err
		}
		_ = file.Name(read) // Another release's classes may name none of these.
	}
	return file, nil
}

var classDescriptions = regexp.MustCompile(`(?i)(class[-_]descriptions.*|^classes|^dict)\.csv$`)

// classDescriptionsNear finds the files of class names: beside a file, above it, or where FiftyOne puts them.
func classDescriptionsNear(path string) (found []string) {
	for _, near := range []string{".", "..", "../metadata"} {
		folder := filepath.Join(filepath.Dir(path), near)
		entries, _ := os.ReadDir(folder) // What cannot be listed holds none.
		for _, entry := range entries {
			if classDescriptions.MatchString(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
				found = append(found, filepath.Join(folder, entry.Name()))
			}
		}
		if found != nil {
			break
		}
	}
	return found
}
