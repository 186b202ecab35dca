package copies

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/linalg"
)

func filled(rows, cols int, value func(row, col int) float32) *linalg.Matrix {
	m := linalg.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = value(i/cols, i%cols)
	}
	return m
}

func TestRepeatedRowsAreCopies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, m := range map[string]*linalg.Matrix{
		"embeddings":       filled(300, 64, func(int, int) float32 { return random.Float32() }),
		"two measurements": filled(300, 2, func(int, int) float32 { return random.Float32() }),
		"bags of words":    filled(300, 200, func(int, int) float32 { return float32(random.IntN(20) / 19) }),
	} {
		copy(m.Row(200), m.Row(7))
		copy(m.Row(250), m.Row(7))
		copy(m.Row(4), m.Row(3))
		clear(m.Row(10))
		clear(m.Row(11))
		if got := fmt.Sprint(Rows(t.Context(), m)); got != "[[3 4] [7 200 250]]" {
			t.Errorf("%s: got %s", name, got)
		}
		other := filled(300, 5, func(int, int) float32 { return random.Float32() })
		copy(other.Row(200), other.Row(7))
		if got := fmt.Sprint(Rows(t.Context(), m, other)); got != "[[7 200]]" {
			t.Errorf("%s beside another feature: got %s", name, got)
		}
	}
}

func TestRowsThatRepeatByChanceAreNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	category := random.Perm(600)
	oneHot := func(row, col int) float32 { return float32(1 - min(1, abs(category[row]%200-col))) }
	for name, m := range map[string]*linalg.Matrix{
		"one column":     filled(600, 1, func(int, int) float32 { return float32(random.IntN(5000)) }),
		"rounded sizes":  filled(600, 3, func(int, int) float32 { return float32(random.IntN(30)) }),
		"flags":          filled(600, 14, func(int, int) float32 { return float32(random.IntN(2)) }),
		"rare words":     filled(600, 100, func(int, int) float32 { return float32(random.IntN(60) / 59) }),
		"one of many":    filled(600, 200, oneHot),
		"a few profiles": filled(600, 30, func(row, col int) float32 { return float32(row%5*col + row%5) }),
	} {
		repeats := Equal(m.Rows, func(row int) (string, bool) { return fmt.Sprint(m.Row(row)), true })
		if got := Rows(t.Context(), m); got != nil || repeats == nil {
			t.Errorf("%s: %d rows repeat, and %d are taken for copies", name, len(repeats), len(got))
		}
	}
}

func TestMergeJoinsWhatIsLinked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 12
		pairs := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, n-1), 2, 3), 0, 8).Draw(t, "groups")
		label := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
		for range n {
			for _, group := range pairs {
				for _, i := range group {
					label[i] = min(label[i], label[group[0]])
					label[group[0]] = label[i]
				}
			}
		}
		var want [][]int
		for first := range n {
			all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
			if group := slices.DeleteFunc(all, func(i int) bool { return label[i] != first }); len(group) > 1 {
				want = append(want, group)
			}
		}
		if got := Merge(n, pairs[:len(pairs)/2], pairs[len(pairs)/2:]); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
