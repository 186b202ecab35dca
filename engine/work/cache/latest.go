package cache

import "context"

// A latest is the one value that Latest keeps.
type latest struct {
	key, value any
}

// Latest is Memo for a value that holds on to others, so that its size is unknown. Only the
// last one is kept. key is comparable, and any pointer in it stands for something immutable.
func Latest[T any](ctx context.Context, key any, compute func() (T, error)) (T, error) {
	s := storeOf(ctx)
	if s == nil {
		return compute()
	}
	if kept := s.latest.Load(); kept != nil && kept.key == key {
		return kept.value.(T), nil
	}
	s.latest.Store(nil) // Its memory may be needed for the next.
	value, err := compute()
	if err == nil && ctx.Err() == nil {
		s.latest.Store(&latest{key, value})
	}
	return value, err
}
