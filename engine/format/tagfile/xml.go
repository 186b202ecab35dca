package tagfile

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"

	"egsh/engine/format"
)

// The Kinds of XML.
const (
	VOC  = "Pascal VOC"
	CVAT = "CVAT"
)

func parseXML(text string) (*File, error) {
	decoder := format.XMLDecoder(text)
	for {
		token, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("it is not valid XML: %w", err)
		}
		switch root, isElement := token.(xml.StartElement); {
		case root.Name.Local == "annotation":
			return readVOC(decoder, &root)
		case root.Name.Local == "annotations":
			return readCVAT(decoder, &root)
		case isElement:
			return nil, fmt.Errorf("%w: XML that starts with <%s> is neither Pascal VOC's nor CVAT's",
				ErrNoImages, root.Name.Local)
		}
	}
}

// readVOC reads the objects of one photo, but not their parts. As in the challenge, a class whose
// objects are all difficult is neither present nor absent.
func readVOC(decoder *xml.Decoder, root *xml.StartElement) (*File, error) {
	var annotation struct {
		File    string `xml:"filename"`
		Objects []struct {
			Name      string `xml:"name"`
			Difficult string `xml:"difficult"`
			Deleted   string `xml:"deleted"` // in MIT's LabelMe
		} `xml:"object"`
	}
	if err := decoder.DecodeElement(&annotation, root); err != nil {
		return nil, err
	}
	entry := Entry{Where: "filename", Image: strings.TrimSpace(annotation.File), Checked: true}
	for _, object := range annotation.Objects {
		difficult, _ := format.ParseFlag(strings.TrimSpace(object.Difficult))
		switch word := format.Word(object.Name); {
		case word == "" || strings.TrimSpace(object.Deleted) == "1":
		case difficult == 1:
			entry.Unknown = append(entry.Unknown, word)
		default:
			entry.Tags = append(entry.Tags, word)
		}
	}
	return &File{Kind: VOC, Entries: []Entry{entry}}, nil
}

// readCVAT reads "CVAT for images 1.1": the labels of each image's tags and shapes. The file lists every
// frame of a task, done or not, so one with neither is untagged.
func readCVAT(decoder *xml.Decoder, root *xml.StartElement) (*File, error) {
	var export struct {
		Images []struct {
			Name   string `xml:"name,attr"`
			Subset string `xml:"subset,attr"`
			Marks  []struct {
				Label string `xml:"label,attr"`
			} `xml:",any"`
		} `xml:"image"`
		Tracks []struct{} `xml:"track"`
	}
	if err := decoder.DecodeElement(&export, root); err != nil {
		return nil, err
	}
	if len(export.Images) == 0 && len(export.Tracks) > 0 {
		return nil, errors.New("it holds CVAT's tracks through a video; export it as CVAT for images")
	}
	file := &File{Kind: CVAT}
	for i, image := range export.Images {
		entry := Entry{Where: fmt.Sprintf("image %d", i+1), Image: image.Name, Side: SideNamed(image.Subset)}
		for _, mark := range image.Marks {
			entry.Tags = append(entry.Tags, mark.Label)
		}
		entry.Tags = format.CleanTags(entry.Tags)
		file.Entries = append(file.Entries, entry)
	}
	return file, nil
}
