package choose

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/kernel/scaling"
)

// A form is a way to compare two rows of a feature.
type form struct{ kind, scaling string }

// widestRanked is the most columns for which it is worth scaling each on its own.
const widestRanked = 2048

// forms returns those that may suit a view, the likeliest first.
func (t *trial) forms(ctx context.Context, view int) ([]form, error) {
	about := t.Features.Views[view]
	table, err := scaling.Source{Features: t.Features, View: view, Train: dataset.Rows(t.Data.Train)}.IsTable(ctx)
	if err != nil {
		return nil, err
	}
	signed, err := t.Features.Signed(ctx, view)
	if err != nil {
		return nil, err
	}
	row, err := t.Features.View(ctx, view, dataset.Batch{Rows: t.Data.Train[:1]})
	if err != nil {
		return nil, err
	}
	gaussian := func(scalings ...string) (forms []form) {
		for _, name := range scalings {
			forms = append(forms, form{"gaussian", name})
		}
		return forms
	}
	forms := []form{{"chi2", scaling.Unit}}
	switch {
	case about.Standardise == "true":
		return gaussian(scaling.Standard), nil
	case table:
		return gaussian(scaling.Rank, scaling.Standard, scaling.None, scaling.Unit), nil
	case about.Parts > 1, signed && about.Given:
		forms = gaussian(scaling.Centred)
	case signed:
		forms = gaussian(scaling.Unit)
	case about.Given:
		forms = append(forms, gaussian(scaling.Unit)...)
	}
	if about.Given && row.Cols <= widestRanked {
		forms = append(forms, gaussian(scaling.None, scaling.Standard)...)
	}
	if about.Given && row.Cols <= widestRanked && !signed { // An embedding has no long tails for ranks to tame.
		forms = append(forms, gaussian(scaling.Rank)...)
	}
	return forms, nil
}

// chooseForm tries a view on its own.
func (s *search) chooseForm(ctx context.Context, view int) (chosen form, own Errors, err error) {
	forms, err := s.forms(ctx, view)
	if err != nil {
		return form{}, nil, err
	}
	if !s.informative() {
		return forms[0], nil, nil
	}
	weights := make([]float64, len(s.Features.Views))
	weights[view] = 1
	alone := search{trial: s.trial}
	for _, f := range forms {
		candidate := s.best.With("kernel", f.kind).With("scaling", f.scaling).With("weights", weightsText(weights))
		if taken, err := alone.try(ctx, candidate); err != nil {
			return form{}, nil, err
		} else if taken {
			chosen = f
		}
	}
	return chosen, alone.errors, nil
}
