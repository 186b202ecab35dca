package archive

import (
	"context"
	"errors"
	"maps"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/pipeline"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// values are the computed part of a session.
type values struct {
	features []features
	records  map[cache.Key]cache.Record
}

// features are what a step took from a dataset's photos. All else can be computed again from them.
type features struct {
	dataset  int
	step     pipeline.Step
	versions map[string]string
	arrays   feature.Extracted
}

// A gatherer asks a session's objects for their records.
type gatherer struct {
	values
	session *session.Session
	planned map[cache.Key]bool
}

// gather computes the current pipeline, and takes of the other objects only what is computed already.
func gather(ctx context.Context, s *session.Session) (values, error) {
	g := &gatherer{values: values{records: map[cache.Key]cache.Record{}}, session: s, planned: map[cache.Key]bool{}}
	if s.Chosen[pipeline.Dataset] != 0 {
		if err := g.computeCurrent(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, pipeline.ErrNoTags) {
			work.Note(ctx, "the current pipeline is saved as a recipe, since it cannot be computed: %v", err)
		}
	}
	for _, o := range s.Objects {
		if o.Stage != pipeline.Dataset && g.recall(ctx, o) != nil {
			g.carryOver(ctx)
		}
	}
	return g.values, ctx.Err()
}

func (g *gatherer) computeCurrent(ctx context.Context) error {
	chain, err := g.session.Current(ctx, pipeline.Tagger)
	if err != nil {
		return err
	}
	if set, _, _ := planOf(chain); set != nil {
		// A fit found on disk does not show that its features are still there.
		if _, err := set.All(ctx); err != nil {
			return err
		}
		if err := set.Prepare(ctx); err != nil {
			return err
		}
	}
	if err := g.takeModel(ctx, chain); err != nil {
		return err
	}
	return g.takeFeatures(ctx, chain)
}

func (g *gatherer) takeModel(ctx context.Context, chain session.Chain) error {
	model, err := chain.Model(ctx)
	if err != nil {
		return err
	}
	if _, err := model.Calibration(ctx); err == nil { // A tagger that has none is saved without.
		_, _ = model.Thresholds(ctx)
	}
	g.takeRecords(ctx, model.Records())
	return nil
}

func (g *gatherer) takeRecords(ctx context.Context, keys []cache.Key) {
	for _, key := range keys {
		if record, computed := cache.Find(ctx, key); computed {
			g.records[key] = record
		}
	}
}

// recall takes what has been computed of an object. It fails only if the object's method is unknown.
func (g *gatherer) recall(ctx context.Context, o session.Object) error {
	chain, err := g.session.Clone().Through(work.Observe(ctx, work.Observer{}), o.Name, o.Stage)
	if err != nil {
		return err
	}
	// What is missing is computed when it is wanted. A walk is never a record, so asking for one would solve it.
	_ = cache.Recall(ctx, func(ctx context.Context) error {
		switch {
		case o.Stage == pipeline.Projection:
			space, err := chain.Space(ctx)
			if err == nil {
				g.takeRecords(ctx, space.Records())
			}
			return err
		case o.Stage == pipeline.Tagger && chain.Objects[pipeline.Graph].ID == 0:
			return g.takeModel(ctx, chain)
		}
		return nil
	})
	return g.takeFeatures(ctx, chain)
}

// planOf returns the features that a chain is built on, or nil if it has none.
func planOf(chain session.Chain) (*feature.Set, pipeline.Step, error) {
	step, reads := chain.FeaturesRead()
	if !reads {
		return nil, step, nil
	}
	step, err := chain.Methods.Complete(pipeline.Features, step, chain.Data)
	if err != nil {
		return nil, step, err
	}
	set, err := chain.Methods.Plan(step, chain.Data)
	return set, step, err
}

func (g *gatherer) takeFeatures(ctx context.Context, chain session.Chain) error {
	set, step, err := planOf(chain)
	if set == nil {
		return err
	}
	key := set.Key
	if g.planned[key] {
		return nil
	}
	g.planned[key] = true
	f := features{chain.Objects[pipeline.Dataset].ID, step, set.Versions(), set.Extracted(ctx)}
	if cache.Pinned(ctx)[outdatedKey(set)] != nil {
		for name := range f.versions {
			f.versions[name] = "outdated"
		}
	}
	if len(f.arrays) > 0 {
		g.features = append(g.features, f)
	} else if len(f.versions) > 0 {
		work.Note(ctx, "%s has not been extracted from %s, so it will need the photos", step.Label(),
			chain.Objects[pipeline.Dataset].Name)
	}
	return nil
}

// carryOver keeps all that came from an opened file, for the sake of objects whose Go has not been run.
func (g *gatherer) carryOver(ctx context.Context) {
	pinned := cache.Pinned(ctx)
	maps.Copy(g.records, pinned)
	for _, o := range g.session.Objects {
		for _, on := range g.session.Objects {
			if o.Stage != pipeline.Features || on.Data == nil {
				continue
			}
			key := unplannedKey(on.Data, o.Step)
			if pinned[key] != nil && !g.planned[key] {
				g.planned[key], g.features = true, append(g.features, features{on.ID, o.Step, nil, pinned[key]})
			}
		}
	}
}

// unplannedKey is where features wait whose method is unknown.
func unplannedKey(d *dataset.Dataset, step pipeline.Step) cache.Key {
	return cache.NewKey("unplanned", dataset.PhotosKey(d.Images), cache.ListsKey(d.Train), step.Args, step.Settings)
}
