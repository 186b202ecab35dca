package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"egsh/engine/dataset"
	"egsh/engine/pipeline"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// An Edit is a change to the tags, in its place in a dataset's history.
type Edit struct {
	dataset.Edit
	history cache.Key // of this edit and all before it
}

// Appended returns a history with more edits. It never writes to the one given.
func Appended(history []Edit, edits ...dataset.Edit) []Edit {
	history = slices.Clip(history)
	for _, edit := range edits {
		var earlier cache.Key
		if len(history) > 0 {
			earlier = history[len(history)-1].history
		}
		history = append(history, Edit{edit, cache.NewKey(earlier, edit)})
	}
	return history
}

// loaded returns the dataset that an object comes from in the end.
func (s *Session) loaded(id int) *Object { return s.ByID(s.Lineage(id)[0].ID) }

// Edits returns the history of a dataset, which it shares with all that come from the same load.
func (s *Session) Edits(id int) []Edit { return s.loaded(id).Edits }

// relatives lists the datasets that come from the same load as the current one, each after its input.
func (s *Session) relatives() (ids []int) {
	root := s.loaded(s.Chosen[pipeline.Dataset]).ID
	for _, o := range s.Objects {
		if o.Stage == pipeline.Dataset && s.loaded(o.ID).ID == root {
			ids = append(ids, o.ID)
		}
	}
	return ids
}

// Edit changes the tags of the current dataset, and of its relatives, so that no use or rm loses the change.
// A split that has been drawn stays as it is.
func (s *Session) Edit(edit dataset.Edit) error {
	if _, err := s.Data(); err != nil {
		return err
	}
	root := s.loaded(s.Chosen[pipeline.Dataset])
	root.Edits = Appended(root.Edits, edit)
	for _, id := range s.relatives() {
		o := s.ByID(id)
		o.Unedited, o.Data = cmp.Or(o.Unedited, o.Data), o.Data.Edited(edit)
	}
	return nil
}

// Undo takes back the current dataset's last edits, and returns them. A split or an addition that came after one
// is made again without it.
func (s *Session) Undo(ctx context.Context, count int) ([]Edit, error) {
	if _, err := s.Data(); err != nil {
		return nil, err
	}
	root := s.loaded(s.Chosen[pipeline.Dataset])
	all := root.Edits
	kept := len(all) - count
	switch {
	case len(all) == 0:
		return nil, errors.New("there is nothing to undo: undo takes back tag, untag, accept and rename")
	case kept < 0:
		return nil, fmt.Errorf("the edits number only %d", len(all))
	}
	root.Edits = all[:kept]
	for _, id := range s.relatives() {
		o := s.ByID(id)
		made := cmp.Or(o.Unedited, o.Data)
		if o.Inherited > kept {
			o.Inherited = kept
			var err error
			if made, err = s.build(ctx, *o); err != nil {
				return nil, fmt.Errorf("%s came after that edit, and cannot be made without it: %w", o.Name, err)
			}
			work.Note(ctx, "%s came after that edit, and is made again without it", o.Name)
		}
		s.replay(id, made)
	}
	return all[kept:], nil
}

// replay gives a dataset its value as made, and then the edits that came after.
func (s *Session) replay(id int, made *dataset.Dataset) {
	o := s.ByID(id)
	o.Unedited = made
	if o.Data = s.asOf(id, len(s.Edits(id))); o.Data == made {
		o.Unedited = nil
	}
}

// asOf returns a dataset as it was after the first so many edits.
func (s *Session) asOf(id, count int) *dataset.Dataset {
	o := s.ByID(id)
	var since []dataset.Edit
	for _, edit := range s.Edits(id)[o.Inherited:count] {
		since = append(since, edit.Edit)
	}
	return cmp.Or(o.Unedited, o.Data).Edited(since...)
}

// noteEditsLeft warns that loading the same data afresh does not bring its edits.
func (s *Session) noteEditsLeft(ctx context.Context, load pipeline.Step) {
	if s.Chosen[pipeline.Dataset] == 0 {
		return
	}
	if root := s.loaded(s.Chosen[pipeline.Dataset]); len(root.Edits) > 0 && root.Step.Equal(load) {
		work.Note(ctx, "the edited tags stay with %s, as ls lists it; to carry them over, use that, "+
			"export labels FILE.csv, and load with tags=FILE.csv", root.Name)
	}
}

// editsField lets a table of results tell those before an edit from those after.
func (s *Session) editsField(chain Chain) Field {
	f := Field{Name: "dataset.edits"}
	if count := len(s.Edits(chain.Objects[pipeline.Dataset].ID)); count > 0 {
		f.Value = strconv.Itoa(count)
	}
	return f
}
