package cache

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"egsh/engine/linalg"
)

// A shelf is all the chunks of one recipe that a store knows of.
type shelf struct {
	recipe Key

	mu      sync.Mutex
	files   map[string]*chunk
	held    []*chunk // in memory or mapped, for the life of the store
	pinned  map[*linalg.Matrix]*chunk
	places  map[rowID]place
	indexed map[*chunk]bool
}

// A place is where a row is. Its chunk is nil if it is nowhere.
type place struct {
	chunk *chunk
	slot  int
}

// shelves is the part of a store that keeps rows.
type shelves struct {
	mu       sync.Mutex
	byRecipe map[Key]*shelf
	tables   map[Key]*linalg.Matrix // the held chunks that are whole, by the key of their request
	bytes    atomic.Int64           // of the held chunks that are not mapped
}

func (s *Store) shelf(recipe Key) *shelf {
	s.rows.mu.Lock()
	defer s.rows.mu.Unlock()
	if s.rows.byRecipe == nil {
		s.rows.byRecipe, s.rows.tables = map[Key]*shelf{}, map[Key]*linalg.Matrix{}
	}
	if s.rows.byRecipe[recipe] == nil {
		s.rows.byRecipe[recipe] = &shelf{recipe: recipe}
	}
	return s.rows.byRecipe[recipe]
}

// chunks lists the recipe's chunks as they are now, from the least trusted to
// the most: files from the oldest, then held ones, then pinned ones.
func (sh *shelf) chunks(s *Store) (all []*chunk) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	files := map[string]*chunk{}
	for _, path := range s.disk.chunkPaths(sh.recipe) {
		if c := readChunk(sh.recipe, path, sh.files[path]); c != nil {
			files[path], all = c, append(all, c)
		}
	}
	all = append(all, sh.held...)
	pinned := map[*linalg.Matrix]*chunk{}
	for _, r := range s.pinnedRows(sh.recipe) {
		c := sh.pinned[r[rowsField]]
		if c == nil {
			c = r.chunk()
		}
		pinned[c.values], all = c, append(all, c)
	}
	sh.files, sh.pinned = files, pinned
	return all
}

// locate says where each row is among the chunks.
func (sh *shelf) locate(chunks []*chunk, ids []rowID) []place {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	surviving := 0
	for _, c := range chunks {
		if sh.indexed[c] {
			surviving++
		}
	}
	if sh.indexed == nil || surviving < len(sh.indexed) {
		sh.places, sh.indexed = map[rowID]place{}, map[*chunk]bool{}
	}
	for _, c := range chunks {
		if sh.indexed[c] {
			continue
		}
		sh.indexed[c] = true
		for slot, l := range c.labels {
			if old := sh.places[l.id].chunk; l.filled() && (old == nil || old.trust() <= c.trust()) {
				sh.places[l.id] = place{c, slot}
			}
		}
	}
	places := make([]place, len(ids))
	for i, id := range ids {
		places[i] = sh.places[id]
	}
	return places
}

func (c *chunk) trust() int {
	switch {
	case c.pinned:
		return 2
	case c.values != nil:
		return 1
	}
	return 0
}

// touch marks a file as lately used, which only orders eviction.
func (sh *shelf) touch(c *chunk) {
	if c.path == "" {
		return
	}
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if now, err := touch(c.path); err == nil && c.filled() == len(c.labels) {
		c.stamp[1] = now.UnixNano() // It is full, so its labels need not be read again.
	}
}

// A holding is a chunk's claim on a store.
type holding struct {
	key   Key   // empty unless the chunk is a whole table
	bytes int64 // 0 if it is mapped
}

// hold keeps a chunk for the life of the store, or until it is discarded.
func (s *Store) hold(sh *shelf, c *chunk) {
	sh.mu.Lock()
	sh.held = append(sh.held, c)
	sh.mu.Unlock()
	s.rows.mu.Lock()
	defer s.rows.mu.Unlock()
	if c.key != "" {
		s.rows.tables[c.key] = c.values
	}
}

// discard forgets a chunk whose rows are all in another.
func (s *Store) discard(sh *shelf, c *chunk) {
	if c.path != "" {
		_ = os.Remove(c.path) // Another shell may have been first.
		return
	}
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if i := slices.Index(sh.held, c); i >= 0 && c.bytes > 0 {
		sh.held = slices.Delete(sh.held, i, i+1)
		s.rows.mu.Lock()
		defer s.rows.mu.Unlock()
		s.rows.bytes.Add(-c.bytes)
		delete(s.rows.tables, c.key)
	}
}

// largestLoaded is the most bytes of a table that is loaded when it could be mapped.
const largestLoaded = 64 << 20

// hasMemoryFor reports whether a table of so many bytes may be held unmapped.
func (s *Store) hasMemoryFor(bytes int64) bool {
	return s.rows.bytes.Load()+bytes <= s.memoryLimit/2 && (bytes <= largestLoaded || !s.writesToDisk())
}

// table returns the whole table of a request, if it is pinned or held.
func (s *Store) table(key Key) *linalg.Matrix {
	s.mu.Lock()
	pinned := s.pinned[key]
	s.mu.Unlock()
	if pinned[rowsField] != nil {
		return pinned[rowsField]
	}
	s.rows.mu.Lock()
	defer s.rows.mu.Unlock()
	return s.rows.tables[key]
}

// chunkPaths lists a recipe's files, oldest first.
func (d *disk) chunkPaths(recipe Key) (paths []string) {
	if d.dir == "" {
		return nil
	}
	listing, _ := os.ReadDir(d.chunkFolder(recipe)) // A missing folder has none.
	for _, entry := range listing {
		if chunkName.MatchString(entry.Name()) && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(d.chunkFolder(recipe), entry.Name()))
		}
	}
	return paths
}

// pinnedRows returns the pinned records that hold rows of a recipe.
func (s *Store) pinnedRows(recipe Key) (records []Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(s.pinned)) {
		if of, ok := s.pinned[key].recipe(); ok && of == recipe {
			records = append(records, s.pinned[key])
		}
	}
	return records
}
