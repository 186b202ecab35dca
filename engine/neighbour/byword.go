package neighbour

import (
	"context"
	"math"
	"slices"

	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// NearestByWord returns for each query the union, in order of reference, of
// every word's m nearest images. tags holds the words of each reference.
func (q Queries) NearestByWord(ctx context.Context, tags [][]int32, words, m int) (Lists, error) {
	m = min(m, len(tags))
	return cache.Memo(ctx, q.Key.With("by word", cache.ListsKey(tags...), m), func() (Lists, error) {
		if err := work.Reserve(8*float64(q.Len())*float64(min(len(tags), words*m)), "the list of neighbours",
			"lower m"); err != nil {
			return nil, err
		}
		index := newTagIndex(tags, words, m)
		lists := make(Lists, q.Len())
		q.collect(ctx, func(query int) collector { return index.start(&lists[query]) })
		return lists, nil
	})
}

// tagIndex lays every (reference, word) pair out flat, so that the scan has one loop and one rare branch.
type tagIndex struct {
	pairs  []tagPair
	starts []int // of each reference's pairs
	places []int // how many neighbours each word gets
	total  int
}

type tagPair struct{ reference, word int32 }

func newTagIndex(tags [][]int32, words, m int) *tagIndex {
	x := &tagIndex{starts: make([]int, 1, len(tags)+1), places: make([]int, words)}
	for reference, list := range tags {
		for _, word := range list {
			x.pairs = append(x.pairs, tagPair{int32(reference), word})
			if x.places[word] < m {
				x.places[word]++
				x.total++
			}
		}
		x.starts = append(x.starts, len(x.pairs))
	}
	return x
}

func (x *tagIndex) start(out *[]Neighbour) *wordLists {
	w := &wordLists{x, make([][]Neighbour, len(x.places)), make([]float32, len(x.places)), out}
	room := make([]Neighbour, x.total)
	for word, places := range x.places {
		w.best[word], w.limits[word], room = room[:0:places], far, room[places:]
	}
	return w
}

type wordLists struct {
	*tagIndex
	best   [][]Neighbour
	limits []float32
	out    *[]Neighbour
}

func (w *wordLists) see(left int, distances []float32) {
	limits := w.limits
	for _, pair := range w.pairs[w.starts[left]:w.starts[left+len(distances)]] {
		if d := distances[int(pair.reference)-left]; d < limits[pair.word] {
			w.best[pair.word] = insert(w.best[pair.word], Neighbour{pair.reference, d})
			limits[pair.word] = admission(w.best[pair.word])
		}
	}
}

func (w *wordLists) finish() {
	// Plain integers sort several times faster than structs.
	keys := make([]uint64, 0, w.total)
	for _, best := range w.best {
		for _, n := range best {
			keys = append(keys, uint64(n.Index)<<32|uint64(math.Float32bits(n.Distance)))
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	union := make([]Neighbour, len(keys))
	for i, key := range keys {
		union[i] = Neighbour{int32(key >> 32), math.Float32frombits(uint32(key))}
	}
	*w.out = clamp(union)
}
