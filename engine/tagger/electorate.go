package tagger

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/projection"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	// spaceWords bounds the commonest words whose predictions place an image, which keeps the cost linear in words.
	spaceWords = 512
	// spaceRidge regularises the whitening of the tags, as kappa_text does in KCCA.
	spaceRidge = 10
	// A seeded sample of mostVoters images votes, and with it up to leastVoters of each word's.
	mostVoters, leastVoters = 16384, 8
	// pollBlock images are compared with voterTile voters at once.
	pollBlock, voterTile = 128, 256
)

// An electorate is training images that vote for their tags, each the more strongly the more alike the
// regression finds it and a query. Alike means the cosine of their whitened predictions, which is KCCA's
// space with no eigenproblem. Words that come together then lift one another, as a regression's never do.
type electorate struct {
	images []int          // the voters, ascending
	points *linalg.Matrix // their places, at unit length

	words    []int32        // those that span the space
	tags     [][]int32      // of every training image, by their places among those
	shares   []float32      // of the training images that have each of them
	whitener *linalg.Matrix // from those words to the space

	// A voter adds its weight to some tallies: one for each word that it has, and then, for each pattern of
	// unknowns in which it is known, a total. turnouts gives the total that each word's tally is a share of.
	ballots  [][]int32
	turnouts []int32
	tallies  int
}

func (e *electorate) Bytes() int64 {
	return e.points.Bytes() + e.whitener.Bytes() + 64*int64(len(e.tags))
}

func (m *ridgeModel) electorate(ctx context.Context) (*electorate, error) {
	return cache.Memo(ctx, m.words.Key.With("electorate"), func() (e *electorate, err error) {
		in := m.in
		e = &electorate{images: chooseVoters(in), words: dataset.Commonest(in.Tags, in.Words, spaceWords)}
		tags := make([][]int32, len(in.Tags))
		for i := range tags {
			tags[i] = dataset.Renumbered(in.Tags[i], e.words)
		}
		e.tags = tags
		for _, count := range dataset.WordCounts(tags, len(e.words)) {
			e.shares = append(e.shares, float32(count)/float32(len(tags)))
		}
		if e.whitener, err = projection.WhitenTags(ctx, tags, spaceRidge); err != nil {
			return nil, err
		}
		e.points = e.whiten(ctx, m.words.Denoised(ctx, e.images, e.words))
		e.writeBallots(in, m.words.Known().Pick(e.images))
		return e, nil
	})
}

func chooseVoters(in Input) (voters []int) {
	drawn, counts := make([]bool, len(in.Tags)), make([]int, in.Words)
	for _, i := range dataset.Subset(len(in.Tags), mostVoters) {
		drawn[i] = true
	}
	for i, tags := range in.Tags {
		if drawn[i] || slices.ContainsFunc(tags, func(word int32) bool { return counts[word] < leastVoters }) {
			voters = append(voters, i)
			for _, word := range tags {
				counts[word]++
			}
		}
	}
	return voters
}

func (e *electorate) writeBallots(in Input, known dataset.Known) {
	everyone := int32(in.Words)
	patterns := known.Patterns()
	e.turnouts, e.tallies = slices.Repeat([]int32{everyone}, in.Words), in.Words+1+len(patterns)
	for p, words := range patterns {
		for _, word := range words {
			e.turnouts[word] = everyone + 1 + int32(p)
		}
	}
	e.ballots = make([][]int32, len(e.images))
	for at, i := range e.images {
		e.ballots[at] = append(slices.Clone(in.Tags[i]), everyone)
		for _, words := range patterns {
			if known.Has(at, words[0]) {
				e.ballots[at] = append(e.ballots[at], e.turnouts[words[0]])
			}
		}
	}
}

// whiten returns the places of images, given their predictions of the space's words, which it overwrites.
func (e *electorate) whiten(ctx context.Context, predictions *linalg.Matrix) *linalg.Matrix {
	for i := range predictions.Rows {
		simd.Axpy(-1, e.shares, predictions.Row(i))
	}
	points := linalg.Mul(ctx, predictions, e.whitener)
	for i := range points.Rows {
		linalg.Normalise(points.Row(i))
	}
	return points
}

// place is whiten for predictions of every word. A left-out image is centred by the mean of
// the images that remain, or its own words' absence from them would steer it away from those.
func (e *electorate) place(ctx context.Context, predictions *linalg.Matrix, excluded [][]int) *linalg.Matrix {
	some := linalg.NewMatrix(predictions.Rows, len(e.words))
	for i := range some.Rows {
		for j, word := range e.words {
			some.Set(i, j, predictions.At(i, int(word)))
		}
		for _, image := range excluded[i] {
			weight := 1 / float32(max(len(e.tags)-len(excluded[i]), 1))
			simd.Axpy(-weight, e.shares, some.Row(i))
			for _, j := range e.tags[image] {
				some.Row(i)[j] += weight
			}
		}
	}
	return e.whiten(ctx, some)
}

// poll shows visit each word's share of the votes, for each image whose predictions are given.
// visit is called from many goroutines, and may write to that image's predictions.
func (e *electorate) poll(ctx context.Context, predictions *linalg.Matrix, excluded [][]int, sharpness float64,
	visit func(i int, votes []float32),
) {
	advance := work.Track(ctx, "votes", predictions.Rows)
	work.Blocks(ctx, predictions.Rows, pollBlock, func(from, to int) {
		queries := e.place(ctx, predictions.RowRange(from, to), excluded[from:to])
		tallies := linalg.Transpose(e.tally(ctx, queries, excluded[from:to], float32(sharpness)))
		for i := range tallies.Rows {
			row := tallies.Row(i)
			for word, turnout := range e.turnouts {
				row[word] /= max(row[turnout], 1e-37)
			}
			visit(from+i, row[:len(e.turnouts)])
		}
		advance(to - from)
	})
}

// tally returns a column of tallies for each query, so that a ballot is counted for all of them at once.
func (e *electorate) tally(ctx context.Context, queries *linalg.Matrix, excluded [][]int, sharpness float32,
) *linalg.Matrix {
	barred := map[int][]int{}
	for query, images := range excluded {
		for _, i := range images {
			barred[i] = append(barred[i], query)
		}
	}
	packed, tallies := linalg.PackT(ctx, queries), linalg.NewMatrix(e.tallies, queries.Rows)
	cosines, weights := linalg.NewMatrix(voterTile, queries.Rows), make([]float32, queries.Rows)
	for from := 0; from < len(e.images) && ctx.Err() == nil; from += voterTile {
		voters := e.points.RowRange(from, min(from+voterTile, len(e.images)))
		packed.MulTRange(voters, 0, queries.Rows, cosines.RowRange(0, voters.Rows))
		for at := range voters.Rows {
			clear(weights)
			simd.AddExp(weights, cosines.Row(at), sharpness, 1)
			for _, query := range barred[e.images[from+at]] {
				weights[query] = 0
			}
			for _, tally := range e.ballots[from+at] {
				simd.Axpy(1, weights, tallies.Row(int(tally)))
			}
		}
	}
	return tallies
}
