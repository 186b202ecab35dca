package regression

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

const (
	// Withdrawing a word's unknowns from the whole fit is cheaper than a refit while they are at most this share.
	fewUnknowns = 0.35
	// withdrawnTogether bounds the images that are withdrawn from a low-rank fit at once.
	withdrawnTogether = 4096
)

// A pattern is some words that are unknown in the same training images.
type pattern struct {
	words  []int32
	column int // of the first word in Words.leftOut
}

// forgetUnknowns corrects a fit that took unknown words for absent to the one that never saw them.
func (w *Words) forgetUnknowns(ctx context.Context) error {
	n, exact := len(w.train), w.kernel.Rank() == 0
	var few, many []pattern
	for _, words := range w.known.Patterns() {
		_, unknown := w.known.Split(words[0])
		p := pattern{words, len(w.apart)}
		withdrawn := float64(len(unknown)) <= fewUnknowns*float64(n) && (exact || len(unknown) <= withdrawnTogether)
		if withdrawn {
			few = append(few, p)
		} else {
			many = append(many, p)
		}
		// Among a low-rank fit's many images, a few fewer hardly change the leverages.
		for at := 0; at < len(words) && (exact || !withdrawn); at++ {
			w.apart = append(w.apart, float32(words[at]))
		}
	}
	size := 4 * float64(n) * float64(len(w.apart))
	if err := work.Reserve(size, "the left-out scores of partly known words",
		"load with a higher min_count"); err != nil {
		return err
	}
	if w.leftOut = linalg.NewMatrix(n, len(w.apart)); len(few)+len(many) == 0 {
		return nil
	}
	advance := work.Track(ctx, "unknown tags", len(few)+len(many))
	ctx = work.Quietly(ctx)
	for len(few) > 0 {
		count, images := w.gatherUnknowns(few)
		if err := w.withdraw(ctx, few[:count], images); err != nil {
			return err
		}
		few = few[count:]
		advance(count)
	}
	// Small refits run side by side, and large ones have every core and all the memory.
	for some := range slices.Chunk(many, max(1, 1<<26/n/n)) {
		if err := work.Try(ctx, len(some), func(i int) error { return w.refit(ctx, some[i]) }); err != nil {
			return err
		}
		advance(len(some))
	}
	return ctx.Err()
}

// gatherUnknowns returns how many of the patterns to withdraw at once, and the ascending images that takes.
func (w *Words) gatherUnknowns(patterns []pattern) (count int, images []int) {
	exact := w.kernel.Rank() == 0
	if exact {
		images = slices.Concat(copiedGroups(w.groups, dataset.Sequence(len(w.train)))...)
	}
	for ; count < len(patterns) && (exact || len(images) < withdrawnTogether); count++ {
		_, unknown := w.known.Split(patterns[count].words[0])
		images = slices.Compact(slices.Sorted(slices.Values(append(images, unknown...))))
	}
	return count, images
}

// refit fits a pattern's words afresh, on the images in which they are known.
func (w *Words) refit(ctx context.Context, p pattern) error {
	known, unknown := w.known.Split(p.words[0])
	part := &Words{kernel: w.kernel, ridge: w.ridge, train: dataset.Pick(w.train, known)}
	part.regression, part.targets.Words = w.kernel.on("", part.train, w.ridge), len(p.words)
	for _, i := range known {
		part.targets.Tags = append(part.targets.Tags, dataset.Renumbered(w.targets.Tags[i], p.words))
		group := slices.DeleteFunc(slices.Clone(w.groups[i]), func(j int) bool { return !w.known.Has(j, p.words[0]) })
		part.groups = append(part.groups, dataset.Batch{Rows: group}.Within(known))
	}
	if err := part.solve(ctx); err != nil {
		return err
	}
	leftOut, err := part.LeftOut(ctx, dataset.Sequence(len(known)))
	if err != nil {
		return err
	}
	columns := dataset.Sequence(p.column + len(p.words))[p.column:]
	scatter(w.leftOut, known, columns, leftOut)
	scatter(linalg.Vector(w.offsets), []int{0}, p.words, linalg.Vector(part.offsets))
	if w.kernel.Rank() > 0 {
		scatter(w.weights, dataset.Sequence(w.weights.Rows), p.words, part.weights)
		return nil
	}
	scatter(w.weights, known, p.words, part.weights)
	scatter(w.weights, unknown, p.words, linalg.NewMatrix(len(unknown), len(p.words)))
	predicted, err := part.Predict(ctx, dataset.Batch{Rows: dataset.Pick(w.train, unknown)})
	if err == nil {
		scatter(w.leftOut, unknown, columns, predicted)
	}
	return err
}

func gather[T int | int32](m *linalg.Matrix, rows []int, columns []T) *linalg.Matrix {
	out := linalg.NewMatrix(len(rows), len(columns))
	for i, row := range rows {
		from, to := m.Row(row), out.Row(i)
		for j, column := range columns {
			to[j] = from[column]
		}
	}
	return out
}

func scatter[T int | int32](m *linalg.Matrix, rows []int, columns []T, values *linalg.Matrix) {
	for i, row := range rows {
		from, to := values.Row(i), m.Row(row)
		for j, column := range columns {
			to[column] = from[j]
		}
	}
}
