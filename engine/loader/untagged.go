package loader

import (
	"context"
	"slices"

	"egsh/engine/work"
)

// isScorable reports whether an item has tags to be judged by.
func (d *draft) isScorable(it *item) bool {
	if d.judged {
		return !it.unjudged
	}
	return !it.untagged
}

// isBlank reports whether nothing is known of an item, to learn from or to be judged by.
func (d *draft) isBlank(it *item) bool { return it.untagged && !d.isScorable(it) }

// keepUntagged says which images have no tags, and leaves them out if asked to.
func (d *draft) keepUntagged(ctx context.Context, o *options) {
	var names []string
	for row := range d.items {
		if it := &d.items[row]; d.isBlank(it) {
			names = append(names, it.label())
		}
	}
	switch keep := d.generated || o.flag("keep_untagged"); {
	case names == nil:
	case !keep:
		d.drop(d.isBlank)
		work.Note(ctx, "%s with no tags, left out: %s", count(len(names), "image"), examples(names))
	case len(names) < len(d.items):
		work.Note(ctx, "%s untagged, so neither learned from nor judged: %s",
			count(len(names), "image"), examples(names))
	}
}

// settleUntagged takes untagged images off their sides, but for test images that a truth judges.
func (d *draft) settleUntagged() {
	for row := range d.items {
		if it := &d.items[row]; it.untagged && (it.side != testSide || d.isBlank(it)) {
			it.side = noSide
		}
	}
}

func (d *draft) hasTags() bool {
	return slices.ContainsFunc(d.items, func(it item) bool { return !it.untagged })
}
