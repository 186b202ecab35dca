package tagfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func isTestImage(name string) bool {
	return slices.Contains([]string{"a", "b", "old mill", "1"}, strings.TrimSuffix(name, ".jpg"))
}

func testOptions(o Options) Options {
	o.IsImage = isTestImage
	return o
}

// summary gives each image's sorted tags and split, or the first thing wrong.
func summary(text string, o Options) string {
	file, err := parse(text, "tags.csv", testOptions(o))
	if err != nil {
		return err.Error()
	}
	tags := map[string][]string{}
	for _, entry := range file.Entries {
		if entry.Problem != nil {
			return entry.Where + ": " + entry.Problem.Error()
		}
		key := strings.TrimSuffix(entry.Image, ".jpg") + []string{"", "@train", "@val", "@test"}[entry.Side]
		tags[key] = append(tags[key], entry.Tags...)
	}
	var parts []string
	for _, image := range slices.Sorted(maps.Keys(tags)) {
		parts = append(parts, fmt.Sprintf("%s=%s", image, strings.Join(slices.Sorted(slices.Values(tags[image])), "+")))
	}
	return strings.Join(parts, " ")
}

func usualTagFiles() map[string]string {
	return map[string]string{
		"list":          "image,tags\na.jpg,\"Sky, blue  sea\"\nb.jpg,木\n",
		"unquoted list": "image,tags\na.jpg,sky,blue sea\nb.jpg,木\n",
		"no header":     "a.jpg,sky,blue sea\nb.jpg,木\n",
		"semicolons":    "My photos;;\n\n;;\n File Name ; Keywords;note\na;sky,blue sea;good\n;;\nb;木;\n",
		"tabs":          "tags\tphoto\nsky|blue sea\ta.jpg\n木\tb.jpg\n",
		"own headings":  "Bild,Begriffe\na.jpg,sky;blue sea\nb.jpg,木\n",
		"pandas":        ",file,labels\n0,a.jpg,\"['sky', 'blue sea']\"\n1,b.jpg,['木']\n",
		"sets":          "file,labels\na.jpg,\"{'sky', 'blue sea'}\"\nb.jpg,{'木'}\nb.jpg,set()\n",
		"tuples":        "file,labels\na.jpg,\"('sky', 'blue sea')\"\nb.jpg,\"('木',)\"\nb.jpg,()\n",
		"by column":     `{"file": {"0": "a.jpg", "1": "b.jpg"}, "tags": {"0": ["sky", "blue sea"], "1": ["木"]}}`,
		"one column":    `{"tags": {"a.jpg": ["sky", "blue sea"], "b.jpg": ["木"]}}`,
		"two lists":     `{"file": ["a.jpg", "b.jpg"], "tags": [["sky", "blue sea"], ["木"]]}`,
		"split": `{"columns": ["file", "tags"], "index": [0, 1],
			"data": [["a.jpg", ["sky", "blue sea"]], ["b.jpg", ["木"]]]}`,
		"by row":        `{"0": {"file": "a.jpg", "tags": ["sky", "blue sea"]}, "1": {"file": "b.jpg", "tags": ["木"]}}`,
		"by any key":    `{"x": {"file": "a.jpg", "tags": ["sky", "blue sea"]}, "y": {"file": "b.jpg", "tags": ["木"]}}`,
		"numbered":      "file,tag 1,tag 2,by\na.jpg,sky,blue sea,me\nb.jpg,木,,me\n",
		"long":          "image,tag\na.jpg,sky\nb.jpg,木\nimage,tag\na.jpg,blue sea\n",
		"flags":         "id,Sky,blue sea,木,width\na,1,1.0,0,640\nb,0,0,TRUE,480\n",
		"ticks":         "id,sky,blue sea,木\na,x,x,\nb,,,x\n",
		"spaces":        "# my tags\na.jpg   sky \"blue sea\"\nb.jpg 木\n",
		"space, commas": "a.jpg: sky, blue sea\nb.jpg: 木\n",
		"object":        `{"a.jpg": ["sky", "blue sea"], "b.jpg": "木"}`,
		"objects":       `{"a.jpg": {"tags": ["sky", "blue sea"], "size": 30}, "b.jpg": {"tags": ["木"]}}`,
		"records":       `[{"file": "a.jpg", "tags": ["sky", "blue sea"]}, {"tags": ["木"], "File": "b.jpg"}]`,
		"wrapped":       `{"version": 1, "data": [{"file": "a", "tags": "sky, blue sea"}, {"file": "b", "tags": "木"}]}`,
		"lines": `{"image": "a.jpg", "labels": ["sky", "blue sea"]}` + "\n\n" +
			`{"image": "b.jpg", "labels": ["木"]}`,
		"coco": `{"images": [{"id": 7, "file_name": "a.jpg"}, {"id": 8, "file_name": "b.jpg"}],
			"annotations": [{"image_id": 7, "category_id": 1}, {"image_id": 7, "category_id": 1},
				{"image_id": 8, "category_id": 9}, {"image_id": 7, "category_id": 2}],
			"categories": [{"id": 1, "name": "sky"}, {"id": 2, "name": "blue sea"}, {"id": 9, "name": "木"}]}`,
	}
}

