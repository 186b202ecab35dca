package layout

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

// takeSides applies a split, if it has two sides. A photo on neither, and in no side's folder, is left untagged.
func takeSides(file *tagfile.File, sides map[string]tagfile.Side) {
	found := map[tagfile.Side]bool{}
	for _, side := range sides {
		found[side] = true
	}
	if len(found) < 2 {
		return
	}
	for i := range file.Entries {
		entry := &file.Entries[i]
		entry.Side = sides[entry.Image]
		for folder := range strings.SplitSeq(path.Dir(entry.Image), "/") {
			if entry.Side == tagfile.NoSide {
				entry.Side = tagfile.SideNamed(folder)
			}
		}
		if entry.Side == tagfile.NoSide {
			entry.Tags, entry.Checked = nil, false
		}
	}
}

// yoloSides returns the side of each photo that a split names: by folder, or in a list of photos.
func (s *Source) yoloSides(config string) (map[string]tagfile.Side, error) {
	places := map[tagfile.Side][]string{}
	if config == "" {
		for _, list := range s.matching(yoloList) {
			places[tagfile.SideOfFile(list)] = append(places[tagfile.SideOfFile(list)], list)
		}
	} else if err := s.readPlaces(config, places); err != nil {
		return nil, err
	}
	sides := map[string]tagfile.Side{}
	for side := tagfile.Train; side <= tagfile.Test; side++ {
		for _, place := range places[side] {
			folder := s.within(place) + "/"
			photos := keep(s.Photos, func(photo string) bool { return strings.HasPrefix(photo, folder) })
			if strings.EqualFold(filepath.Ext(place), ".txt") {
				lines, err := format.ReadList(place, s.Options.Encoding)
				if err != nil {
					return nil, err
				}
				for _, line := range lines {
					photos = append(photos, s.photosFor(line)...)
				}
			}
			for _, photo := range photos {
				sides[photo] = side
			}
		}
	}
	return sides, nil
}

func (s *Source) readPlaces(config string, places map[tagfile.Side][]string) error {
	text, err := s.readText(config)
	if err != nil {
		return err
	}
	var keys map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(text), &keys); err != nil {
		return fmt.Errorf("%s: %w", config, err)
	}
	for key, node := range keys {
		side := tagfile.SideNamed(key)
		for _, item := range append(node.Content, &node) {
			if side != tagfile.NoSide && item.Kind == yaml.ScalarNode && item.Value != "" {
				places[side] = append(places[side], locate(filepath.Dir(config), keys["path"].Value, item.Value)...)
			}
		}
	}
	return nil
}

// locate finds a path of a YAML file, which is often one on its author's machine, by as much of its end as exists.
func locate(folder, base, written string) []string {
	parts := strings.Split(path.Clean(strings.ReplaceAll(written, `\`, "/")), "/")
	for start := range parts {
		end := filepath.Join(parts[start:]...)
		isTelling := start == 0 || filepath.Ext(end) != "" || tagfile.SideWithin(end) != tagfile.NoSide
		for _, place := range []string{filepath.Join(folder, end), filepath.Join(folder, filepath.Base(base), end)} {
			if _, err := os.Stat(place); err == nil && isTelling && parts[start] != ".." {
				return []string{place}
			}
		}
	}
	return nil
}
