package cache

import (
	"context"
	"maps"
)

// Bare returns a context whose store has all the records of ctx's, but none of
// its Memo values, which would hide from Watch the records that they came from.
func Bare(ctx context.Context) context.Context {
	s := storeOf(ctx)
	if s == nil {
		return ctx
	}
	bare := NewStore("", s.memoryLimit, 0)
	bare.records = s
	return With(ctx, bare)
}

type missKey struct{}

// Recall runs do for as long as every record that it asks for is found. The
// first that is not cancels its context, so no costly work starts.
func Recall(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return do(context.WithValue(ctx, missKey{}, cancel))
}

func missed(ctx context.Context) {
	if cancel, ok := ctx.Value(missKey{}).(context.CancelFunc); ok {
		cancel()
	}
}

// recordsOf returns the store that holds a context's records, or nil.
func recordsOf(ctx context.Context) *Store {
	s := storeOf(ctx)
	for s != nil && s.records != nil {
		s = s.records
	}
	return s
}

// Pin keeps records that cannot be computed again, those of a saved session, in
// place of any pinned before. If they are outdated, that is, not what their keys
// would give today, nothing computed from now on goes to the shared disk.
func (s *Store) Pin(records map[Key]Record, outdated bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pinned = records
	if outdated {
		s.private.Store(true)
	}
}

// Pinned returns the records pinned in a context's store.
func Pinned(ctx context.Context) map[Key]Record {
	s := recordsOf(ctx)
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.pinned)
}
