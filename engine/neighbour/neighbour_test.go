package neighbour

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/linalg"
)

// Small whole coordinates make every distance exact, and ties common.
func grid(random *rand.Rand, rows, cols int) *linalg.Matrix {
	m := linalg.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(random.IntN(4))
	}
	return m
}

func sorted(points *linalg.Matrix, query int, keep func(int) bool) (all []Neighbour) {
	for j := range points.Rows {
		var d float32
		for c, x := range points.Row(j) {
			d += (x - points.At(query, c)) * (x - points.At(query, c)) / 2
		}
		if j != query && keep(j) {
			all = append(all, Neighbour{int32(j), d})
		}
	}
	slices.SortStableFunc(all, func(a, b Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
	return all
}

func TestSearchesMatchSorting(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		n, k := rapid.SampledFrom([]int{1, 2, 30, 530}).Draw(t, "n"), rapid.IntRange(1, 40).Draw(t, "k")
		points, tags := grid(random, n, rapid.IntRange(1, 13).Draw(t, "dims")), make([][]int32, n)
		for i := range tags {
			tags[i] = [][]int32{nil, {0}, {0, 1}, {1, 3}}[random.IntN(4)]
		}
		source, _ := Among(ctx, "", PointsOf(points), PointsOf(points))
		q := Queries{Source: source, Excluded: Themselves(n)}
		nearest, _ := q.Nearest(ctx, k)
		unions, _ := q.NearestByWord(ctx, tags, 4, k)
		parts, _ := q.Split(ctx, nearest)
		for i := 0; i < n; i += 53 {
			want := sorted(points, i, func(int) bool { return true })
			if want = want[:min(k, len(want))]; !slices.Equal(nearest[i], want) {
				t.Fatalf("nearest to %d: %v, want %v", i, nearest[i], want)
			}
			var union []Neighbour
			for word := range int32(4) {
				having := sorted(points, i, func(j int) bool { return slices.Contains(tags[j], word) })
				union = append(union, having[:min(k, len(having))]...)
			}
			slices.SortFunc(union, func(a, b Neighbour) int { return cmp.Compare(a.Index, b.Index) })
			if union = slices.Compact(union); !slices.Equal(unions[i], union) {
				t.Fatalf("by word for %d: %v, want %v", i, unions[i], union)
			}
			for j, near := range want {
				total := -float64(near.Distance)
				for _, part := range parts[i].Row(j) {
					total += float64(part)
				}
				if math.Abs(total) > 1e-4 {
					t.Fatalf("parts %v do not sum to %v", parts[i].Row(j), near.Distance)
				}
			}
		}
	})
}
