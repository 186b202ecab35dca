package copies

import (
	"math/rand/v2"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

// Noise is the worst case for cells, since it has no clusters for them to follow.
func TestNearCopiesAreFoundWithoutComparingEveryPair(t *testing.T) {
	const rows, planted, dims = exactUpTo + 1000, 500, 64
	random, m := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(rows, dims)
	for i := range m.Data {
		m.Data[i] = float32(random.NormFloat64())
	}
	for i := range planted {
		for j, value := range m.Row(i) {
			m.Set(rows-planted+i, j, value+0.4*float32(random.NormFloat64()))
		}
	}
	pairs, err := Near(t.Context(), m, dataset.Sequence(rows), false, 0.6, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range pairs {
		if pair.B != rows-planted+pair.A {
			t.Errorf("%+v are no copies", pair)
		}
	}
	if t.Log(len(pairs)); len(pairs) < planted*98/100 {
		t.Errorf("it found %d of %d", len(pairs), planted)
	}
}
