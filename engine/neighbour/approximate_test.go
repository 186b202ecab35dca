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
	m := curved(20000, 12, 24)
	m.Set(7, 0, 1e3) // an outlier, alone in its cell
	q, g := approximately(t, m, k)
	truth, _ := q.Nearest(t.Context(), k)
	found := 0
	for i, list := range g.Lists {
		if len(list) != k || slices.ContainsFunc(list, func(n Neighbour) bool { return int(n.Index) == i }) {
			t.Fatalf("point %d has the neighbours %v", i, list)
		}
		for _, n := range list {
			at := slices.IndexFunc(truth[i], n.isSame)
			if at < 0 {
				continue
			}
			if found++; math.Abs(float64(n.Distance-truth[i][at].Distance)) > 1e-5*float64(1+n.Distance) {
				t.Fatalf("point %d has %v, which is truly %v", i, n, truth[i][at])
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

func TestSearchGoesOnOnlyWhileItWillBeatAnExactOne(t *testing.T) {
	points := PointsOf(curved(20000, 2, 2))
	for _, c := range []struct {
		recalls []float64 // after the cells, the neighbourhoods, and then each new set of cells
		reaches bool
	}{
		{[]float64{0.97}, true}, {[]float64{0.8, 0.9, 0.94, 0.97}, true},
		{[]float64{0.01, 0.02}, false}, {[]float64{0.8, 0.9, 0.9}, false},
	} {
		left := c.recalls
		reaches := newDraft(points, nil, leastDepth).improve(t.Context(), func() (recall float64) {
			recall, left = left[0], left[1:]
			return recall
		})
		if reaches != c.reaches || len(left) > 0 {
			t.Errorf("with the recalls %v it returned %v, with %v to come", c.recalls, reaches, left)
		}
	}
}

func TestNoiseGetsItsRecallToo(t *testing.T) {
	q, g := approximately(t, curved(6000, 60, 60), 5)
	truth, _ := q.Nearest(t.Context(), 5)
	if recall := recallOf(g.Lists, spread(6000, 6000, 0), truth); recall < 0.95 {
		t.Errorf("the recall is %.3f", recall)
	}
}

func TestIdenticalPointsAreEachOthersNeighbours(t *testing.T) {
	if _, g := approximately(t, linalg.NewMatrix(1500, 4), 3); g.Recall != 1 || len(g.Lists[9]) != 3 {
		t.Errorf("the recall is %v, and one list is %v", g.Recall, g.Lists[9])
	}
}
