package projection

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/work/cache"
)

const testWords = 7

// toy returns a dataset with one sparse histogram of each width, which its tags shape.
func toy(train, test int, widths ...int) *dataset.Dataset {
	random := rand.New(rand.NewPCG(1, 2))
	d := &dataset.Dataset{Train: dataset.Sequence(train), Test: dataset.Sequence(train + test)[train:]}
	for word := range testWords {
		d.Words = append(d.Words, fmt.Sprint("w", word))
	}
	for i := range train + test {
		var tags []int32
		for word := range int32(testWords) {
			if random.Float64() < 0.3 {
				tags = append(tags, word)
			}
		}
		d.Images, d.Tags = append(d.Images, dataset.Image{ID: fmt.Sprint(i)}), append(d.Tags, tags)
	}
	for f, width := range widths {
		values := linalg.NewMatrix(train+test, width)
		for i, tags := range d.Tags {
			for j := range width - 1 { // The last column stays constant.
				values.Set(i, j, float32(max(0, random.NormFloat64())))
			}
			values.Row(i)[0]++
			for _, word := range tags {
				values.Row(i)[int(word)%(width-1)] += 2
			}
		}
		d.Features = append(d.Features, dataset.Feature{
			Name: fmt.Sprint("f", f), Key: cache.MatrixKey(values), Values: values,
			Standardise: "false",
		})
	}
	return d
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fit(t *testing.T, d *dataset.Dataset, name string, given setting.Values) *Canonical {
	t.Helper()
	m := must(Builtins.Find(name))
	s := must(m.Settings.Parse(given)).With("unit", "false")
	features := must(feature.Plan(nil, d.Features, nil, d))
	return must(m.Fit(t.Context(), Input{d, d, features, kernel.Builtins}, s)).(*Canonical)
}

func dense(rows, cols int, at func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return at(i, j) }, m)
	return m
}

func pointsOf(t *testing.T, p neighbour.Points) *mat.Dense {
	m := p.Matrix(t.Context())
	return dense(m.Rows, m.Cols, func(i, j int) float64 { return float64(m.At(i, j)) })
}

func tagMatrix(d *dataset.Dataset) *mat.Dense {
	y := mat.NewDense(len(d.Train), testWords, nil)
	for i, row := range d.Train {
		for _, word := range d.Tags[row] {
			y.Set(i, int(word), 1)
		}
	}
	return y
}

// naiveKernel is equations 1 and 2 over every image, with A from the training pairs.
func naiveKernel(d *dataset.Dataset, bandwidth float64) *mat.Dense {
	all, n := len(d.Images), len(d.Train)
	k := mat.NewDense(all, all, nil)
	for _, f := range d.Features {
		h := histograms(f.Values)
		chi := dense(all, all, func(a, b int) (sum float64) {
			for j, x := range h.RawRowView(a) {
				if y := h.At(b, j); x+y > 0 {
					sum += (x - y) * (x - y) / (x + y)
				}
			}
			return sum
		})
		mean := 0.0
		for _, a := range d.Train {
			for _, b := range d.Train {
				mean += chi.At(a, b) / float64(n*(n-1))
			}
		}
		k.Apply(func(a, b int, v float64) float64 {
			return v + math.Exp(-chi.At(a, b)/(bandwidth*mean))/float64(len(d.Features))
		}, k)
	}
	return k
}

func histograms(m *linalg.Matrix) *mat.Dense {
	raw := dense(m.Rows, m.Cols, func(i, j int) float64 { return float64(m.At(i, j)) })
	return dense(m.Rows, m.Cols, func(i, j int) float64 { return raw.At(i, j) / mat.Sum(raw.RowView(i)) })
}

// centred returns the kernel of some rows against the training rows, centred by those.
func centred(k *mat.Dense, rows, train []int) *mat.Dense {
	mean := func(i int) (m float64) {
		for _, j := range train {
			m += k.At(i, j) / float64(len(train))
		}
		return m
	}
	grand := 0.0
	for _, i := range train {
		grand += mean(i) / float64(len(train))
	}
	return dense(len(rows), len(train), func(i, j int) float64 {
		return k.At(rows[i], train[j]) - mean(rows[i]) - mean(train[j]) + grand
	})
}

func columnMean(m *mat.Dense, j int) float64 {
	rows, _ := m.Dims()
	return mat.Sum(m.ColView(j)) / float64(rows)
}

func centreColumns(m *mat.Dense) *mat.Dense {
	rows, cols := m.Dims()
	return dense(rows, cols, func(i, j int) float64 { return m.At(i, j) - columnMean(m, j) })
}

func product(factors ...mat.Matrix) *mat.Dense {
	var out mat.Dense
	out.Product(factors...)
	return &out
}

func ridgeInverse(m *mat.Dense, ridge float64) *mat.Dense {
	n, _ := m.Dims()
	var inverse mat.Dense
	if err := inverse.Inverse(dense(n, n, func(i, j int) float64 {
		if i == j {
			return m.At(i, j) + ridge
		}
		return m.At(i, j)
	})); err != nil {
		panic(err)
	}
	return &inverse
}

// checkColumns compares directions up to sign, and up to length too unless sameScale.
func checkColumns(t *testing.T, got, want *mat.Dense, sameScale bool) {
	t.Helper()
	_, cols := want.Dims()
	for j := range cols {
		a, b := got.ColView(j), want.ColView(j)
		if cosine := math.Abs(mat.Dot(a, b)) / mat.Norm(a, 2) / mat.Norm(b, 2); !(cosine > 1-1e-4) {
			t.Errorf("direction %d has cosine %v with the naive one", j, cosine)
		}
		if ratio := mat.Norm(a, 2) / mat.Norm(b, 2); sameScale && !(math.Abs(ratio-1) < 2e-3) {
			t.Errorf("direction %d is %v times the naive one", j, ratio)
		}
	}
}

// captions returns the coordinates of the training images' tags.
func captions(c *Canonical) *linalg.Matrix {
	points := linalg.NewMatrix(len(c.data.Train), c.Dims)
	for i, tags := range c.data.TrainTags() {
		c.text.place(tags, points.Row(i))
	}
	return points
}
