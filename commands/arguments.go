package commands

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
)

// A subject is an image that a question is about.
type subject struct {
	dataset.Image
	row       int // in the dataset, or -1
	reference int // among the images that lend their tags, or -1
}

// truth returns the tags that the image is judged by, and whether they are known.
func (s subject) truth(d *dataset.Dataset) ([]int32, bool) {
	if s.row < 0 || d.RoleOf(s.row) == dataset.Untagged {
		return nil, false
	}
	return d.TruthOf(s.row), true
}

// query asks about a training image as if it had been left out, and about any other as a new one.
func (s subject) query() tagger.Query { return queryOf([]subject{s}) }

// queryOf makes one query of subjects of one kind.
func queryOf(subjects []subject) tagger.Query {
	var rows, references []int
	var photos []dataset.Image
	for _, s := range subjects {
		rows, references, photos = append(rows, s.row), append(references, s.reference), append(photos, s.Image)
	}
	switch {
	case references[0] >= 0:
		return tagger.Query{LeftOut: references}
	case rows[0] >= 0:
		return tagger.Query{Batch: dataset.Rows(rows)}
	}
	return tagger.Query{Batch: dataset.Photos(photos)}
}

func rowSubject(d *dataset.Dataset, row int) subject {
	reference, trained := slices.BinarySearch(d.Train, row)
	if !trained {
		reference = -1
	}
	return subject{d.Images[row], row, reference}
}

// namesRow reports whether an argument is written as an image of the dataset.
func namesRow(arg string) bool {
	kind, _, _ := strings.Cut(arg, ":")
	_, err := strconv.Atoi(arg)
	return err == nil || errors.Is(err, strconv.ErrRange) || kind != arg && slices.Contains([]string{"test", "train", "id"}, kind)
}

// findImages reads 42, test:42, train:7, id:108027, or the path of a photo or folder.
func findImages(ctx context.Context, d *dataset.Dataset, arg string) ([]subject, error) {
	if !namesRow(arg) {
		if _, err := os.Stat(arg); err != nil {
			return nil, withIDHint(d, arg, fmt.Errorf("%q is not an image: give a test row such as 42, train:7, id:NAME, or a path that exists", arg))
		}
		photos, err := loader.Photos(ctx, arg)
		subjects := make([]subject, len(photos))
		for i, photo := range photos {
			subjects[i] = subject{photo, -1, -1}
		}
		return subjects, err
	}
	kind, text, found := strings.Cut(arg, ":")
	if !found {
		kind, text = "test", arg
	}
	if kind == "id" {
		if row := slices.IndexFunc(d.Images, func(im dataset.Image) bool { return im.ID == text }); row >= 0 {
			return []subject{rowSubject(d, row)}, nil
		}
		return nil, fmt.Errorf("no image has the id %q; ids look like %s", text, d.Images[0].ID)
	}
	rows := map[string][]int{"test": d.Test, "train": d.Train}[kind]
	n, err := strconv.Atoi(text)
	if err == nil && n >= 0 && n < len(rows) {
		return []subject{rowSubject(d, rows[n])}, nil
	}
	return nil, withIDHint(d, text, fmt.Errorf("there is no %s image %s: the %[1]s split has %[3]d, counted from 0", kind, text, len(rows)))
}

// withIDHint helps a user who typed an id as the output shows it.
func withIDHint(d *dataset.Dataset, text string, err error) error {
	if slices.ContainsFunc(d.Images, func(im dataset.Image) bool { return im.ID == text }) {
		return fmt.Errorf("%w; did you mean id:%s?", err, text)
	}
	return err
}

// findImage is findImages for exactly one.
func findImage(ctx context.Context, d *dataset.Dataset, arg string) (subject, error) {
	subjects, err := findImages(ctx, d, arg)
	if err != nil {
		return subject{}, err
	}
	if len(subjects) != 1 {
		return subject{}, fmt.Errorf("%s holds %d photos; give one", arg, len(subjects))
	}
	return subjects[0], nil
}

// findWord reads boats or word:boats, in any letter case.
func findWord(d *dataset.Dataset, arg string) (int, error) {
	text := strings.TrimPrefix(arg, "word:")
	word := slices.Index(d.Words, text)
	if word < 0 {
		word = slices.Index(d.Words, format.Word(text))
	}
	if word >= 0 {
		return word, nil
	}
	err := setting.Unknown("word", text, d.Words)
	if unknown, _ := errors.AsType[setting.UnknownError](err); unknown.Suggestion+unknown.Choices == "" {
		err = fmt.Errorf("%w; info dataset n=%d lists them", err, len(d.Words))
	}
	return 0, err
}

func wordsOf(d *dataset.Dataset, tags []int32) []string {
	words := make([]string, len(tags))
	for i, word := range tags {
		words[i] = d.Words[word]
	}
	return words
}

// pipelineAndArgs takes the name of an object out of the arguments, if there is
// one, and returns the pipeline through it. expectsWords lets a word win over an object.
func (c *Call) pipelineAndArgs(ctx context.Context, last pipeline.Stage, expectsWords bool) (session.Chain, []string, error) {
	d, err := c.Session.Data()
	if err != nil {
		return session.Chain{}, nil, err
	}
	var name string
	var args []string
	for _, arg := range c.Args {
		_, notWord := findWord(d, arg)
		switch {
		case c.Session.Object(arg) == nil || expectsWords && notWord == nil:
			args = append(args, arg)
		case name != "":
			return session.Chain{}, nil, fmt.Errorf("name one object, not both %s and %s", name, arg)
		default:
			name = arg
		}
	}
	if len(args) == 0 && name != "" {
		if _, err := os.Stat(name); err != nil {
			return session.Chain{}, nil, fmt.Errorf("%s is an object; also say what to ask it about", name)
		}
		name, args = "", []string{name} // A dataset is named after its folder.
	}
	chain, err := c.Session.Through(ctx, name, last)
	return chain, args, err
}

func names(c *Call) []string { return c.Session.Names() }

func objectNames(c *Call) []string {
	return slices.DeleteFunc(names(c), func(name string) bool { return c.Session.Object(name) == nil })
}

func namesAndStages(c *Call) []string {
	all := c.Session.Names()
	for stage := range pipeline.Stages {
		all = append(all, stage.String())
	}
	return all
}

func wordsAndNames(c *Call) []string {
	if d, err := c.Session.Data(); err == nil {
		return slices.Concat(d.Words, objectNames(c))
	}
	return nil
}

// currentSpecs lists the settings that set can reach, each bare and with its stage.
func currentSpecs(c *Call) (specs setting.Specs) {
	places, _ := c.Session.Clone().Places(context.Background())
	for _, place := range places {
		for _, prefix := range []string{"", place.Object.Stage.String() + ".", place.Object.Name + "."} {
			spec := place.Spec
			spec.Name = prefix + spec.Name
			specs = append(specs, spec)
		}
	}
	return specs
}
