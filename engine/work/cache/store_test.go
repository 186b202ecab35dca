package cache

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"egsh/engine/linalg"
)

// fetch asks a store for the record of n, and reports whether it had to be computed.
func fetch(ctx context.Context, t *testing.T, s *Store, n int) (computed bool) {
	want := slices.Repeat([]float32{float32(n)}, 250)
	r, err := Stored(With(ctx, s), NewKey(n), func() (Record, error) {
		computed = true
		return Record{"x": linalg.Wrap(10, 25, want)}, nil
	})
	if ctx.Err() == nil && (err != nil || r["x"].Rows != 10 || !slices.Equal(r["x"].Data, want)) {
		t.Errorf("record %d is wrong: %v", n, err)
	}
	return computed
}

func TestDamagedEntriesAreRecomputed(t *testing.T) {
	dir := t.TempDir()
	fresh := func() bool { return fetch(t.Context(), t, NewStore(dir, 1<<20, 1<<20), 1) }
	if !fresh() || fresh() {
		t.Fatal("a second process should find what the first computed")
	}
	path := (&disk{dir: dir}).path(NewKey(1))
	whole, _ := os.ReadFile(path)
	for at := 0; at < len(whole); at += 13 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 4
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil || !fresh() {
				t.Fatalf("damage at byte %d went unnoticed: %v", at, err)
			}
		}
	}
}

func TestLimitsDropTheLeastRecentlyUsed(t *testing.T) {
	s := NewStore("", 2500, 0)
	var computed []bool
	for _, n := range []int{1, 2, 1, 3, 1, 2} {
		computed = append(computed, fetch(t.Context(), t, s, n))
	}
	if !slices.Equal(computed, []bool{true, true, false, true, false, true}) {
		t.Errorf("computed: %v", computed)
	}

	dir := t.TempDir()
	theirs := filepath.Join(dir, "thesis.tex")
	if err := os.WriteFile(theirs, make([]byte, 9000), 0o600); err != nil {
		t.Fatal(err)
	}
	s = NewStore(dir, 0, 2500)
	for n := range 9 {
		fetch(t.Context(), t, s, n)
	}
	_, _, onDisk := s.Usage()
	if _, err := os.Stat(theirs); err != nil || onDisk == 0 || onDisk > 2500 {
		t.Errorf("%d bytes on disk; the user's own file: %v", onDisk, err)
	}
}

func TestStoresShareAFolder(t *testing.T) {
	dir := t.TempDir()
	var shells sync.WaitGroup
	for range 4 {
		shells.Go(func() {
			s := NewStore(dir, 0, 4000)
			for i := range 100 {
				fetch(t.Context(), t, s, i%6)
			}
		})
	}
	shells.Wait()
}

func TestInterruptedWorkIsNotKept(t *testing.T) {
	s := NewStore(t.TempDir(), 1<<20, 1<<20)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if fetch(ctx, t, s, 1); !fetch(t.Context(), t, s, 1) {
		t.Error("it was kept")
	}
}
