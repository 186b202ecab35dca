package loader

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// SplitSettings are those of Split.
var SplitSettings = setting.Specs{
	setting.Float("test_share", defaultShare, 0.001, 0.999, "the share of images drawn for test"),
	setting.Bool("stratified", false, "give the test split that share of each word's images too"),
	setting.Seed("seeds the draw"),
}

// Split draws a new test split from all of a dataset's tagged images, which keep their order.
func Split(d *dataset.Dataset, s setting.Values) (*dataset.Dataset, error) {
	split := d.Redrawn(s.Float("test_share"), s.Bool("stratified"), s.Int("seed"))
	return split, checkSides(split)
}

func checkSides(d *dataset.Dataset) error {
	if len(d.Train) == 0 || len(d.Test) == 0 {
		return fmt.Errorf("%s has %d training and %d test images, and needs different images on each side; add images, or set test_share=",
			d.Name, len(d.Train), len(d.Test))
	}
	return nil
}

type side int

const (
	noSide side = iota
	trainSide
	validationSide
	testSide
)

var sideName = regexp.MustCompile(`^(?:(train|training|trainval)|(val|valid|validation|dev)|(test|testing))(?:[ _-]?(?:\d+|set|images|data))?$`)

// sideNamed reads names such as train, Validation and test2017.
func sideNamed(name string) side {
	if match := sideName.FindStringSubmatch(format.Word(name)); match != nil {
		return trainSide + side(slices.IndexFunc(match[1:], func(group string) bool { return group != "" }))
	}
	return noSide
}

// planSplit settles the data's own split, or returns the share and seed of one to draw.
func (d *draft) planSplit(ctx context.Context, o *options) (share float64, seed int) {
	var counts [testSide + 1]int
	for _, it := range d.items {
		if it.problem == nil {
			counts[it.side]++
		}
	}
	hasSplit := counts[trainSide] > 0 && counts[validationSide]+counts[testSide] > 0
	if share = o.use("test_share").Float("test_share"); share > 0 || !hasSplit {
		share, seed = cmp.Or(share, d.testShare, defaultShare), o.number("seed")
		why := "the data has no split"
		if hasSplit {
			why = "the data's own split is set aside"
		}
		work.Note(ctx, "%s: test images are drawn with test_share=%v seed=%d", why, share, seed)
		return share, seed
	}
	validation, role := trainSide, "join the training split"
	if counts[testSide] == 0 {
		validation, role = testSide, "are the test split"
	}
	if counts[validationSide] > 0 {
		work.Note(ctx, "the validation images (%d) %s", counts[validationSide], role)
	}
	for row := range d.items {
		if it := &d.items[row]; it.side == validationSide {
			it.side = validation
		} else if it.side == noSide && it.problem == nil {
			it.problem = fmt.Errorf("%s is in neither the training nor the test split", it.label())
		}
	}
	return 0, 0
}

func (d *draft) drawSplit(share float64, seed int) {
	for row := range d.items {
		d.items[row].side = trainSide
	}
	groups := dataset.Grouped(dataset.Sequence(len(d.items)), dataset.IdenticalPhotos(d.images()), seed)
	for _, row := range dataset.RandomSplit(groups, share) {
		d.items[row].side = testSide
	}
}
