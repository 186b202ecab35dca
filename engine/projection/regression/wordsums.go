package regression

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// The parts of wordSums are at most so many, and take at most so much memory together.
const mostParts, mostPartBytes = 32, 1 << 27

// wordSums are the sums of each word's rows of a design, kept apart
// for runs of the images, so that an edit of one image costs only its run.
type wordSums struct {
	run, words, columns int
	parts               []*linalg.Matrix
}

func newWordSums(images, words, columns int) wordSums {
	wanted := min(max(mostPartBytes/max(4*words*columns, 1), 1), mostParts)
	run := (images/(wanted*designBlock) + 1) * designBlock
	return wordSums{run, words, columns, make([]*linalg.Matrix, images/run+1)}
}

// part returns the sums of an image's run.
func (s wordSums) part(image int) *linalg.Matrix {
	if s.parts[image/s.run] == nil {
		s.parts[image/s.run] = linalg.NewMatrix(s.words, s.columns)
	}
	return s.parts[image/s.run]
}

func addByWord(byWord, rows *linalg.Matrix, tags [][]int32) {
	for i := range rows.Rows {
		for _, word := range tags[i] {
			simd.Axpy(1, rows.Row(i), byWord.Row(int(word)))
		}
	}
}

// sumByWord returns YᵀZ for the centred design. sums, unless empty, has every part already.
func (p *Primal) sumByWord(ctx context.Context, c centring, t Targets, sums wordSums) (*linalg.Matrix, error) {
	images, summed := len(t.Tags), sums.parts != nil
	if !summed {
		sums = newWordSums(images, t.Words, len(c.shift))
	}
	total, advance := linalg.NewMatrix(t.Words, sums.columns), work.Track(ctx, "sums by word", images)
	for from := 0; from < images; from += sums.run {
		to := min(from+sums.run, images)
		key := p.Key.With("by word", from, cache.ListsKey(t.Tags[from:to]...), t.Words)
		part, err := cache.Memo(ctx, key, func() (*linalg.Matrix, error) {
			if summed {
				return sums.part(from), nil
			}
			tagged := slices.DeleteFunc(dataset.Sequence(to)[from:], func(i int) bool { return len(t.Tags[i]) == 0 })
			part, tags := sums.part(from), dataset.Pick(t.Tags, tagged)
			return part, p.centred(ctx, tagged, c.shift, func(at int, rows *linalg.Matrix) {
				addByWord(part, rows, tags[at:])
			})
		})
		if err != nil {
			return nil, err
		}
		simd.Axpy(1, part.Data, total.Data)
		advance(to - from)
	}
	// The parts are sums of shifted rows, and not yet of centred ones.
	for word, count := range dataset.WordCounts(t.Tags, t.Words) {
		simd.Axpy(-float32(count), c.drift, total.Row(word))
	}
	return total, nil
}
