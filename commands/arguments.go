package commands

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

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
func (c *Call) pipelineAndArgs(
	ctx context.Context, last pipeline.Stage, expectsWords bool,
) (session.Chain, []string, error) {
	d, err := c.Session.Data()
	if err != nil {
		return session.Chain{}, nil, err
	}
	var name string
	var args []string
	for i, arg := range c.Args {
		_, notWord := findWord(d, arg)
		// A dataset is named after its folder, and in first place the folder is meant.
		isFolder := i == 0 && exists(arg)
		switch {
		case c.Session.Object(arg) == nil || isFolder || expectsWords && notWord == nil:
			args = append(args, arg)
		case name != "":
			return session.Chain{}, nil, fmt.Errorf("name one object, not both %s and %s", name, arg)
		default:
			name = arg
		}
	}
	if len(args) == 0 && name != "" {
		return session.Chain{}, nil, fmt.Errorf("%s is an object; also say what to ask it about", name)
	}
	chain, err := c.Session.Through(ctx, name, last)
	return chain, args, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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
	places, _ := c.Session.Clone().TunableSettings(context.Background())
	for _, place := range places {
		for _, prefix := range []string{"", place.Object.Stage.String() + ".", place.Object.Name + "."} {
			spec := place.Spec
			spec.Name = prefix + spec.Name
			specs = append(specs, spec)
		}
	}
	return specs
}
