package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Share returns the store's folder for other processes to work in, having put
// there the pinned records, which they could not compute.
func (s *Store) Share() (dir string, err error) {
	switch {
	case s.disk.dir == "":
		return "", errors.New("there is none; leave out --no-cache, and set EGSH_CACHE to a folder that every node can see")
	case s.private.Load():
		return "", errors.New("the features of the opened session are outdated, and are kept out of it; start afresh from the photos")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, r := range s.pinned {
		if _, err := os.Stat(s.disk.path(key)); err == nil {
			continue
		}
		if err := s.disk.write(key, r); err != nil {
			return "", fmt.Errorf("that cannot be written: %w", err)
		}
	}
	return filepath.Abs(s.disk.dir)
}
