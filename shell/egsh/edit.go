package egsh

import (
	"context"
	"maps"
	"slices"

	"egsh/commands/session"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// stageOf has the stage whose objects hold the settings of each kind of method.
var stageOf = map[string]pipeline.Stage{
	"feature": pipeline.Features, "kernel": pipeline.Projection, "link weight": pipeline.Graph,
	"tagger": pipeline.Tagger,
}

// followEdit keeps objects usable when a method is registered again. They lose
// the settings that it has dropped, and those left at a default take its new one.
func (r *Runner) followEdit(ctx context.Context, old, edited *registration) {
	for i, o := range r.session.Objects {
		if !old.isIn(o) {
			continue
		}
		values := maps.Clone(o.Step.Settings)
		for _, was := range old.info.Settings {
			now, kept := edited.info.Settings.Find(was.Name)
			shared := o.Stage != pipeline.Tagger && slices.ContainsFunc(r.methods, func(other *registration) bool {
				_, declares := other.info.Settings.Find(was.Name)
				return declares && other.kind == old.kind
			})
			switch {
			case !kept && !shared:
				delete(values, was.Name)
			case kept && values[was.Name] == was.Default && now.Default != was.Default:
				values[was.Name] = now.Default
				work.Note(ctx, "%s.%s follows its new default, %s", o.Name, was.Name, now.Default)
			}
		}
		r.session.Objects[i].Step.Settings = values
	}
}

// isIn reports whether an object may hold a method's settings.
func (reg *registration) isIn(o session.Object) bool {
	stage, ok := stageOf[reg.kind]
	return ok && o.Stage == stage && (stage != pipeline.Tagger || o.Step.Method == reg.info.Name)
}
