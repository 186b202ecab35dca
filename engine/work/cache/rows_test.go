package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

const (
	testWidth = 5
	loaded    = 1 << 24 // a memory limit under which tables are not mapped
	mapped    = 0
)

func rowOf(thing int) []float32 { return []float32{float32(thing), 1, 2, 3, -float32(thing)} }

func tableOf(things []int) Table {
	t := Table{Recipe: NewKey("recipe"), Key: NewKey(things)}
	for _, thing := range things {
		t.IDs = append(t.IDs, NewKey(thing))
	}
	return t
}

func span(from, to int) (things []int) {
	for thing := from; thing < to; thing++ {
		things = append(things, thing)
	}
	return things
}

var errStopped = errors.New("stopped")

// fillSome asks for a table, checks it, and returns the things that it computed. It stops after a budget of them.
func fillSome(t rapid.TB, s *Store, things []int, budget int) (computed []int) {
	ctx := With(context.Background(), s)
	f, err := Fill(ctx, tableOf(things))
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range f.Missing() {
		if len(computed) == budget {
			err = errStopped
			break
		}
		if err := f.Put(ctx, i, rowOf(things[i])); err != nil {
			t.Fatal(err)
		}
		computed = append(computed, things[i])
	}
	m, got := f.Finish(ctx, err)
	if !errors.Is(got, err) {
		t.Fatalf("got %v, want %v", got, err)
	}
	for i := 0; err == nil && i < len(things); i++ {
		if m.Rows != len(things) || !slices.Equal(m.Row(i), rowOf(things[i])) {
			t.Fatalf("row %d of %d is %v", i, m.Rows, m.Row(i))
		}
	}
	return computed
}

func fillAll(t rapid.TB, s *Store, things ...int) []int { return fillSome(t, s, things, -1) }

func chunkFiles(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.rows", "*"))
	return paths
}

func TestNoRowIsComputedTwice(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var dir string
		if rapid.Bool().Draw(t, "disk") {
			dir, _ = os.MkdirTemp(root, "")
		}
		limits := rapid.SampledFrom([]int64{mapped, 600, loaded})
		s, seen := NewStore(dir, limits.Draw(t, "memory"), 1<<30), map[int]bool{}
		for range 8 {
			if dir != "" && rapid.Bool().Draw(t, "new process") {
				s = NewStore(dir, limits.Draw(t, "memory"), 1<<30)
			}
			things := rapid.SliceOfN(rapid.IntRange(0, 25), 0, 20).Draw(t, "things")
			for _, thing := range fillSome(t, s, things, rapid.IntRange(-8, 8).Draw(t, "budget")) {
				if seen[thing] {
					t.Fatalf("%d was computed again", thing)
				}
				seen[thing] = true
			}
		}
	})
}

func TestAKilledWriterLosesNothingFinished(t *testing.T) {
	for _, memory := range []int64{mapped, loaded} {
		dir := t.TempDir()
		ctx := With(t.Context(), NewStore(dir, memory, 1<<30))
		f, _ := Fill(ctx, tableOf(span(0, 6)))
		if err := errors.Join(f.Put(ctx, 3, rowOf(3)), f.Put(ctx, 0, rowOf(0)), f.file.Close()); err != nil {
			t.Fatal(err)
		}
		if got := fillAll(t, NewStore(dir, memory, 1<<30), span(0, 6)...); !slices.Equal(got, []int{1, 2, 4, 5}) {
			t.Errorf("computed %v", got)
		}
	}
}

func TestDamagedRowsAloneAreRecomputed(t *testing.T) {
	for _, memory := range []int64{mapped, loaded} {
		dir := t.TempDir()
		fresh := func() []int { return fillAll(t, NewStore(dir, memory, 1<<30), span(0, 8)...) }
		fresh()
		path := chunkFiles(dir)[0]
		whole, _ := os.ReadFile(path)
		for at := 0; at < len(whole); at += 7 {
			flipped := slices.Clone(whole)
			flipped[at] ^= 4
			for _, damaged := range [][]byte{flipped, whole[:at]} {
				for _, old := range chunkFiles(dir) {
					os.Remove(old)
				}
				if err := os.WriteFile(path, damaged, 0o600); err != nil {
					t.Fatal(err)
				}
				computed := len(fresh())
				if computed == 0 || len(damaged) == len(whole) && at >= headerBytes && computed > 1 || fresh() != nil {
					t.Fatalf("damage at byte %d of %d cost %d rows, or was not mended", at, len(damaged), computed)
				}
			}
		}
	}
}

