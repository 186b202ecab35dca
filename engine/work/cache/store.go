package cache

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"

	"egsh/engine/work"
)

// A Store holds one session's values.
type Store struct {
	disk        *disk
	rows        shelves
	memoryLimit int64
	diskFailed  sync.Once
	latest      atomic.Pointer[latest]
	private     atomic.Bool // nothing more is written to disk

	mu     sync.Mutex
	recent list.List // of *entry, most recently used first
	byKey  map[Key]*list.Element
	bytes  int64
	pinned map[Key]Record
}

type entry struct {
	key   Key
	value Sized
}

// Sized is a value that knows how much memory it takes.
type Sized interface{ Bytes() int64 }

// NewStore returns a store with the given limits in bytes. With no dir it keeps nothing on disk.
func NewStore(dir string, memoryLimit, diskLimit int64) *Store {
	return &Store{disk: &disk{dir: dir, limit: diskLimit}, memoryLimit: memoryLimit, byKey: map[Key]*list.Element{}}
}

// Usage says where the store's folder is, if it has one, and how many bytes it holds.
func (s *Store) Usage() (dir string, inMemory, onDisk int64) {
	if s.disk.dir != "" {
		_, onDisk = s.disk.entries()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.disk.dir, s.bytes + s.rows.bytes.Load(), onDisk
}

func (s *Store) get(key Key) (Sized, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := s.pinned[key]; ok {
		return r, true
	}
	element, ok := s.byKey[key]
	if !ok {
		return nil, false
	}
	s.recent.MoveToFront(element)
	return element.Value.(*entry).value, true
}

func (s *Store) put(key Key, value Sized) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, held := s.byKey[key]; held || value.Bytes() > s.memoryLimit {
		return
	}
	s.byKey[key] = s.recent.PushFront(&entry{key, value})
	for s.bytes += value.Bytes(); s.bytes > s.memoryLimit; {
		oldest := s.recent.Remove(s.recent.Back()).(*entry)
		delete(s.byKey, oldest.key)
		s.bytes -= oldest.value.Bytes()
	}
}

type storeKey struct{}

// With returns a context whose values are kept in s, or nowhere if s is nil.
func With(ctx context.Context, s *Store) context.Context {
	return context.WithValue(ctx, storeKey{}, s)
}

func storeOf(ctx context.Context) *Store {
	s, _ := ctx.Value(storeKey{}).(*Store)
	return s
}

// Memo returns the value kept in memory under key, or computes and keeps it.
// An empty key keeps nothing, and neither does a cancelled computation.
func Memo[T Sized](ctx context.Context, key Key, compute func() (T, error)) (T, error) {
	s := storeOf(ctx)
	if s != nil {
		if value, ok := s.get(key); ok {
			return value.(T), nil
		}
	}
	value, err := compute()
	if ctx.Err() != nil {
		return value, ctx.Err()
	}
	if err == nil && s != nil && key != "" {
		s.put(key, value)
	}
	return value, err
}

// Stored is Memo for a costly value, which is also kept on disk.
func Stored(ctx context.Context, key Key, compute func() (Record, error)) (Record, error) {
	if r, ok := Find(ctx, key); ok {
		return r, nil
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r, err := compute()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil {
		Keep(ctx, key, r)
	}
	return r, err
}

// Find is the first half of Stored, for callers that compute several records at once.
func Find(ctx context.Context, key Key) (Record, bool) {
	s := storeOf(ctx)
	if s == nil || key == "" {
		missed(ctx)
		return nil, false
	}
	value, ok := s.get(key)
	if !ok && s.disk.dir != "" {
		if value, ok = s.disk.read(key); ok {
			s.put(key, value)
		}
	}
	if !ok {
		missed(ctx)
		return nil, false
	}
	return value.(Record), true
}

// Keep is the second half of Stored. A disk that fails costs a note, not the result.
func Keep(ctx context.Context, key Key, r Record) {
	s := storeOf(ctx)
	if s == nil || key == "" || ctx.Err() != nil {
		return
	}
	s.put(key, r)
	if !s.writesToDisk() {
		return
	}
	if err := s.disk.write(key, r); err != nil {
		s.noteDiskFailure(ctx, err)
	}
}

func (s *Store) writesToDisk() bool { return s.disk.dir != "" && !s.private.Load() }

func (s *Store) noteDiskFailure(ctx context.Context, err error) {
	s.diskFailed.Do(func() { work.Note(ctx, "the disk cache cannot be written (%v); set EGSH_CACHE to move it", err) })
}
