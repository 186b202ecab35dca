package loader

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A draft is a dataset as its layout reads it.
type draft struct {
	name, description string
	items             []item
	own               []dataset.Feature // with a row for each item, and no keys yet

	words      []string // the vocabulary in order, where the data declares one
	minCount   int      // the default of min_count
	testShare  float64  // the default where the data has no split
	judged     bool     // items have truth as well as tags
	published  bool     // a benchmark, whose split stays as it is
	generated  bool     // made by the program, so never damaged
	distinct   bool     // known to be sound, and to hold no copies
	fixedSplit bool     // the sides are meant even if there is only one
	wantsTest  bool     // the split is drawn, with a share above 0
	unchecked  bool     // the photos are a user's own, and may be damaged

	advice         string // on bad images, if not the usual
	publishedSplit bool   // the split stays as it is, though the rest is checked as a user's data is
}

// An item is one image of a draft.
type item struct {
	dataset.Image
	files       []string // the paths, within the dataset, of the photo and its copies
	folders     []string // those that it is in, less the split's and any that all share
	tags, truth []string
	side        side
	coverage
	family   int   // shared with its copies, or 0
	unjudged bool  // the truth says nothing about it
	problem  error // why it cannot be used
}

// coverage is what is known of the words that an image is not tagged with.
type coverage struct {
	untagged        bool // nothing is
	partial         bool // only what absent says
	absent, unknown []string
	stated          map[dataset.Origin][]string // the words that the user or a model gave; "" stands for the rest
}

// role is the part that an item plays once the split is settled.
func (it *item) role() dataset.Role {
	switch {
	case it.side == testSide:
		return dataset.Test
	case it.untagged:
		return dataset.Untagged
	}
	return dataset.Training
}

func (d *draft) finish(ctx context.Context, o *options) (*dataset.Dataset, error) {
	if err := d.readTruth(ctx, o); err != nil {
		return nil, err
	}
	filter, err := readWordFilter(d, o)
	if err != nil {
		return nil, err
	}
	d.keepUntagged(ctx, o)
	d.advice = d.adviceOnLostSide()
	share, seed := d.planSplit(ctx, o)
	var skipBad, keepLeaks bool
	if !d.generated {
		skipBad = o.flag("skip_bad")
	}
	if !d.published {
		keepLeaks = o.flag("keep_leaks")
	}
	standardise := "false"
	if len(d.own) > 0 && !d.generated {
		standardise = o.text("standardise")
	}
	if err := o.refuseUnread(d.name); err != nil {
		return nil, err
	}

	d.checkFinite(ctx)
	d.findCopies(ctx)
	if err := d.dropBad(ctx, skipBad); err != nil {
		return nil, err
	}
	if share > 0 {
		d.drawSplit(share, seed)
	}
	d.settleUntagged()
	d.dropUnjudged(ctx)
	d.dropCopiesOfTestImages(ctx, keepLeaks)
	filter.rename(d)
	if !d.published {
		if err := d.dropLabelColumns(ctx, keepLeaks); err != nil {
			return nil, err
		}
	}
	return d.build(ctx, filter, standardise)
}

func (d *draft) build(ctx context.Context, filter wordFilter, standardise string) (*dataset.Dataset, error) {
	d.nameItems()
	roles, seen := make([]dataset.Role, len(d.items)), make(map[string]bool, len(d.items))
	for row, it := range d.items {
		if seen[it.ID] {
			return nil, fmt.Errorf("%s has two images with the id %q; give each its own", d.name, it.ID)
		}
		seen[it.ID], roles[row] = true, it.role()
	}
	built := &dataset.Dataset{Name: d.name, Description: d.description, Images: d.images(), Features: d.own}
	built = built.WithRoles(roles)
	built.Copies, built.Published = d.copies(), d.hasPublishedSplit()
	if err := checkSides(built, d.wantsTest); err != nil {
		return nil, err
	}
	if err := d.numberWords(ctx, built, filter); err != nil {
		return nil, err
	}
	for i := range built.Features {
		built.Features[i].Standardise = strings.TrimPrefix(standardise, auto)
	}
	work.For(ctx, len(built.Features), func(i int) {
		built.Features[i].Key = cache.MatrixKey(built.Features[i].Values)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return built, nil
}

func (d *draft) images() []dataset.Image {
	images := make([]dataset.Image, len(d.items))
	for row := range d.items {
		images[row] = d.items[row].Image
	}
	return images
}

// drop removes items, with their rows of the features, and returns their names.
func (d *draft) drop(unwanted func(*item) bool) (names []string) {
	var kept []int
	for row := range d.items {
		if it := &d.items[row]; unwanted(it) {
			names = append(names, it.label())
		} else {
			kept = append(kept, row)
		}
	}
	if len(names) > 0 {
		d.items = dataset.Pick(d.items, kept)
		for i := range d.own {
			d.own[i].Values = d.own[i].Values.Pick(kept)
		}
	}
	return names
}

func (it *item) label() string {
	if len(it.files) > 0 {
		return it.files[0]
	}
	return it.ID
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// examples lists the first few names.
func examples(names []string) string {
	const shown = 6
	if len(names) > shown {
		names = append(slices.Clone(names[:shown]), "…")
	}
	return strings.Join(names, ", ")
}
