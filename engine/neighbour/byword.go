package neighbour

import (
	"context"
	"math"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/simd"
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
		places, lists := placesByWord(tags, words, m), make(Lists, q.Len())
		q.eachBlock(ctx, func(from, to int) {
			w := newWordLists(to-from, places)
			q.scan(ctx, from, to, func(left int, tile *linalg.Matrix) { w.see(left, tags[left:], tile) })
			for query := range to - from {
				lists[from+query] = w.union(query)
			}
		})
		return lists, nil
	})
}

// placesByWord returns how many neighbours each word gets: m, or all its images if it has fewer.
func placesByWord(tags [][]int32, words, m int) []int {
	places := make([]int, words)
	for _, list := range tags {
		for _, word := range list {
			places[word] = min(places[word]+1, m)
		}
	}
	return places
}

// wordLists hold each word's nearest images for a block of queries. They lie
// word by word, so that one vector comparison offers an image to every query.
type wordLists struct {
	queries, places int // places is the most that one query holds
	best            [][]Neighbour
	limits          *linalg.Matrix
	turned          []float32
}

func newWordLists(queries int, placesByWord []int) *wordLists {
	w := &wordLists{queries: queries, limits: linalg.NewMatrix(len(placesByWord), queries)}
	w.best = make([][]Neighbour, len(w.limits.Data))
	for word, places := range placesByWord {
		room := make([]Neighbour, places*queries)
		w.places += places
		for at := word * queries; at < (word+1)*queries; at++ {
			w.best[at], w.limits.Data[at], room = room[:0:places], far, room[places:]
		}
	}
	return w
}

// see takes the queries' distances from consecutive references, given the number and the tags from the first on.
func (w *wordLists) see(first int, tags [][]int32, tile *linalg.Matrix) {
	for left := 0; left < tile.Cols; left += tileWidth {
		turned := reuse(&w.turned, min(tileWidth, tile.Cols-left), w.queries)
		simd.Transpose(turned.Data, turned.Stride, tile.Data[left:], tile.Stride, turned.Cols, turned.Rows)
		for i := range turned.Rows {
			for _, word := range tags[left+i] {
				w.offer(int32(first+left+i), int(word), turned.Row(i))
			}
		}
	}
}

func (w *wordLists) offer(reference int32, word int, distances []float32) {
	best, limits := w.best[word*w.queries:], w.limits.Row(word)
	for query := simd.IndexBelowEach(distances, limits); query < len(distances); {
		// Early on nearly every query takes the image, and a plain loop is then the quicker.
		for end := min(query+16, len(distances)); query < end; query++ {
			if distances[query] < limits[query] {
				best[query] = insert(best[query], Neighbour{reference, distances[query]})
				limits[query] = admission(best[query])
			}
		}
		query += simd.IndexBelowEach(distances[query:], limits[query:])
	}
}

func (w *wordLists) union(query int) []Neighbour {
	// Plain integers sort several times faster than structs.
	keys := make([]uint64, 0, w.places)
	for at := query; at < len(w.best); at += w.queries {
		for _, n := range w.best[at] {
			keys = append(keys, uint64(n.Index)<<32|uint64(math.Float32bits(n.Distance)))
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	union := make([]Neighbour, len(keys))
	for i, key := range keys {
		union[i] = Neighbour{int32(key >> 32), math.Float32frombits(uint32(key))}
	}
	return clamp(union)
}
