package session

import (
	"context"

	"egsh/engine/pipeline"
)

// DropUntagged reloads the current dataset without its untagged images. It declines if they are
// left out already, or if tags have been edited, as those of an untagged image may have been.
func (s *Session) DropUntagged(ctx context.Context) (dropped bool, err error) {
	const keep = "keep_untagged"
	root := s.loaded(s.Chosen[pipeline.Dataset])
	if len(root.Edits) > 0 || root.Step.Settings[keep] == "false" {
		return false, nil
	}
	return true, s.Revise(ctx, root.ID, func(step *pipeline.Step) { step.Settings = step.Settings.With(keep, "false") })
}
