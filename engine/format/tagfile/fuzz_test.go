package tagfile

import (
	"slices"
	"testing"
)

// Whatever the input, the readers return an error or entries with no empty tag.
func FuzzTags(f *testing.F) {
	for _, text := range usualTagFiles() {
		f.Add(text)
	}
	for _, text := range []string{
		"2\nsky sea\na.jpg 1 -1\nb.jpg -1 1\n", "a.jpg\t1,0,0\nb.jpg\t0,1,1\n", "a.jpg,1,2,30,40,sky\nb.jpg,,,,,\n",
		"a.jpg 1,2,3,4,0 5,6,7,8,1\n", "image,tag,confidence,is_valid\na,sky,1,True\na,sea,0,True\nb,sea,1,False\n",
		"ImageID,Source,LabelName,Confidence\na,x,/m/1,1\na,x,/m/2,0\n", "SourceFile,TagsList\na,\"A/b, A/c\"\n",
		"image,tag,state,origin,split\n,sky,,,\na,sky,absent,user,train\nb,,unknown,,test\n",
		`<annotations><image name="a"><tag label="sky"/></image></annotations>`,
		`<annotation><filename>a</filename><object><name>sky</name><difficult>1</difficult></object></annotation>`,
		`[{"data": {"image": "a"}, "annotations": [{"result": [{"value": {"taxonomy": [["x", "sky"]]}}]}]}]`,
		`{"file": "a", "objects": [{"label": "sky", "score": 1}], "choice": {"choices": ["sea"]}}`,
		`{"train": {"a": ["sky"]}, "test": [{"image": "b", "tags": []}]}`, `{"sky": ["a", "b"], "sea": ["b"]}`,
		`{"imagePath": "a", "shapes": [{"label": "sky"}], "flags": {"sea": true}}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse(text, "tags.csv", testOptions(Options{}))
		if err != nil {
			return
		}
		for _, entry := range file.Entries {
			if slices.Contains(entry.Tags, "") {
				t.Fatalf("%s has an empty tag", entry.Where)
			}
		}
	})
}
