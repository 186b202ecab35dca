package archive

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Restore fits the file's session to this release, and pins its values in a
// store. s is f.Session or a copy of it. ranCode says that s has the methods of
// its Code, so that a setting which none of them takes is truly gone.
func (f *File) Restore(ctx context.Context, s *session.Session, store *cache.Store, ranCode bool) {
	u := &upgrader{knowsAll: ranCode || len(s.Code) == 0, records: map[cache.Key]cache.Record{}}
	for i, o := range s.Objects {
		if specs, err := s.SpecsOf(o); err == nil {
			s.Objects[i].Step.Settings = u.settings(ctx, o.Name, specs, o.Step.Settings)
		}
	}
	f.keepDefaults(s)
	for _, saved := range f.features {
		u.refile(ctx, s, saved)
	}
	records := map[cache.Key]cache.Record{}
	if !u.extractsAgain { // Otherwise the saved fits belong to other features.
		maps.Copy(records, f.records)
	}
	maps.Copy(records, u.records)
	store.Pin(records, u.outdated)
	s.Saved = s.Fingerprint()
}

// keepDefaults chooses each object that was in use as a default, and would not be the default today.
func (f *File) keepDefaults(s *session.Session) {
	// A projection decides the default features, so it is settled first.
	for _, stage := range []pipeline.Stage{pipeline.Projection, pipeline.Features, pipeline.Graph, pipeline.Tagger} {
		was := s.ByID(f.current[stage.String()])
		if was == nil || s.Chosen[stage] != 0 {
			continue
		}
		if today, err := s.Clone().Current(context.Background(), stage); err == nil &&
			!today.Steps[stage].Equal(was.Step) {
			s.Chosen[stage] = was.ID
		}
	}
}

type upgrader struct {
	knowsAll bool // the session has every method that it uses
	records  map[cache.Key]cache.Record
	// A feature whose method has changed is either extracted again, or kept and outdated.
	extractsAgain, outdated bool
}

// outdatedKey marks a set that holds an earlier release's values, so that a later save says so too.
func outdatedKey(set *feature.Set) cache.Key { return set.Key.With("outdated") }

// settings returns saved settings as this release declares them.
func (u *upgrader) settings(
	ctx context.Context, owner string, specs setting.Specs, saved setting.Values,
) setting.Values {
	values := setting.Values{}
	for _, spec := range specs {
		values[spec.Name] = cmp.Or(spec.Former, spec.Default)
	}
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		spec, declared := specs.Find(name)
		text, err := spec.Parse(saved[name])
		switch {
		case declared && err == nil:
			values[name] = text
		case !u.knowsAll:
			values[name] = saved[name]
		default:
			work.Note(ctx, "%s was saved with %s=%s, which this release does not take, so its scores may differ", owner,
				name, saved[name])
		}
	}
	return values
}

// refile puts saved features under today's keys.
func (u *upgrader) refile(ctx context.Context, s *session.Session, saved features) {
	d, step := s.ByID(saved.dataset).Data, saved.step
	if specs, err := s.Methods.SpecsOf(pipeline.Features, step, d); err == nil {
		step.Settings = u.settings(work.Observe(ctx, work.Observer{}), "", specs, step.Settings)
	}
	set, err := s.Methods.Plan(step, d)
	if err != nil {
		u.records[unplannedKey(d, step)] = saved.arrays
		return
	}
	var changed []string
	for name, version := range set.Versions() {
		if was, known := saved.versions[name]; known && was != version {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	switch names := strings.Join(changed, ", "); {
	case changed == nil:
	case photosAreHere(d):
		work.Note(ctx,
			"the definition of %s has changed since the file was saved, so it will be extracted again", names)
		u.extractsAgain = true
		return
	default:
		u.outdated, u.records[outdatedKey(set)] = true, cache.Record{}
		work.Note(ctx, "the definition of %s has changed since the file was saved, "+
			"so new photos may be tagged less well; open it beside its photos to extract them again", names)
	}
	maps.Copy(u.records, set.Records(saved.arrays))
}

func photosAreHere(d *dataset.Dataset) bool {
	return !slices.ContainsFunc(d.Images, func(im dataset.Image) bool {
		_, err := os.Stat(im.Path)
		return err != nil
	})
}
