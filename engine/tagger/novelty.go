package tagger

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/projection/regression"
	"egsh/engine/work"
)

const (
	// mostLandmarks bounds the seeded sample of training images that novelty
	// is measured from, where a tagger has not already compared them all.
	mostLandmarks = 1024
	// mostNearest bounds the nearest of those whose distances are averaged.
	mostNearest = 10
)

// Novelty returns how far each image of a query is from its nearest training images, in mean distances between
// those. It is NaN where that is not measured: for a tagger that learns from no features of ours, and
// for a left-out image that is not a landmark.
func (f *Fitted) Novelty(ctx context.Context, q Query) ([]float32, error) {
	in, novelty := f.Input, slices.Repeat([]float32{float32(math.NaN())}, q.Len())
	if in.Features == nil || f.Method.Features != nil || f.Method.Can.Has(NameUnseenWords) {
		return novelty, nil
	}
	d, s := f.landmarks()
	k, err := kernel.New(in.Kernels, in.Features, d, s, false)
	if err != nil {
		return nil, err
	}
	in.Keep(k.Records()...)
	batch, places, excluded := q.Batch, dataset.Sequence(q.Len()), make([][]int, q.Len())
	if q.LeftOut != nil {
		rows, groups := in.Images(q).Rows, d.TrainGroups()
		places = slices.DeleteFunc(places, func(i int) bool { return d.RoleOf(rows[i]) != dataset.Training })
		batch = dataset.Rows(dataset.Pick(rows, places))
		excluded = dataset.Pick(groups, batch.Within(d.Train))
	}
	bandwidth := slices.Max(s.Floats("bandwidth"))
	err = regression.Design(k.Rows).Each(work.Quietly(ctx), "", batch, func(from int, rows *linalg.Matrix) {
		work.For(ctx, rows.Rows, func(i int) {
			similarities := rows.Row(i)
			for _, j := range excluded[from+i] {
				similarities[j] = 0
			}
			// One odd training image must not make all oddities familiar, so more images mean more neighbours.
			count := min(mostNearest, 1+len(similarities)/100, len(similarities)-len(excluded[from+i]))
			if count == 0 {
				return
			}
			distance := 0.0
			for _, j := range metric.Top(similarities, count) {
				distance -= math.Log(max(float64(similarities[j]), 1e-30))
			}
			novelty[places[from+i]] = float32(distance / float64(count) * bandwidth)
		})
	})
	return novelty, err
}

// chooseLandmarks returns a dataset whose training images are those to measure novelty from, and the kernel's settings.
func (f *Fitted) chooseLandmarks() (*dataset.Dataset, setting.Values) {
	d, s := f.Input.Data, kernel.Specs(1).Defaults().With("kernel", "gaussian")
	if m, ok := f.model.(*ridgeModel); ok {
		if s = m.settings; m.rank == 0 {
			return d, s
		}
	}
	return d.TrainingOn(dataset.Draw(d.Train, mostLandmarks)), s
}
