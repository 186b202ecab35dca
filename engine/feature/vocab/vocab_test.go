package vocab

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// blobs are points of 6 values, a quarter of them about 0 and the rest about 10 on the first
// axis, with spreads that fall from axis to axis.
func blobs(count int, seed uint64) *linalg.Matrix {
	m, random := linalg.NewMatrix(count, 6), rand.New(rand.NewPCG(seed, 0))
	for i := range count {
		for j := range m.Cols {
			m.Set(i, j, float32(random.NormFloat64()*math.Pow(0.8, float64(j))))
		}
		if i%4 > 0 {
			m.Row(i)[0] += 10
		}
	}
	return m
}

func projected(axes *linalg.Matrix, x []float32) []float64 {
	point := make([]float64, axes.Rows)
	for d := range point {
		for j, value := range x {
			point[d] += float64(axes.At(d, j)) * float64(value)
		}
	}
	return point
}

func squaredDistance(point []float64, centre []float32) (sum float64) {
	for d, x := range point {
		sum += math.Pow(x-float64(centre[d]), 2)
	}
	return sum
}

func TestWordsAreTheNearestCentres(t *testing.T) {
	sample := blobs(3000, 1)
	learned, err := LearnWords(t.Context(), sample, 70, 3, 1)
	if err != nil {
		t.Fatal(err)
	}
	axes, centres := learned["axes"], learned["centres"]
	for d := range axes.Rows {
		if math.Abs(float64(axes.At(d, d))) < 0.98 {
			t.Errorf("principal axis %d is %v", d, axes.Row(d))
		}
	}
	words := make([]int32, sample.Rows)
	NewWords(t.Context(), learned).Assign(words, sample, new(Scratch))
	sums, sizes := linalg.New[float64](70, 3), make([]float64, 70)
	for i, word := range words {
		point := projected(axes, sample.Row(i))
		for k := range centres.Rows {
			if squaredDistance(point, centres.Row(k)) < squaredDistance(point, centres.Row(int(word)))-1e-4 {
				t.Fatalf("point %d has word %d, but %d is nearer", i, word, k)
			}
		}
		for d, x := range point {
			sums.Row(int(word))[d] += x
		}
		sizes[word]++
	}
	for k, size := range sizes {
		mean := []float64{sums.At(k, 0) / size, sums.At(k, 1) / size, sums.At(k, 2) / size}
		if !(squaredDistance(mean, centres.Row(k)) < 0.02) {
			t.Errorf("centre %d is %v, and its points' mean %v", k, centres.Row(k), mean)
		}
	}
}

func TestMixtureRecoversItsSource(t *testing.T) {
	learned, err := LearnMixture(t.Context(), blobs(8000, 2), 2, 2, 1)
	if err != nil {
		t.Fatal(err)
	}
	priors := learned["priors"].Data
	rare := slices.Index(priors, slices.Min(priors))
	got := slices.Concat(priors[rare:rare+1], learned["means"].Row(rare), learned["spreads"].Row(rare))
	if want := []float64{0.25, 0, 0, 1, 0.8}; squaredDistance(want, got) > 0.01 {
		t.Errorf("the rarer component has prior, mean and spread %v, want %v", got, want)
	}
}

// naiveFisher follows equations 7 and 8 of Perronnin, Sánchez and Mensink, with no share left out.
func naiveFisher(learned cache.Record, descriptors *linalg.Matrix) []float64 {
	means, spreads, priors := learned["means"], learned["spreads"], learned["priors"].Data
	dims := means.Cols
	vector := make([]float64, 2*dims*len(priors))
	for i := range descriptors.Rows {
		point, densities, total := projected(learned["axes"], descriptors.Row(i)), make([]float64, len(priors)), 0.0
		z := func(k, d int) float64 { return (point[d] - float64(means.At(k, d))) / float64(spreads.At(k, d)) }
		for k, prior := range priors {
			densities[k] = float64(prior)
			for d := range dims {
				densities[k] *= math.Exp(-z(k, d)*z(k, d)/2) / float64(spreads.At(k, d))
			}
			total += densities[k]
		}
		for k, prior := range priors {
			for d := range dims {
				vector[2*k*dims+d] += densities[k] / total * z(k, d) / math.Sqrt(float64(prior))
				vector[(2*k+1)*dims+d] += densities[k] / total * (z(k, d)*z(k, d) - 1) / math.Sqrt(2*float64(prior))
			}
		}
	}
	var squares float64
	for part := range slices.Chunk(vector, 2*dims) {
		var own float64
		for _, x := range part {
			own += math.Abs(x)
		}
		for i, x := range part {
			part[i] = math.Copysign(math.Sqrt(math.Abs(x)), x) / math.Pow(1+own, 0.25)
			squares += part[i] * part[i]
		}
	}
	for i := range vector {
		vector[i] /= math.Sqrt(squares)
	}
	return vector
}

func TestFisherVectorMatchesTheFormula(t *testing.T) {
	learned, err := LearnMixture(t.Context(), blobs(2000, 3), 5, 4, 1)
	if err != nil {
		t.Fatal(err)
	}
	m, descriptors := NewMixture(t.Context(), learned), blobs(130, 4)
	var sums Sums
	m.Reset(&sums)
	m.Accumulate(&sums, descriptors.RowRange(0, 100), new(Scratch))
	m.Accumulate(&sums, descriptors.RowRange(100, 130), new(Scratch))
	got, want := m.AppendFisher(nil, &sums), naiveFisher(learned, descriptors)
	if off := squaredDistance(want, got); len(got) != len(want) || off > 3e-3 { // The smallest shares are left out.
		t.Errorf("off by %g:\n%v\n%v", off, got, want)
	}
}

func TestLearningIsTheSameOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	sample := blobs(5*taskRows, 5)
	learn := func(cores, seed int) [2]cache.Key {
		runtime.GOMAXPROCS(cores)
		words, err := LearnWords(t.Context(), sample, 20, 4, seed)
		if err != nil {
			t.Fatal(err)
		}
		mixture, err := LearnMixture(t.Context(), sample, 8, 4, seed)
		if err != nil {
			t.Fatal(err)
		}
		return [2]cache.Key{cache.MatrixKey(words["centres"]), cache.MatrixKey(mixture["spreads"])}
	}
	one := learn(1, 1)
	if learn(7, 1) != one {
		t.Error("the number of cores changes what is learned")
	}
	if other := learn(1, 2); other[0] == one[0] || other[1] == one[1] {
		t.Error("the seed changes nothing")
	}
}
