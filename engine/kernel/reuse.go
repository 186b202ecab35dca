package kernel

import (
	"context"
	"errors"
	"slices"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A block is where a feature's distances between two lists of rows may still be kept.
type block struct {
	key                 cache.Key
	queries, references []int
}

// A history lists the latest blocks of one feature, so that when a few images are tagged or
// added only their distances are computed. It saves time, and changes no bit of an answer.
type history struct {
	mu     sync.Mutex
	blocks []block
}

const historyLength = 8

func (*history) Bytes() int64 { return 1 << 16 }

// remember records a block, and returns those before it, the latest first.
func (m measure) remember(ctx context.Context, b block) []block {
	h, _ := cache.Memo(ctx, m.key.With("history"), func() (*history, error) { return &history{}, nil })
	h.mu.Lock()
	defer h.mu.Unlock()
	earlier := h.blocks
	h.blocks = append([]block{b}, earlier[:min(len(earlier), historyLength-1)]...)
	return earlier
}

// distanceTable is what both shapes of distances have in common.
type distanceTable interface {
	cache.Sized
	At(i, j int) float32
}

// An axis says where each wanted row stands in an earlier block or, as ^place, among the fresh rows that it lacks.
type axis struct{ places, fresh []int }

func newAxis(wanted, earlier []int) axis {
	places, a := make(map[int]int, len(earlier)), axis{places: make([]int, len(wanted))}
	for place, row := range earlier {
		places[row] = place
	}
	for i, row := range wanted {
		place, known := places[row]
		if !known {
			place, a.fresh = ^len(a.fresh), append(a.fresh, row)
		}
		a.places[i] = place
	}
	return a
}

var errNotKept = errors.New("not kept")

// reuse returns a function that writes the start of row i of a block, if an earlier
// block of the same shape is still kept and holds most of it. Otherwise it returns nil.
func reuse[T distanceTable](ctx context.Context, m measure, b block) (func(i int, row []float32), error) {
	if b.key == "" {
		return nil, nil
	}
	for _, earlier := range m.remember(ctx, b) {
		if slices.Equal(earlier.queries, earlier.references) != slices.Equal(b.queries, b.references) {
			continue
		}
		down, across := newAxis(b.queries, earlier.queries), newAxis(b.references, earlier.references)
		if 8*len(down.fresh) > len(b.queries) || 8*len(across.fresh) > len(b.references) {
			continue
		}
		kept, err := cache.Memo(ctx, earlier.key, func() (cache.Sized, error) { return nil, errNotKept })
		old, ok := kept.(T)
		if err != nil || !ok {
			continue
		}
		freshRows, err := m.between(work.Quietly(ctx), down.fresh, b.references)
		if err != nil {
			return nil, err
		}
		freshColumns, err := m.between(work.Quietly(ctx), b.queries, across.fresh)
		return func(i int, row []float32) {
			if down.places[i] < 0 {
				copy(row, freshRows.Row(^down.places[i]))
				return
			}
			for j, place := range across.places[:len(row)] {
				if place < 0 {
					row[j] = freshColumns.At(i, ^place)
				} else {
					row[j] = old.At(down.places[i], place)
				}
			}
		}, err
	}
	return nil, nil
}

// among returns the distances among some ascending rows.
func (m measure) among(ctx context.Context, rows []int, advance func(int)) (*linalg.Symmetric, error) {
	b := block{m.key.With("pairs", cache.ListsKey(rows)), rows, rows}
	if !worthKeeping(len(rows)) {
		b.key = ""
	}
	remaining := len(rows)
	defer func() { advance(remaining) }()
	return cache.Memo(ctx, b.key, func() (*linalg.Symmetric, error) {
		if fill, err := reuse[*linalg.Symmetric](ctx, m, b); err != nil {
			return nil, err
		} else if fill != nil {
			out := linalg.NewSymmetric(len(rows))
			work.For(ctx, out.N, func(i int) { fill(i, out.Row(i)) })
			return out, nil
		}
		values, err := m.values(ctx, dataset.Rows(rows))
		if err != nil {
			return nil, err
		}
		remaining = 0
		return m.pairs(ctx, values, m.settings, advance)
	})
}

// kept returns the distances from a batch, whose unscaled rows are given, to some rows, and keeps them if they are few.
func (m measure) kept(ctx context.Context, queries dataset.Batch, values *linalg.Matrix, references dataset.Batch,
) (*linalg.Matrix, error) {
	b := block{queries.Key.With(references.Key, m.key), queries.Rows, references.Rows}
	if references.Key == "" || queries.Len()*references.Len() > keptDistances/4 {
		b.key = ""
	}
	return cache.Memo(ctx, b.key, func() (*linalg.Matrix, error) {
		fill, err := reuse[*linalg.Matrix](ctx, m, b)
		if err != nil {
			return nil, err
		}
		if fill == nil {
			return m.distances(ctx, values, dataset.Batch{Rows: references.Rows})
		}
		out := linalg.NewMatrix(queries.Len(), references.Len())
		work.For(ctx, out.Rows, func(i int) { fill(i, out.Row(i)) })
		return out, nil
	})
}
