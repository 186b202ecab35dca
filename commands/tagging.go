package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// A guess is a word offered for an image.
type guess struct {
	word  int32
	score float32
	p     float32 // NaN if the tagger has no probabilities
	given bool    // it is likely enough for min=auto, or for the min asked for
}

// A guessed image has its guesses, best first.
type guessed struct {
	subject
	guesses []guess
}

func (g guessed) words() []int32 {
	words := make([]int32, len(g.guesses))
	for i, guess := range g.guesses {
		words[i] = guess.word
	}
	return words
}

// A tagging is the guesses of one pipeline, under one choice of tags, for some images.
type tagging struct {
	chain      session.Chain
	model      *pipeline.Model
	choice     metric.Choice
	calibrated bool
	images     []guessed
	bad        []error // why each photo that was passed over could not be read
}

// taggingBlock is how many images are scored at once, which bounds the memory that a large folder takes.
const taggingBlock = 512

// tagImages guesses the tags of the images that some arguments select. A tagger with no
// probabilities cannot learn thresholds, and then gives the usual tags where orUsual allows it.
func tagImages(
	ctx context.Context, chain session.Chain, args []string, choice metric.Choice, orUsual bool,
) (*tagging, error) {
	t := &tagging{chain: chain, choice: choice}
	var all []subject
	for _, arg := range args {
		subjects, bad, err := selectImages(ctx, chain.Data, arg)
		if err != nil {
			return nil, err
		}
		all, t.bad = append(all, byImportedRows(chain, subjects)...), append(t.bad, bad...)
	}
	var err error
	if t.model, err = chain.Model(ctx); err != nil {
		return nil, err
	}
	_, err = t.model.Calibration(ctx)
	t.calibrated = err == nil
	untried := t.model.UncalibratedWords()
	if orUsual && (pipeline.Uncalibrated(err) || t.calibrated && untried != nil) {
		t.choice, err = metric.Choice{N: metric.UsualTags, FirstTies: choice.FirstTies}, nil
	} else if t.calibrated && untried != nil && choice.Thresholded() {
		work.Note(ctx, "min never gives a word that the training tags do not have, such as %s, since it has no p",
			chain.Data.Words[untried[0]])
	}
	if err != nil && (choice.Thresholded() || !pipeline.Uncalibrated(err)) {
		return nil, err
	}
	return t, t.guessAll(ctx, all)
}

// byImportedRows makes photos stand for the dataset's own, where the features came
// from a file and so exist only for its rows.
func byImportedRows(chain session.Chain, subjects []subject) []subject {
	if len(chain.Steps[pipeline.Features].Imported) == 0 || subjects[0].row >= 0 {
		return subjects
	}
	rows := map[string]int{}
	for row, image := range slices.Backward(chain.Data.Images) {
		rows[string(image.Hash)] = row
	}
	for i, s := range subjects {
		if row, listed := rows[string(s.Hash)]; listed {
			subjects[i] = rowSubject(chain.Data, row)
			subjects[i].Image = s.Image
		}
	}
	return subjects
}

// guessAll scores subjects in blocks of one kind, and keeps them in their order.
func (t *tagging) guessAll(ctx context.Context, all []subject) error {
	kind := func(i int) int { return min(all[i].row, 0) + min(all[i].reference, 0) }
	order, guesses, sound := dataset.Sequence(len(all)), make([][]guess, len(all)), make([]bool, len(all))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(kind(a)-kind(b), all[a].row-all[b].row) })
	many, advance := len(all) > taggingBlock, func(int) {}
	if many {
		advance, ctx = work.Track(ctx, "tagging", len(all)), work.Quietly(ctx)
	}
	for len(order) > 0 {
		size := 1
		for size < min(len(order), taggingBlock) && kind(order[size]) == kind(order[0]) {
			size++
		}
		block := order[:size]
		found, err := t.guess(ctx, dataset.Pick(all, block), !many)
		if err != nil && ctx.Err() == nil && all[block[0]].row < 0 {
			if block = t.decodable(ctx, all, block); len(block) == 0 {
				found, err = nil, nil
			} else if len(block) < size {
				found, err = t.guess(ctx, dataset.Pick(all, block), false)
			}
		}
		if err != nil {
			return err
		}
		for at, i := range block {
			guesses[i], sound[i] = found[at], true
		}
		advance(size)
		order = order[size:]
	}
	for i, s := range all {
		if sound[i] {
			t.images = append(t.images, guessed{s, guesses[i]})
		}
	}
	if t.images == nil {
		return t.bad[0]
	}
	return nil
}

// decodable returns those of some subjects whose pixels can be read, and lists the others as bad.
func (t *tagging) decodable(ctx context.Context, all []subject, some []int) (sound []int) {
	problems := make([]error, len(some))
	work.For(ctx, len(some), func(at int) {
		problems[at] = all[some[at]].Decode(new(photo.Photo), dataset.WorkingSize)
	})
	for at, problem := range problems {
		if problem != nil {
			t.bad = append(t.bad, problem)
		} else {
			sound = append(sound, some[at])
		}
	}
	return sound
}

// guess returns the guesses for subjects of one kind. Their scores are kept in memory only if keep is set.
func (t *tagging) guess(ctx context.Context, subjects []subject, keep bool) ([][]guess, error) {
	query, marking := queryOf(subjects), t.choice
	if !keep {
		query.Batch.Key = ""
	}
	if t.calibrated && !marking.Thresholded() {
		marking.LearnedMin = true
	}
	prediction, err := t.model.Predict(ctx, query, marking, false)
	if err != nil {
		return nil, err
	}
	supported, err := t.model.Evidence(ctx, query, prediction)
	if err != nil {
		return nil, err
	}
	guesses := make([][]guess, len(subjects))
	for i := range subjects {
		for _, word := range prediction.Choose(t.choice, i) {
			g := guess{
				word, prediction.Scores.At(i, int(word)), float32(math.NaN()), prediction.Passes(marking, i, word),
			}
			if t.calibrated {
				g.p = prediction.Probabilities.At(i, int(word))
			}
			if supported(i, word) {
				guesses[i] = append(guesses[i], g)
			}
		}
	}
	return guesses, nil
}

// errBadPhotos is wrapped by the error of a command that did its work on all photos but some.
var errBadPhotos = errors.New("the rest were tagged, and skip_bad=true accepts that")

// reportBad lists the photos that were passed over, and is an error unless they may be skipped.
func (t *tagging) reportBad(ctx context.Context, skip bool) error {
	for _, problem := range t.bad {
		work.Note(ctx, "left out: %v", problem)
	}
	if skip || t.bad == nil {
		return nil
	}
	return fmt.Errorf("%d of %d photos could not be read; %w", len(t.bad), len(t.bad)+len(t.images), errBadPhotos)
}
