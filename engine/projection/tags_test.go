package projection

import (
	"math"
	"slices"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

func TestARepeatedWordAddsNoDirection(t *testing.T) {
	d := toy(120, 3, 15)
	d.Words = append(d.Words, "again")
	values := d.Features[0].Values
	for i, tags := range d.Tags {
		if slices.Contains(tags, 0) {
			d.Tags[i] = append(tags, testWords)
		}
		// Columns that repeat others leave the image side nothing but rounding to hold on to.
		values.Set(i, 12, values.At(i, 0)+values.At(i, 1))
		values.Set(i, 13, 3*values.At(i, 2))
	}
	d.Features[0].Key = cache.MatrixKey(values)
	c := fit(t, d, "cca", setting.Values{"ridge": "0", "ridge_text": "0", "root": "false"})
	if len(c.Correlations) != testWords {
		t.Errorf("%d different words gave the correlations %v", testWords, c.Correlations)
	}
}

// The two whitenings differ by a rotation, so they agree on the products of captions and on the way back.
func TestManyWordsAreWhitenedAsFewAre(t *testing.T) {
	const n, words = 30, 90
	tags := make([][]int32, n)
	for i := range tags {
		for word := range int32(words) {
			if (int(word)*7+i%27*13)%23 < 2 || word == words-1 && i == 0 { // The last three captions repeat.
				tags[i] = append(tags[i], word)
			}
		}
	}
	ctx, ridge := t.Context(), func(count float64) float64 { return 1 + count/10 }
	products := func(side textSide) []float32 {
		g := linalg.NewMatrix(n, side.weights.Cols)
		for i, list := range tags {
			side.place(list, g.Row(i))
		}
		return slices.Concat(linalg.MulT(ctx, g, g).Data, linalg.MulT(ctx, g, side.back).Data)
	}
	want := products(must(whitenTags(ctx, tags, ridge)))
	for at, got := range products(must(whitenManyTags(ctx, tags, words, ridge))) {
		if math.Abs(float64(got-want[at])) > 1e-4 {
			t.Fatalf("product %d is %v, want %v", at, got, want[at])
		}
	}
}

func TestRegressIsKernelRidgeOntoTheTags(t *testing.T) {
	d := toy(60, 5, 12)
	c, k, y := fit(t, d, "kcca", setting.Values{"kappa": "0.2", "bandwidth": "2"}), naiveKernel(d, 2), tagMatrix(d)
	want := product(centred(k, d.Test, d.Train), ridgeInverse(centred(k, d.Train, d.Train), 0.2), centreColumns(y))
	got := must(c.Regress(t.Context(), dataset.Rows(d.Test), nil))
	for at, value := range got.Data {
		if naive := want.At(at/testWords, at%testWords) +
			columnMean(y, at%testWords); math.Abs(float64(value)-naive) > 1e-4 {
			t.Fatalf("prediction %d is %v, want %v", at, value, naive)
		}
	}
}
