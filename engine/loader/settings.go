package loader

import (
	"fmt"
	"os"
	"path/filepath"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
	"egsh/engine/method/setting"
)

const (
	auto         = "auto"
	maxImages    = 10_000_000
	maxWords     = 100_000
	defaultShare = 0.2
)

var (
	tagsSpec = setting.Path("tags",
		"files, folders or globs that hold the photos' tags; or folders, keywords or none").List()
	confidenceSpec = setting.Float("min_confidence", 0, 0, 100, "the confidence or count from which a tag is present").
			Or(auto).WithDefault(auto)
	wordNamesSpec   = setting.Path("word_names", "the names of numbered words: a file of them, or a list").List()
	imageColumnSpec = setting.Text("image_column", "",
		"the column or key that names the image, by its heading or its number from 1")
	tagColumnSpec = setting.Text("tag_column", "", "the columns or keys that hold the tags").List()
	separatorSpec = setting.Choice("tag_separator", append([]string{auto}, tagfile.Separators...),
		"what parts the tags within one cell")
	encodingSpec = setting.Text("encoding", format.UTF8,
		"the encoding of text files that have no byte-order mark, such as latin1")
	skipBadSpec = setting.Bool("skip_bad", false,
		"leave out, and list, images that are unreadable, missing or not finite")
	keepLeaksSpec = setting.Bool("keep_leaks", false,
		"keep training copies of test photos, and feature columns that equal a word's tags")
	standardiseSpec = setting.Choice("standardise", []string{auto, "true", "false"},
		"whether the features are a table of measurements, whose columns each fit standardises; "+
			"auto judges by the values").Formerly("false")
)

// Settings are those of Load. One that the dataset's layout has no use for is refused.
var Settings = setting.Specs{
	tagsSpec, imageColumnSpec, tagColumnSpec, separatorSpec, confidenceSpec, wordNamesSpec,
	setting.Path("ids",
		"for each matrix of flags in tags, a file or array of the images that its rows stand for").List(),
	setting.Text("split_column", "", "the column, key or array that says train or test; none ignores it"),
	setting.Path("truth",
		"tag files to be judged by instead of the tags learned, or folders for the class folders").List(),
	setting.Path("aliases", "a file whose lines each give a word and then its other spellings"),
	setting.Int("min_count", 0, 0, maxImages,
		"keep the words that at least this many training images have").Or(auto).WithDefault(auto),
	setting.Path("word_list", "a file of the only words to keep, one on each line"),
	setting.Float("test_share", 0, 0, 0.999,
		"the share of tagged images drawn for test, in place of any split that the data has").
		Or(auto).WithDefault(auto),
	setting.Bool("keep_untagged", true, "keep the photos that have no tags, to be annotated or tagged later").
		Formerly("false"),
	setting.Seed("seeds the split where one is drawn, and demo and synthetic data"),
	encodingSpec, skipBadSpec, keepLeaksSpec, standardiseSpec,
	setting.Text("x", "", "the array of features in an NPZ or MAT file, or [train,test]").List(),
	setting.Text("y", "", "the array of tags in an NPZ or MAT file, or [train,test]").List(),
	setting.Path("label_file", "the Mulan XML file that names an ARFF file's labels"),
	setting.Bool("strict", false, "judge MIRFlickr by its stricter _r1 lists, for the concepts that have one"),
	setting.Int("words", 0, 2, maxWords,
		"the vocabulary: 260, 371 or 374 for Corel5k, or any size for synthetic").Or(auto).WithDefault(auto),
	setting.Int("images", 0, 10, maxImages,
		"how many scenes demo draws, or how many training images synthetic makes").Or(auto).WithDefault(auto),
	setting.Int("test_images", 1000, 1, maxImages, "how many test images synthetic makes"),
	setting.Int("untagged_images", 0, 0, maxImages, "how many untagged images synthetic makes"),
	setting.Int("embedding_dims", 512, 1, 8192, "the width of the embedding that synthetic makes"),
	setting.Choice("own", []string{"embedding", "histograms"}, "the features that synthetic makes"),
}

// fileSettings are those that name files.
var fileSettings = []string{"tags", "truth", "aliases", "word_list", "word_names", "ids", "words", "label_file"}

// options remembers which settings were read, so that none is ignored in silence.
type options struct {
	specs  setting.Specs
	values setting.Values
	read   map[string]bool
	folder string // where files that settings name are also looked for
}

func newOptions(specs setting.Specs, given setting.Values) *options {
	o := &options{specs: specs, values: specs.Defaults(), read: map[string]bool{}}
	for name := range o.values {
		if text, ok := given[name]; ok {
			o.values[name] = text
		}
	}
	return o
}

func (o *options) use(name string) setting.Values {
	o.read[name] = true
	return o.values
}

func (o *options) text(name string) string    { return o.use(name).Text(name) }
func (o *options) texts(name string) []string { return o.use(name).Texts(name) }
func (o *options) flag(name string) bool      { return o.use(name).Bool(name) }
func (o *options) number(name string) int     { return o.use(name).Int(name) }

// given returns a list, if there is such a setting, without counting it as read.
func (o *options) given(name string) []string {
	if _, declared := o.values[name]; !declared {
		return nil
	}
	return o.values.Texts(name)
}

func (o *options) numberOr(name string, ifAuto int) int {
	if o.text(name) == auto {
		return ifAuto
	}
	return o.number(name)
}

// locate finds a file from the working folder, or else from the dataset's.
func (o *options) locate(path string) string {
	if inside := filepath.Join(o.folder, path); !exists(path) && exists(inside) {
		return inside
	}
	return path
}

func (o *options) readText(path string) (string, error) {
	return format.ReadText(o.locate(path), o.text("encoding"))
}

func (o *options) readList(path string) ([]string, error) {
	return format.ReadList(o.locate(path), o.text("encoding"))
}

// refuseUnread is an error if a setting was changed that nothing has read.
func (o *options) refuseUnread(subject string) error {
	for _, spec := range o.specs {
		if value := o.values[spec.Name]; value != spec.Default && !o.read[spec.Name] {
			return fmt.Errorf("%s=%s has no effect on %s; leave it out (%[1]s: %[4]s)",
				spec.Name, value, subject, spec.Help)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
