package tagfile

import "egsh/engine/format"

// readLabelMe reads the file that LabelMe keeps for one photo: the labels of its shapes, and the flags that are set.
func readLabelMe(parts []format.Member) *File {
	image, _ := find(parts, "imagePath")
	shapes, _ := find(parts, "shapes")
	flags, _ := find(parts, "flags")
	entry := Entry{Where: "imagePath", Image: image.Text(), Checked: true}
	for _, shape := range shapes.Members() {
		label, _ := find(shape.Members(), "label")
		entry.Tags = append(entry.Tags, label.Text())
	}
	for _, flag := range flags.Members() {
		if flag.Text() == "true" && flag.Key != "__ignore__" {
			entry.Tags = append(entry.Tags, flag.Key)
		}
	}
	entry.Tags = format.CleanTags(entry.Tags)
	return &File{Kind: LabelMe, Entries: []Entry{entry}}
}

// LabelMe is the Kind of LabelMe's JSON.
const LabelMe = "LabelMe"
