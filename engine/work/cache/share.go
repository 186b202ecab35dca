package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Share returns the store's folder for other processes to work in, having put
// there the pinned records, which they could not compute.
func (s *Store) Share() (dir string, err error) {
	switch {
	case s.disk.dir == "":
		return "", errors.New("there is none; " +
			"leave out --no-cache, and set EGSH_CACHE to a folder that every node can see")
	case s.private.Load():
		return "", errors.New("the features of the opened session are outdated, and are kept out of it; " +
			"start afresh from the photos")
	}
	s.mu.Lock()
	pinned := s.pinned
	s.mu.Unlock()
	for key, r := range pinned {
		if recipe, isTable := r.recipe(); isTable {
			err = s.shareRows(recipe, r.chunk())
		} else if _, absent := os.Stat(s.disk.path(key)); absent != nil {
			err = s.disk.write(key, r)
		}
		if err != nil {
			return "", fmt.Errorf("that cannot be written: %w", err)
		}
	}
	return filepath.Abs(s.disk.dir)
}

// shareRows writes a chunk to the folder, unless that has all its rows.
func (s *Store) shareRows(recipe Key, c *chunk) error {
	ids := make([]rowID, len(c.labels))
	for slot, l := range c.labels {
		ids[slot] = l.id
	}
	stranger := NewStore(s.disk.dir, 0, s.disk.limit)
	sh := stranger.shelf(recipe)
	if !slices.Contains(sh.locate(sh.chunks(stranger), ids), place{}) {
		return nil
	}
	file, err := s.disk.createChunk(recipe, len(ids), c.width)
	if err != nil {
		return err
	}
	defer s.disk.grew(rowOffset(len(ids), c.width, len(ids)))
	for slot := 0; slot < len(ids) && err == nil; slot++ {
		row := c.values.Row(slot)
		err = file.write(slot, []label{labelOf(ids[slot], row)}, row)
	}
	return errors.Join(err, file.Close())
}
