package loader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/format"
	"egsh/engine/work"
)

// The cross-media paper keeps tags with 50 of the 25,000 photos, and trains on half.
const (
	mirflickrPhotosPerTag = 500
	mirflickrTestShare    = 0.5
)

var mirflickrPhoto = regexp.MustCompile(`^im(\d+)\.jpg$`)

// mirflickrPhotos returns the folder that holds the photos and meta/tags, if there is one.
func mirflickrPhotos(path string) string {
	for _, folder := range []string{filepath.Join(path, "mirflickr"), path} {
		if isFolder(filepath.Join(folder, "meta", "tags")) {
			return folder
		}
	}
	return ""
}

func isMIRFlickr(path string) bool { return mirflickrPhotos(path) != "" }

// readMIRFlickr learns from the users' tags and is judged by the annotated concepts.
func readMIRFlickr(ctx context.Context, root string, o *options) (*draft, error) {
	folder := mirflickrPhotos(root)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var numbers []int
	for _, entry := range entries {
		if match := mirflickrPhoto.FindStringSubmatch(entry.Name()); match != nil {
			number, _ := strconv.Atoi(match[1]) // The pattern allows only digits.
			numbers = append(numbers, number)
		}
	}
	if len(numbers) == 0 {
		return nil, fmt.Errorf("%s has MIRFlickr's tags, but no photos named like im1.jpg", folder)
	}
	slices.Sort(numbers)
	d := &draft{
		description: "MIRFLICKR, collected and annotated by Huiskes and Lew (MIR 2008); " +
			"photos and tags by their Flickr photographers",
		testShare: mirflickrTestShare,
		minCount:  max(2, int(mirflickrTestShare*float64(len(numbers)))/mirflickrPhotosPerTag),
		judged:    true, items: make([]item, len(numbers)),
	}
	encoding := o.text("encoding")
	work.For(ctx, len(numbers), func(row int) {
		id := "im" + strconv.Itoa(numbers[row])
		list := filepath.Join(folder, "meta", "tags", fmt.Sprintf("tags%d.txt", numbers[row]))
		tags, err := format.ReadList(list, encoding)
		image := dataset.Image{ID: id, Path: filepath.Join(folder, id+".jpg")}
		d.items[row] = item{Image: image, tags: format.Words(tags), problem: err}
	})
	if o.texts("truth") == nil {
		if err := d.readConcepts(folder, numbers, o.flag("strict")); err != nil {
			return nil, err
		}
	}
	d.hashPhotos(ctx)
	return d, nil
}

// readConcepts reads CONCEPT.txt, or the stricter CONCEPT_r1.txt, each a list of photo numbers.
func (d *draft) readConcepts(photos string, numbers []int, strict bool) error {
	var folder string
	for _, parent := range []string{photos, filepath.Join(photos, "..")} {
		for _, name := range []string{"mirflickr25k_annotations_v080", "annotations"} {
			if isFolder(filepath.Join(parent, name)) {
				folder = filepath.Join(parent, name)
			}
		}
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("MIRFlickr's concepts are missing; "+
			"unpack them into a folder named annotations beside %s, or give truth=FILE", photos)
	}
	for _, entry := range entries {
		concept, isList := strings.CutSuffix(entry.Name(), ".txt")
		if !isList || photo.Stray(entry.Name()) || strings.HasSuffix(concept, "_r1") ||
			strings.EqualFold(concept, "readme") {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if stricter := filepath.Join(folder, concept+"_r1.txt"); strict && exists(stricter) {
			path = stricter
		}
		text, err := format.ReadText(path, format.UTF8)
		if err != nil {
			return err
		}
		for line, field := range format.Lines(text) {
			number, err := strconv.Atoi(field)
			if err != nil {
				return fmt.Errorf("%s: line %d: %q is not a photo's number", path, line, field)
			}
			if row, present := slices.BinarySearch(numbers, number); present {
				d.items[row].truth = append(d.items[row].truth, format.Word(concept))
			}
		}
	}
	return nil
}
