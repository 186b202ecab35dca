package loader

import (
	"cmp"
	"context"
	"fmt"

	"egsh/engine/work"
)

// dropBad leaves out the items that have a problem, if asked to, and is otherwise an error.
func (d *draft) dropBad(ctx context.Context, skip bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var problems []error
	for _, it := range d.items {
		if it.problem != nil {
			problems = append(problems, it.problem)
		}
	}
	switch {
	case len(problems) == 0:
		return nil
	case len(problems) == len(d.items):
		return fmt.Errorf("no image can be used: %w", problems[0])
	case !skip:
		return fmt.Errorf("%w (%s of %d cannot be used; %s)",
			problems[0], count(len(problems), "image"), len(d.items), cmp.Or(d.advice, "skip_bad=true goes on without"))
	}
	const listed = 100
	for _, problem := range problems[:min(len(problems), listed)] {
		work.Note(ctx, "left out: %v", problem)
	}
	if len(problems) > listed {
		work.Note(ctx, "left out: %d more", len(problems)-listed)
	}
	d.drop(func(it *item) bool { return it.problem != nil })
	return nil
}

// adviceOnLostSide replaces the usual advice, skip_bad, where that would lose a whole side of the data's split.
func (d *draft) adviceOnLostSide() string {
	var all, bad [testSide + 1]int
	for _, it := range d.items {
		if all[it.side]++; it.problem != nil {
			bad[it.side]++
		}
	}
	for side, name := range [...]string{trainSide: "training", validationSide: "validation", testSide: "test"} {
		if name != "" && all[side] > 1 && bad[side] == all[side] {
			return "that is every " + name + " image, so check the folder and the tag files"
		}
	}
	return ""
}
