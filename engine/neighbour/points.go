package neighbour

import (
	"context"
	"math"

	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Points are rows of coordinates, made on demand so that a large set is not held twice.
type Points struct {
	Count, Dims int
	Fill        func(i int, point []float32)

	held bool // Fill only copies
}

// PointsOf returns the rows of a matrix as points.
func PointsOf(m *linalg.Matrix) Points {
	return Points{m.Rows, m.Cols, func(i int, point []float32) { copy(point, m.Row(i)) }, true}
}

// Matrix returns the points as rows.
func (p Points) Matrix(ctx context.Context) *linalg.Matrix {
	m := linalg.NewMatrix(p.Count, p.Dims)
	work.Blocks(ctx, p.Count, 256, func(from, to int) {
		for i := from; i < to; i++ {
			p.Fill(i, m.Row(i))
		}
	})
	return m
}

// Among returns the distances from queries to references. key identifies the references.
func Among(ctx context.Context, key cache.Key, queries, references Points) (Source, error) {
	packed, err := cache.Memo(ctx, key.With("packed"), func() (tiles, error) { return pack(ctx, references), nil })
	return &pointSource{key, queries, references, packed}, err
}

// tileWidth keeps a block of queries' distances in the second-level cache.
const tileWidth = 512

// tiles hold each reference v as (v, 1, ½‖v‖²). A query u becomes
// (−u, ½‖u‖², 1), so that one matrix product gives ½‖u − v‖².
type tiles []*linalg.Packed

func (t tiles) Bytes() (total int64) {
	for _, tile := range t {
		total += tile.Bytes()
	}
	return total
}

func pack(ctx context.Context, references Points) tiles {
	packed := make(tiles, (references.Count+tileWidth-1)/tileWidth)
	work.Blocks(ctx, references.Count, tileWidth, func(from, to int) {
		packed[from/tileWidth] = linalg.PackT(ctx, extend(references, from, to, false))
	})
	return packed
}

func extend(p Points, from, to int, query bool) *linalg.Matrix {
	m := linalg.NewMatrix(to-from, p.Dims+2)
	extendInto(m, p, from, query)
	return m
}

func extendInto(m *linalg.Matrix, p Points, from int, query bool) {
	for i := range m.Rows {
		point, tail := m.Row(i)[:p.Dims], m.Row(i)[p.Dims:]
		p.Fill(from+i, point)
		tail[0], tail[1] = 1, simd.Dot(point, point)/2
		if query {
			simd.Scale(-1, point)
			tail[0], tail[1] = tail[1], tail[0]
		}
	}
}

type pointSource struct {
	key                 cache.Key
	queries, references Points
	packed              tiles
}

func (s *pointSource) Shape() (queries, references int) { return s.queries.Count, s.references.Count }

func (s *pointSource) Scan(ctx context.Context, from, to int, visit func(int, *linalg.Matrix)) {
	queries, room := extend(s.queries, from, to, true), linalg.NewMatrix(to-from, tileWidth)
	for i, packed := range s.packed {
		if ctx.Err() != nil {
			return
		}
		tile := room.Slice(0, room.Rows, 0, packed.Rows)
		packed.MulTRange(queries, 0, packed.Rows, tile)
		visit(i*tileWidth, tile)
	}
}

// directionGroups is how many weights metric learning gives a projection's directions.
const directionGroups = 10

func (s *pointSource) Parts() int { return min(directionGroups, s.references.Dims) }

func (s *pointSource) Weighted(ctx context.Context, weights []float32) (Source, error) {
	dims := s.references.Dims
	var kept []int
	var scales []float32
	for j := range dims {
		if weight := weights[j*len(weights)/dims]; weight > 0 {
			kept, scales = append(kept, j), append(scales, float32(math.Sqrt(float64(weight))))
		}
	}
	scaled := func(p Points) Points {
		return Points{Count: p.Count, Dims: len(kept), Fill: func(i int, point []float32) {
			whole := make([]float32, dims)
			p.Fill(i, whole)
			for at, j := range kept {
				point[at] = whole[j] * scales[at]
			}
		}}
	}
	return Among(ctx, s.key.With(weights), scaled(s.queries), scaled(s.references))
}
