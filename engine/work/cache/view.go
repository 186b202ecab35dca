package cache

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Keys is a list that any goroutine may add to. A nil one keeps nothing.
type Keys struct {
	mu   sync.Mutex
	keys []Key
}

// Add lists more keys.
func (k *Keys) Add(keys ...Key) {
	if k == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.keys = append(k.keys, keys...)
}

// List returns the keys so far.
func (k *Keys) List() []Key {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.keys)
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
	s := storeOf(ctx)
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.pinned)
}
