package session

import (
	"context"
	"slices"

	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// Branch confines to the current tagger the changes made since before. An input of it that has changed, and that
// something else is built on, goes back to what it was, and the tagger gets a changed copy.
func (s *Session) Branch(ctx context.Context, before *Session) error {
	chain, err := s.Current(ctx, pipeline.Tagger)
	if err != nil {
		return err
	}
	own, input := s.Lineage(chain.Objects[pipeline.Tagger].ID), s.Chosen[pipeline.Dataset]
	for _, o := range own {
		if o.Stage == pipeline.Dataset {
			continue
		}
		o.Input, input = input, o.ID
		was := before.ByID(o.ID)
		if was == nil || was.Input == o.Input && was.Step.Equal(o.Step) || !before.supportsOthers(o.ID, own) {
			*s.ByID(o.ID) = o
			continue
		}
		*s.ByID(o.ID) = *was
		input = s.add(Object{Stage: o.Stage, Step: o.Step, Input: o.Input})
		s.Chosen[o.Stage] = input
		work.Note(ctx, "%s is as it was, since others are built on it; the changed one is %s", was.Name,
			s.ByID(input).Name)
	}
	return nil
}

// supportsOthers reports whether any object but the given ones is built on one, however indirectly.
func (s *Session) supportsOthers(id int, given []Object) bool {
	has := func(objects []Object, id int) bool {
		return slices.ContainsFunc(objects, func(o Object) bool { return o.ID == id })
	}
	return slices.ContainsFunc(s.Objects, func(o Object) bool {
		return !has(given, o.ID) && has(s.Lineage(o.Input), id)
	})
}
