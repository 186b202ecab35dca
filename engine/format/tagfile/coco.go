package tagfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/engine/format"
)

// COCO is the Kind of a COCO file.
const COCO = "COCO"

// A cocoID is a number or, in some sets, a string.
type cocoID string

func (id *cocoID) UnmarshalJSON(raw []byte) error {
	*id = cocoID(strings.Trim(string(raw), `"`))
	return nil
}

type cocoImage struct {
	ID       cocoID   `json:"id"`
	File     string   `json:"file_name"`
	URL      string   `json:"coco_url"`
	Negative []cocoID `json:"neg_category_ids"` // LVIS checks only some categories in each image
}

type cocoCategory struct {
	ID    cocoID `json:"id"`
	Name  string `json:"name"`
	Above string `json:"supercategory"`
}

type cocoAnnotation struct {
	Image    cocoID           `json:"image_id"`
	Category cocoID           `json:"category_id"`
	Segments []cocoAnnotation `json:"segments_info"` // of a panoptic file
}

func isCOCO(parts []format.Member) bool {
	images, _ := find(parts, "images")
	return images.IsListOf("{]")
}

// readCOCO tags each image with the categories of the objects in it.
func readCOCO(parts []format.Member) (*File, error) {
	var (
		images      []cocoImage
		categories  []cocoCategory
		annotations []cocoAnnotation
	)
	lists := map[string]any{"images": &images, "categories": &categories, "annotations": &annotations}
	for _, part := range parts {
		if list, wanted := lists[part.Key]; wanted {
			if err := json.Unmarshal(part.Value, list); err != nil {
				return nil, fmt.Errorf("its %s are not those of a COCO instances file: %w", part.Key, err)
			}
		}
	}
	if len(categories) == 0 {
		return nil, errors.New("this COCO file has no categories; use an instances file, not captions")
	}
	file, words, entries := &File{Kind: COCO}, map[cocoID]string{}, map[cocoID]int{}
	for _, category := range categories {
		words[category.ID] = format.Word(category.Name)
	}
	for i, image := range images {
		if _, seen := entries[image.ID]; seen {
			return nil, fmt.Errorf("two images have the id %s; give each its own", image.ID)
		}
		entries[image.ID] = i
		entry := Entry{Where: "image " + string(image.ID), Image: cmp.Or(image.File, image.URL)}
		entry.Checked, entry.Partial = len(annotations) > 0, image.Negative != nil // A test set's file has none.
		for _, id := range image.Negative {
			entry.Absent = append(entry.Absent, words[id])
		}
		file.Entries = append(file.Entries, entry)
	}
	used := map[cocoID]bool{}
	for i, annotation := range annotations {
		objects := annotation.Segments
		if objects == nil {
			objects = annotations[i : i+1]
		}
		for _, object := range objects {
			at, known := entries[annotation.Image]
			word := words[object.Category]
			if used[object.Category] = true; !known || word == "" {
				return nil, fmt.Errorf("annotation %d has image_id %s and category_id %s, "+
					"and the file does not list both", i+1, annotation.Image, object.Category)
			}
			if entry := &file.Entries[at]; !slices.Contains(entry.Tags, word) {
				entry.Tags = append(entry.Tags, word)
			}
		}
	}
	for _, category := range categories {
		// Roboflow lists the group that its classes are in as a category too.
		isGroup := category.Above == "none" && !used[category.ID] &&
			slices.ContainsFunc(categories, func(c cocoCategory) bool { return c.Above == category.Name })
		if word := words[category.ID]; word != "" && !isGroup {
			file.Words = append(file.Words, word)
		}
	}
	return file, nil
}
