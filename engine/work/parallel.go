// Package work spreads loops over every core, and carries progress and notes
// from the engine to whoever called it.
//
// Results never depend on the number of cores: callers cut their work into
// pieces by the size of the problem, and each piece writes its own output.
package work

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls do(i) for each i below n, in parallel, starting in order.
//
// Once ctx is cancelled it skips the remaining calls, so whoever keeps or
// returns the output must check ctx.Err. A panic in do is raised again in the
// caller, where it can be recovered.
func For(ctx context.Context, n int, do func(i int)) {
	var (
		next     atomic.Int64
		panicked atomic.Pointer[any]
		workers  sync.WaitGroup
	)
	drain := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, &cause)
			}
		}()
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil && panicked.Load() == nil; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(drain)
	}
	drain()
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}

// Blocks is For over consecutive ranges [from, to) of at most size items.
func Blocks(ctx context.Context, n, size int, do func(from, to int)) {
	For(ctx, (n+size-1)/size, func(block int) { do(block*size, min(n, (block+1)*size)) })
}

// Try is For for calls that can fail. It returns ctx's error, or else the
// error of the lowest i that failed.
func Try(ctx context.Context, n int, do func(i int) error) error {
	var (
		mu      sync.Mutex
		lowest  = n
		failure error
	)
	For(ctx, n, func(i int) {
		mu.Lock()
		skip := i > lowest
		mu.Unlock()
		if skip {
			return
		}
		if err := do(i); err != nil {
			mu.Lock()
			defer mu.Unlock()
			if i < lowest {
				lowest, failure = i, err
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	return failure
}