func TestGrowingTablesLeaveFewFiles(t *testing.T) {
	for memory, most := range map[int64]int{mapped: 1, loaded: scattered + 1} {
		dir := t.TempDir()
		for n := 1; n < 40; n++ {
			if computed := fillAll(t, NewStore(dir, memory, 1<<30), span(0, n)...); len(computed) != 1 {
				t.Fatalf("one new thing cost %v", computed)
			}
			if files := chunkFiles(dir); len(files) > most {
				t.Fatalf("%d rows are in %d files", n, len(files))
			}
		}
	}
}

func TestLargeTablesTakeNoMemoryAndRespectTheDiskLimit(t *testing.T) {
	const limit = 3000
	var notes []string
	s := NewStore(t.TempDir(), mapped, limit)
	tables := [][]int{span(0, 40), span(40, 80), span(80, 120), span(200, 400)}
	for _, things := range tables {
		fillAll(t, s, things...)
		if _, inMemory, onDisk := s.Usage(); inMemory > 0 || onDisk == 0 || onDisk > limit {
			t.Errorf("%d bytes in memory and %d on disk", inMemory, onDisk)
		}
	}
	if computed := fillAll(t, s, slices.Concat(tables...)...); computed != nil {
		t.Errorf("rows that left the disk were computed again: %v", computed)
	}
	ctx := work.Observe(With(t.Context(), s), work.Observer{Note: func(text string) { notes = append(notes, text) }})
	f, _ := Fill(ctx, tableOf(span(200, 399)))
	if _, err := f.Finish(
		ctx,
		nil,
	); err != nil || len(notes) != 1 ||
		!strings.Contains(notes[0], "past the cache's limit") {
		t.Errorf("got %v and the notes %q", err, notes)
	}
}

func TestAFolderThatCannotBeWrittenCostsNoRows(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(blocked, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, memory := range []int64{mapped, loaded} {
		s := NewStore(blocked, memory, 1<<30)
		if fillSome(t, s, span(0, 9), 4); len(fillAll(t, s, span(0, 9)...)) != 5 {
			t.Error("it did not resume")
		}
	}
}

func TestPinnedRowsAreFoundByContentAndShared(t *testing.T) {
	dir, table := t.TempDir(), tableOf([]int{4, 7})
	s := NewStore(dir, loaded, 1<<30)
	s.Pin(map[Key]Record{table.Key: table.Record(linalg.Wrap(2, testWidth, append(rowOf(4), rowOf(7)...)))}, false)
	if computed := fillAll(t, s, 7, 1, 4); !slices.Equal(computed, []int{1}) {
		t.Errorf("computed %v", computed)
	}
	for range 2 {
		if _, err := s.Share(); err != nil || len(chunkFiles(dir)) != 2 {
			t.Fatalf("got %v and the files %v", err, chunkFiles(dir))
		}
	}
	if computed := fillAll(t, NewStore(dir, loaded, 1<<30), 1, 4, 7); computed != nil {
		t.Errorf("another process computed %v", computed)
	}
}

func TestProcessesFillOneRecipeTogether(t *testing.T) {
	dir := t.TempDir()
	var tasks sync.WaitGroup
	for task := range 6 {
		tasks.Go(func() {
			table := tableOf(span(10*task, 10*task+25))
			ctx := With(t.Context(), NewStore(dir, mapped, 1<<30))
			_, err := Rows(ctx, table.Recipe, table.IDs, testWidth, func(i int, row []float32) error {
				copy(row, rowOf(10*task+i))
				return nil
			})
			if err != nil {
				t.Error(err)
			}
			fillAll(t, NewStore(dir, mapped, 1<<30), span(0, 75)...)
		})
	}
	tasks.Wait()
	if computed := fillAll(t, NewStore(dir, mapped, 1<<30), span(0, 75)...); computed != nil {
		t.Errorf("computed %v", computed)
	}
}

// BenchmarkTenNewRows is the cost, beyond computing them, of ten new photos among 100,000 of DINOv2's width.
func BenchmarkTenNewRows(b *testing.B) {
	dir, row, things := b.TempDir(), make([]float32, 768), 100_000
	grow := func() {
		ctx := With(b.Context(), NewStore(dir, 1<<28, 1<<32))
		f, err := Fill(ctx, tableOf(span(0, things)))
		for _, i := range f.Missing() {
			err = errors.Join(err, f.Put(ctx, i, row))
		}
		if _, err := f.Finish(ctx, err); err != nil {
			b.Fatal(err)
		}
		things += 10
	}
	grow()
	for b.Loop() {
		grow()
	}
}
