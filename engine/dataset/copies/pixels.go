package copies

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"egsh/engine/work"
)

// Pixels groups the prints that are copies of each other. Flat pictures are copies of nothing.
//
// Comparing every pair would be quadratic. Each print is filed under a code,
// with a bit for each of its coarsest patterns: whether it has more of it than
// the median print. A copy's code differs only in bits that were close calls,
// so those are tried both ways (multi-probe hashing; Lv et al., VLDB 2007).
func Pixels(ctx context.Context, prints []*Print) [][]int {
	const block = 256
	x := newIndex(ctx, prints)
	pairs := make([][][]int, (len(x.entries)+block-1)/block)
	advance := work.Track(ctx, "finding copies", len(x.entries))
	work.Blocks(ctx, len(x.entries), block, func(from, to int) {
		for at := from; at < to; at++ {
			pairs[from/block] = x.appendCopies(pairs[from/block], &x.entries[at])
		}
		advance(to - from)
	})
	return Merge(len(prints), pairs...)
}

const (
	waves    = 5               // Walsh functions along each side
	patterns = waves*waves - 1 // their products, less the constant one
	doubtful = 6               // the bits that are tried both ways

	// Many photos of one scene may share a code. Only so many of them, those nearest in
	// brightness, are compared, and a few matches are enough to join a group.
	mostCompared = 256
	mostMatches  = 4
)

type entry struct {
	image      int
	grid       *grid
	flat       bool
	code       uint32
	brightness int32
	amounts    [patterns]int32 // of each pattern, as sums over the cells
}

type index struct {
	entries []entry            // by code, then brightness
	buckets map[uint32][]entry // runs of entries
}

func newIndex(ctx context.Context, prints []*Print) *index {
	entries := make([]entry, 0, len(prints))
	for i, p := range prints {
		for _, g := range p.grids() {
			entries = append(entries, entry{image: i, grid: g})
		}
	}
	work.Blocks(ctx, len(entries), 256, func(from, to int) {
		for i := from; i < to; i++ {
			entries[i].measure()
		}
	})
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.flat })
	x := &index{entries: entries, buckets: make(map[uint32][]entry, len(entries))}
	if len(entries) == 0 {
		return x
	}
	sample := make([]int32, min(len(entries), 1001))
	for bit := range patterns {
		for i := range sample {
			sample[i] = entries[i*len(entries)/len(sample)].amounts[bit]
		}
		slices.Sort(sample)
		for i := range entries {
			entries[i].amounts[bit] -= sample[len(sample)/2]
			if bit < x.codeBits() && entries[i].amounts[bit] > 0 {
				entries[i].code |= 1 << bit
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.code, b.code), cmp.Compare(a.brightness, b.brightness), a.image-b.image)
	})
	for from, to := 0, 1; from < len(entries); to++ {
		if to == len(entries) || entries[to].code != entries[from].code {
			x.buckets[entries[from].code], from = entries[from:to], to
		}
	}
	return x
}

// codeBits grows with the collection, so that a search meets about as many strangers in any.
func (x *index) codeBits() int { return min(bits.Len(uint(len(x.entries)))+2, patterns) }

// walsh holds the first Walsh functions, by their number of changes of sign.
var walsh = [waves][8]int32{
	{1, 1, 1, 1, 1, 1, 1, 1},
	{1, 1, 1, 1, -1, -1, -1, -1},
	{1, 1, -1, -1, -1, -1, 1, 1},
	{1, 1, -1, -1, 1, 1, -1, -1},
	{1, -1, -1, 1, 1, -1, -1, 1},
}

// measure finds a grid's brightness, and its patterns from the coarsest on.
func (e *entry) measure() {
	e.flat = roughness(e.grid.luma[:]) < leastDetail
	var across [waves][8]int32 // for each wave, its amount in each band of rows
	for band := range 8 {
		var blocks [8]int32
		for i, luma := range e.grid.luma[band*side*side/8:][:side*side/8] {
			blocks[i%side/(side/8)] += int32(luma)
			e.brightness += int32(luma)
		}
		for u := range waves {
			across[u][band] = dot(&walsh[u], &blocks)
		}
	}
	next := 0
	for changes := 1; changes <= 2*(waves-1); changes++ {
		for u := max(0, changes-waves+1); u <= min(changes, waves-1); u++ {
			e.amounts[next] = dot(&walsh[changes-u], &across[u])
			next++
		}
	}
}

func dot(a, b *[8]int32) (sum int32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// appendCopies adds a pair for each of some copies of e.
func (x *index) appendCopies(pairs [][]int, e *entry) [][]int {
	closest := make([]int, x.codeBits())
	for bit := range closest {
		closest[bit] = bit
	}
	slices.SortStableFunc(closest, func(a, b int) int { return abs(int(e.amounts[a])) - abs(int(e.amounts[b])) })
	code := e.code
	for probe := range uint(1) << min(doubtful, len(closest)) {
		if probe > 0 { // A Gray code, which changes one bit at a time.
			code ^= 1 << closest[bits.TrailingZeros(probe)]
		}
		bucket := x.buckets[code]
		middle, _ := slices.BinarySearchFunc(bucket, e, func(other entry, e *entry) int {
			return cmp.Or(cmp.Compare(other.brightness, e.brightness), other.image-e.image)
		})
		for step, matches := 0, 0; step < min(2*len(bucket), mostCompared) && matches < mostMatches; step++ {
			at := middle + step/2
			if step%2 == 1 {
				at = middle - 1 - step/2
			}
			if at < 0 || at >= len(bucket) {
				continue
			}
			if other := &bucket[at]; other.image != e.image && e.isClose(other) && e.grid.isCopyOf(other.grid) {
				pairs = append(pairs, []int{e.image, other.image})
				matches++
			}
		}
	}
	return pairs
}

// isClose turns most strangers away without a look at their grids.
func (e *entry) isClose(other *entry) bool {
	for i, amount := range e.amounts {
		if abs(int(amount-other.amounts[i])) > meanChange*side*side {
			return false
		}
	}
	return true
}