func TestEveryFormGivesTheSameTags(t *testing.T) {
	for name, text := range usualTagFiles() {
		if got := summary(text, Options{}); got != "a=blue sea+sky b=木" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTagFileCorners(t *testing.T) {
	const phrases = "image,label\na,polar bear\nb,brown bear\n"
	for _, c := range []struct {
		text, want string
		o          Options
	}{
		{text: "gone.jpg,sea\na.jpg,sky\n", want: "a=sky gone=sea"},
		{text: "image,tags\ngone,sea\na,sky\n", want: "a=sky gone=sea"},
		{text: "old mill.jpg sky\na.jpg\n", want: "a= old mill=sky"},
		{text: "image,tags,usage\na,sky,train\nb,train,test\n", want: "a@train=sky b@test=train"},
		{text: "image,tags,split\na,sky,train\n", want: "a=sky", o: Options{SplitColumn: "none"}},
		{text: "image,tag\na,\"paris, france\"\na,sky\nb,sky\nb,sea\n", want: "a=paris, france+sky b=sea+sky"},
		{text: "image,tags\na,sky sea\nb,sky\n1,sea\n", want: "1=sea a=sea+sky b=sky"},
		{text: "image,tags\na,\"a|b,=1+1\"\nb,\"50%_off,c\"\n", want: "a==1+1+a|b b=50%_off+c"},
		{text: phrases, want: "tag_separator=none"},
		{text: phrases, want: "a=polar bear b=brown bear", o: Options{Separator: "none"}},
		{text: "image,mood,place\na,calm,sea\n", want: "choose from image, mood, place with tag_column="},
		{text: "image,mood,place\na,calm,sea\n", want: "a=sea", o: Options{TagColumns: []string{"Place"}}},
		{text: "image,label,confidence\na,sky,1\na,sea,0\n", want: "a=sky"},
		{text: "left,right,tags\na,b,sky\nb,a,sea\n", want: "image_column="},
		{text: "left,right,tags\na,b,sky\nb,a,sea\n", want: "a=sea b=sky", o: Options{ImageColumn: "right"}},
		{text: "id,sky,sea\na,1,0\nb,0,2\n1,1,1\n", want: `line 3: column sea has "2"`},
		{text: "a,1,0\nb,0,1\n", want: "a=w0 b=w1"},
		{text: "image,tags,by\na,sky,sea,me\n", want: "line 2: it has 4 cells under 3 headings"},
		{text: "image,tags\na,sky\nb,\"sea\n1,tree\n", want: "line 3 has a quote that is not closed"},
		{text: "image,tags\nc,sky\n", want: "names none"},
		{text: `{"image": "a", "tags": ["sky"]}`, want: "a=sky"},
		{text: `{"a": [{"name": "sky"}]}`, want: "a=sky"},
		{text: `{"a": [["sky"]]}`, want: "not a list of tags"},
		{text: "{\"a\": [\"sky\"]}\n\n{\"b\": [}\n", want: "line 3 is not valid JSON"},
		{text: `{"images": [], "annotations": [{"caption": "A sky"}]}`, want: "not captions"},
	} {
		if got := summary(c.text, c.o); !strings.Contains(got, c.want) ||
			strings.HasPrefix(c.want, "a=") && got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}
