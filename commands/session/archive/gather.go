package archive

import (
	"context"
	"maps"
	"sync"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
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

// A gatherer finds a session's values by asking its objects questions, and watching the cache.
type gatherer struct {
	values
	session *session.Session
	planned map[cache.Key]bool
	mu      sync.Mutex
}

// questions touch all that is needed to annotate a new photo, a training image and a test image.
func questions(d *dataset.Dataset) []tagger.Query {
	all := []tagger.Query{newPhoto, {LeftOut: []int{0}}}
	if len(d.Test) > 0 {
		all = append(all, tagger.Query{Batch: dataset.Rows(d.Test[:1])})
	}
	return all
}

// newPhoto is drawn, so that it needs no file.
var newPhoto = tagger.Query{Batch: dataset.Batch{Photos: []dataset.Image{{ID: "a new photo", Scene: 1}}}}

// gather computes the current pipeline, and takes of the other objects only what is computed already.
func gather(ctx context.Context, s *session.Session) (values, error) {
	g := &gatherer{values: values{records: map[cache.Key]cache.Record{}}, session: s, planned: map[cache.Key]bool{}}
	ctx = cache.Watch(cache.Bare(ctx), func(key cache.Key, r cache.Record) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.records[key] = r
	})
	if s.Chosen[pipeline.Dataset] != 0 {
		if err := g.computeCurrent(ctx); err != nil && ctx.Err() == nil {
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
	model, err := chain.Model(ctx)
	if err != nil {
		return err
	}
	// Some pipelines cannot answer one of these, and then have no need of what it would find.
	for _, q := range questions(chain.Data) {
		if q.LeftOut == nil { // The calibration leaves images out, many at once.
			_, _ = model.Score(ctx, q)
		}
	}
	_, _ = model.Calibration(ctx)
	return g.takeFeatures(ctx, chain)
}

// recall takes what has been computed of an object. It fails only if the object's method is unknown.
func (g *gatherer) recall(ctx context.Context, o session.Object) error {
	chain, err := g.session.Clone().Through(work.Observe(ctx, work.Observer{}), o.Name, o.Stage)
	if err != nil {
		return err
	}
	// What is missing, or cannot be asked of this object, is computed when it is wanted.
	try := func(ask func(context.Context) error) { _ = cache.Recall(ctx, ask) }
	switch {
	case o.Stage == pipeline.Projection:
		for _, q := range questions(chain.Data) {
			try(func(ctx context.Context) error {
				space, err := chain.Space(ctx)
				if err == nil {
					_, err = tagger.Input{Space: space}.Place(ctx, q)
				}
				return err
			})
		}
	case o.Stage == pipeline.Tagger && chain.Objects[pipeline.Projection].ID == chain.Objects[pipeline.Tagger].Input:
		// A walk is left out: it is never a record, so asking for one would solve it.
		try(func(ctx context.Context) error {
			model, err := chain.Model(ctx)
			if err == nil {
				_, err = model.Calibration(ctx)
			}
			return err
		})
	}
	return g.takeFeatures(ctx, chain)
}

// planOf returns the features that a chain is built on, or nil if it has none.
func planOf(chain session.Chain) (*feature.Set, pipeline.Step, error) {
	step := chain.Steps[pipeline.Features]
	if chain.Objects[pipeline.Features].ID == 0 {
		if chain.Steps[pipeline.Tagger].Method == pipeline.ImportedScores {
			return nil, step, nil
		}
		step = pipeline.Step{Method: "extract", Args: []string{"regions"}}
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
		work.Note(ctx, "%s has not been extracted from %s, so it will need the photos", step.Label(), chain.Objects[pipeline.Dataset].Name)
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
