package loader

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/format/tagfile"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// SplitSettings are those of Split.
var SplitSettings = setting.Specs{
	setting.Float("test_share", defaultShare, 0, 0.999, "the share of tagged images drawn for test"),
	setting.Bool("stratified", false, "give the test split that share of each word's images too"),
	setting.Seed("seeds the draw"),
}

// Split draws a new test split from all of a dataset's tagged images, which keep their order.
func Split(d *dataset.Dataset, s setting.Values) (*dataset.Dataset, error) {
	split := d.Redrawn(s.Float("test_share"), s.Bool("stratified"), s.Int("seed"))
	split.Published = false
	return split, checkSides(split, s.Float("test_share") > 0)
}

func checkSides(d *dataset.Dataset, wantsTest bool) error {
	if len(d.Train) == 0 && len(d.Test) > 0 || wantsTest && len(d.Test) == 0 {
		return fmt.Errorf("%s has %d training and %d test images, and needs different tagged images on each side; "+
			"tag more, or set test_share=, which may be 0", d.Name, len(d.Train), len(d.Test))
	}
	if len(d.Images) == 0 {
		return fmt.Errorf("%s has no images left", d.Name)
	}
	return nil
}

type side = tagfile.Side

const (
	noSide         = tagfile.NoSide
	trainSide      = tagfile.Train
	validationSide = tagfile.Validation
	testSide       = tagfile.Test
)

// fewTagged is the size below which an archive's tagged photos are all needed to learn from, and a fifth of
// them would be too few to judge by.
const fewTagged = 50

// planSplit settles the data's own split, or returns the share and seed of one to draw.
func (d *draft) planSplit(ctx context.Context, o *options) (share float64, seed int) {
	var counts [testSide + 1]int
	tagged := 0
	for row := range d.items {
		if it := &d.items[row]; it.problem == nil && !d.isBlank(it) {
			counts[it.side]++
			tagged++
		}
	}
	hasSplit := min(counts[trainSide], 1)+min(counts[validationSide], 1)+min(counts[testSide], 1) > 1
	isGiven := o.text("test_share") != auto
	if (hasSplit || d.fixedSplit) && !isGiven {
		d.takeOwnSplit(ctx, counts)
		return 0, 0
	}
	for row := range d.items {
		d.items[row].side = trainSide
	}
	share = cmp.Or(d.testShare, defaultShare)
	switch {
	case isGiven:
		share = o.values.Float("test_share")
	case tagged == 0:
		share = 0
	case tagged == 1 || tagged < fewTagged && 2*tagged <= len(d.items):
		work.Note(ctx, "with only %s, all are learned from: test_share=0", count(tagged, "tagged image"))
		share = 0
	}
	if d.wantsTest = share > 0; !d.wantsTest {
		return 0, 0
	}
	why := "the data has no split"
	if seed = o.number("seed"); hasSplit {
		why = "the data's own split is set aside"
	}
	work.Note(ctx, "%s: test images are drawn with test_share=%v seed=%d", why, share, seed)
	return share, seed
}

func (d *draft) takeOwnSplit(ctx context.Context, counts [testSide + 1]int) {
	validation, role := trainSide, "join the training split"
	if counts[testSide] == 0 {
		validation, role = testSide, "are the test split"
	} else if counts[trainSide] == 0 {
		role = "are the training split"
	}
	if counts[validationSide] > 0 {
		work.Note(ctx, "the validation images (%d) %s", counts[validationSide], role)
	}
	for row := range d.items {
		if it := &d.items[row]; it.side == validationSide {
			it.side = validation
		} else if it.side == noSide && it.problem == nil && !it.untagged {
			it.problem = fmt.Errorf("%s is in neither the training nor the test split", it.label())
		}
	}
}

// drawSplit draws the test images from those that can be judged, as Split does.
func (d *draft) drawSplit(share float64, seed int) {
	table := &dataset.Dataset{Images: d.images(), Copies: d.copies()}
	for row := range d.items {
		if it := &d.items[row]; d.isBlank(it) {
			table.Untagged = append(table.Untagged, row)
		} else if table.Train = append(table.Train, row); !d.isScorable(it) {
			table.Unjudged = append(table.Unjudged, row)
		}
	}
	d.markGuesses(table)
	for _, row := range table.Redrawn(share, false, seed).Test {
		d.items[row].side = testSide
	}
}

// markGuesses tells a table which of its tags a model gave, since an image that has only those judges nothing.
func (d *draft) markGuesses(table *dataset.Dataset) {
	table.Tags = make([][]int32, len(d.items))
	for row, it := range d.items {
		if it.stated[dataset.FromModel] == nil {
			continue
		}
		numbers := map[string]int32{}
		for number, word := range slices.Concat(it.tags, it.absent) {
			numbers[word] = int32(number)
		}
		table.Tags[row] = numbered(it.tags, numbers)
		cover(table, row, it.numberedCoverage(table.Tags[row], numbers))
	}
}
