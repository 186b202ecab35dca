package feature

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A job computes the missing rows of some views of the same images.
type job struct {
	images            []dataset.Image
	size              int
	rows              []int // those that some view lacks, ascending
	classic, networks []task
}

// A task is one view's part in a job.
type task struct {
	plannedView
	*cache.Filling
	coders []coder
	tower  *encoder.ImageTower
}

func (j *job) add(v plannedView, f *cache.Filling) {
	if len(f.Missing()) == 0 {
		return
	}
	j.rows = union(j.rows, f.Missing())
	if t := (task{plannedView: v, Filling: f}); v.network != nil {
		j.networks = append(j.networks, t)
	} else {
		j.classic = append(j.classic, t)
	}
}

// union merges ascending lists.
func union(a, b []int) []int {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

// prepare loads the networks, and finds or learns the codebooks.
func (j *job) prepare(ctx context.Context, training training) (err error) {
	for i, t := range j.networks {
		if j.networks[i].tower, err = t.network.tower(ctx); err != nil {
			return err
		}
	}
	if len(j.classic) == 0 {
		return nil
	}
	bytes := float64(min(len(j.rows), runtime.GOMAXPROCS(0))) * workspaceBytes(j.size)
	if err := work.Reserve(bytes, fmt.Sprintf("describing photos at size=%d", j.size), "lower size"); err != nil {
		return err
	}
	views := make([]plannedView, len(j.classic))
	for i, t := range j.classic {
		views[i] = t.plannedView
	}
	coders, err := training.coders(ctx, views)
	for i := range coders {
		j.classic[i].coders = coders[i]
	}
	return err
}

func (j *job) run(ctx context.Context) error {
	rows, advance := j.rows, work.Track(ctx, "extracting features", len(j.rows))
	describe := func(rows []int) error {
		defer advance(len(rows))
		return j.describe(ctx, rows)
	}
	// The first photo sets the width of a view that declares none, whichever core is faster.
	if slices.ContainsFunc(j.classic, task.needsShape) {
		if err := describe(rows[:1]); err != nil {
			return err
		}
		rows = rows[1:]
	}
	// A photo gets the same bits in any batch, so batches may shrink to keep every core busy.
	size := 1
	for _, t := range j.networks {
		size = max(size, min(t.tower.BatchSize(t.network.patches), len(rows)/runtime.GOMAXPROCS(0)))
	}
	batches := slices.Collect(slices.Chunk(rows, size))
	return work.Try(ctx, len(batches), func(i int) error { return describe(batches[i]) })
}

// spare lends photos, whose memory serves batch after batch.
var spare = sync.Pool{New: func() any { return new(photo.Photo) }}

func anyLacks(tasks []task, row int) bool {
	return slices.ContainsFunc(tasks, func(t task) bool { return t.Lacks(row) })
}

// describe computes and keeps what is missing of a batch of rows.
func (j *job) describe(ctx context.Context, rows []int) error {
	forNetworks, forClassic := map[int]*photo.Photo{}, map[int]*photo.Photo{}
	for _, row := range rows {
		if !anyLacks(j.networks, row) {
			continue
		}
		forNetworks[row] = spare.Get().(*photo.Photo)
		defer spare.Put(forNetworks[row])
		requests := []photo.Request{dataset.ForNetwork(forNetworks[row])}
		if anyLacks(j.classic, row) {
			forClassic[row] = spare.Get().(*photo.Photo)
			defer spare.Put(forClassic[row])
			requests = append(requests, photo.Request{Into: forClassic[row], Size: j.size})
		}
		if err := j.images[row].DecodeAll(requests...); err != nil {
			return err
		}
	}
	for _, t := range j.networks {
		lacking := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !t.Lacks(row) })
		if err := j.embed(ctx, t, lacking, forNetworks); err != nil {
			return err
		}
	}
	for _, row := range rows {
		if anyLacks(j.classic, row) {
			if err := j.describeClassic(ctx, row, forClassic[row]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *job) embed(ctx context.Context, t task, rows []int, decoded map[int]*photo.Photo) error {
	photos, out := make([]*photo.Photo, len(rows)), linalg.NewMatrix(len(rows), t.tower.Width())
	for i, row := range rows {
		photos[i] = decoded[row]
	}
	if len(j.rows) == 1 {
		t.tower.EmbedParallel(ctx, photos[0], t.network.patches, out.Data)
	} else if len(rows) > 0 {
		t.tower.EmbedBatch(ctx, photos, t.network.patches, out)
	}
	for i, row := range rows {
		if ctx.Err() == nil && slices.ContainsFunc(out.Row(i), notFinite) {
			cause := fmt.Errorf("its values are not finite, so the weights of %s may be damaged", t.network.Model)
			return t.failure(j.images[row], cause)
		}
		if err := t.Put(ctx, row, out.Row(i)); err != nil {
			return err
		}
	}
	return nil
}

// describeClassic computes a row of the views that are not networks. decoded may be nil.
func (j *job) describeClassic(ctx context.Context, row int, decoded *photo.Photo) error {
	return withPhoto(j.images[row], j.size, decoded, func(w *workspace) error {
		for _, t := range j.classic {
			if !t.Lacks(row) {
				continue
			}
			values, err := t.describe(w, t.coders)
			if err != nil {
				return t.failure(j.images[row], err)
			}
			err = t.Put(ctx, row, values)
			if _, uneven := errors.AsType[cache.WidthError](err); uneven {
				return t.failure(j.images[row], fmt.Errorf("%w; every photo needs as many", err))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (v plannedView) failure(image dataset.Image, cause error) error {
	return fmt.Errorf("feature %s failed on photo %s: %w", v.name, image.ID, cause)
}
