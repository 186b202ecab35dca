package kernel

import (
	"context"
	"fmt"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work/cache"
)

// A measure is a term with its autos settled and its scale learned. It gives one feature's distances.
type measure struct {
	Method
	key      cache.Key // of its distances, which depend on no tag
	features *feature.Set
	view     int
	scaler   *scaling.Scaler // nil where the method is given the values as they are
	settings Settings        // with this feature's scaling alone
}

// measure settles a term, which takes a look at the feature's values.
func (k *Kernel) measure(ctx context.Context, t term) (measure, error) {
	m := measure{features: k.features, view: t.view}
	view, source := k.features.Views[t.view], k.source(t)
	name, err := source.Settle(ctx, t.scaling)
	if err != nil {
		return m, err
	}
	signed, err := k.features.Signed(ctx, t.view)
	if err != nil {
		return m, err
	}
	kind := t.kind
	if kind == "auto" {
		if kind = "chi2"; signed || name != scaling.Unit {
			kind = "gaussian"
		}
	}
	if m.Method, err = k.methods.Find(kind); err != nil {
		return m, err
	}
	if t.scaling == scaling.Auto && !m.Signed && view.Standardise != "true" {
		name = scaling.Unit // The user named a kernel that may take no negative values.
	}
	switch {
	case m.Histogram && signed:
		return m, fmt.Errorf("the %s kernel is for histograms, and %s has negative values; use kernel=auto or gaussian",
			kind, view.Name)
	case m.Histogram && name != scaling.Unit:
		return m, fmt.Errorf("the %s kernel is for histograms, and %s scaling makes %s negative; "+
			"use kernel=auto or scaling=unit",
			kind, name, view.Name)
	}
	scaler, err := source.Learn(ctx, name)
	if name != scaling.Unit {
		m.scaler = &scaler
	}
	m.key, m.settings = k.keyOf(m.Method, scaler.Key), k.settings.With("scaling", name)
	return m, err
}

// values returns the scaled rows of a batch.
func (m measure) values(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	rows, err := m.features.View(ctx, m.view, b)
	if err != nil {
		return nil, err
	}
	return m.scaled(ctx, rows), nil
}

func (m measure) scaled(ctx context.Context, rows *linalg.Matrix) *linalg.Matrix {
	if m.scaler == nil {
		return rows
	}
	out := linalg.NewMatrix(rows.Rows, rows.Cols)
	m.scaler.Apply(ctx, rows, out)
	return out
}

// checkNew refuses new photos that a kernel for histograms cannot measure.
func (m measure) checkNew(rows *linalg.Matrix) error {
	if m.Histogram && simd.IndexBelow(rows.Data, 0) < len(rows.Data) {
		return fmt.Errorf("%s is negative for a new photo but for no training image; fit with kernel=gaussian",
			m.features.Views[m.view].Name)
	}
	return nil
}

// distances returns those from some unscaled rows to a batch, which stays packed if it has a key.
func (m measure) distances(ctx context.Context, queries *linalg.Matrix, references dataset.Batch,
) (*linalg.Matrix, error) {
	index, err := cache.Memo(ctx, references.Key.With(m.key, "index"), func() (Index, error) {
		values, err := m.values(ctx, references)
		if err != nil {
			return nil, err
		}
		return m.Pack(ctx, values, m.settings)
	})
	if err != nil {
		return nil, err
	}
	return index.Distances(ctx, m.scaled(ctx, queries))
}

// between returns the distances between two lists of the dataset's rows, and keeps nothing.
func (m measure) between(ctx context.Context, queries, references []int) (*linalg.Matrix, error) {
	if len(queries) == 0 || len(references) == 0 {
		return linalg.NewMatrix(len(queries), len(references)), nil
	}
	rows, err := m.features.View(ctx, m.view, dataset.Batch{Rows: queries})
	if err != nil {
		return nil, err
	}
	return m.distances(ctx, rows, dataset.Batch{Rows: references})
}
