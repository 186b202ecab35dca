package work

import (
	"context"
	"fmt"
	"sync"
)

// An Observer hears how work is going. Either field may be nil, and both may
// be called from any goroutine.
type Observer struct {
	Progress func(task string, done, total int)
	Note     func(text string)
}

type observerKey struct{}

// Observe returns a context whose progress and notes go to o.
func Observe(ctx context.Context, o Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, o)
}

func observer(ctx context.Context) Observer {
	o, _ := ctx.Value(observerKey{}).(Observer)
	return o
}

// Quietly returns a context that passes notes on but no progress, for the
// steps of a task that tracks its own.
func Quietly(ctx context.Context) context.Context {
	return Observe(ctx, Observer{Note: observer(ctx).Note})
}

// Track starts a task of total units, and returns the function that reports
// more of them done.
func Track(ctx context.Context, task string, total int) (advance func(units int)) {
	report := observer(ctx).Progress
	if report == nil {
		return func(int) {}
	}
	var (
		mu   sync.Mutex
		done int
	)
	report(task, 0, total)
	return func(units int) {
		mu.Lock()
		defer mu.Unlock()
		done += units
		report(task, done, total)
	}
}

// Note tells the user something that is not an error.
func Note(ctx context.Context, format string, args ...any) {
	if note := observer(ctx).Note; note != nil {
		note(fmt.Sprintf(format, args...))
	}
}
