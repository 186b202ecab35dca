package neighbour

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"egsh/engine/linalg"
)

// curved returns points on a surface of a few dimensions, bent into more. It has no clusters to flatter an index.
func curved(n, intrinsic, dims int) *linalg.Matrix {
	random, m := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(n, dims)
	latent := make([]float64, intrinsic)
	for i := range n {
		for j := range latent {
			latent[j] = random.NormFloat64()
		}
		for j := range dims {
			m.Set(i, j, float32(latent[j%intrinsic]+math.Sin(float64(j/intrinsic)*latent[(j+1)%intrinsic])))
		}
	}
	return m
}

func approximately(t *testing.T, m *linalg.Matrix, k int) (Queries, Graph) {
	source, _ := Among(t.Context(), "", PointsOf(m), PointsOf(m))
	q := Queries{Source: source, Excluded: Themselves(m.Rows)}
	g, err := q.approximate(t.Context(), source.(*pointSource), k)
	if err != nil {
		t.Fatal(err)
	}
	return q, g
}

func TestApproximateGraphHasTheRecallThatItReports(t *testing.T) {
	const k = 10
	m := curved(9000, 5, 15)
	m.Set(7, 0, 1e3) // an outlier, alone in its cell
	q, g := approximately(t, m, k)
	truth, _ := q.Nearest(t.Context(), k)
	found := 0
	for i, list := range g.Lists {
		if len(list) != k || slices.ContainsFunc(list, func(n Neighbour) bool { return int(n.Index) == i }) {
			t.Fatalf("point %d has the neighbours %v", i, list)
		}
		for _, n := range list {
			if slices.Contains(truth[i], n) {
				found++
			}
		}
	}
	if recall := float64(found) / float64(k*m.Rows); g.Exact || recall < 0.95 || recall == 1 ||
		math.Abs(recall-g.Recall) > 0.015 {
		t.Errorf("the recall is %.3f, and it reports %.3f (exact: %v)", recall, g.Recall, g.Exact)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if _, alone := approximately(t, m, k); !reflect.DeepEqual(alone, g) {
		t.Error("one core finds another graph")
	}
}

func TestPointsThatNoIndexHelpsGetTheExactGraph(t *testing.T) {
	q, g := approximately(t, curved(2000, 200, 200), 5)
	if truth, _ := q.Nearest(t.Context(), 5); !g.Exact || !reflect.DeepEqual(g.Lists, truth) {
		t.Errorf("noise got an approximate graph, of recall %.3f", g.Recall)
	}
}

func TestIdenticalPointsAreEachOthersNeighbours(t *testing.T) {
	if _, g := approximately(t, linalg.NewMatrix(1500, 4), 3); g.Recall != 1 || len(g.Lists[9]) != 3 {
		t.Errorf("the recall is %v, and one list is %v", g.Recall, g.Lists[9])
	}
}
