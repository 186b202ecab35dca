package layout

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
	"egsh/engine/work"
)

// matching returns the files whose paths, with forward slashes, match a pattern.
func (s *Source) matching(pattern *regexp.Regexp) []string {
	return keep(s.Files, func(file string) bool { return pattern.MatchString(filepath.ToSlash(file)) })
}

func keep(paths []string, wanted func(string) bool) (kept []string) {
	for _, path := range paths {
		if wanted(path) {
			kept = append(kept, path)
		}
	}
	return kept
}

// prefer returns the paths that are wanted, or all of them if none is.
func prefer(paths []string, wanted func(string) bool) []string {
	if kept := keep(paths, wanted); kept != nil {
		return kept
	}
	return paths
}

// opensWith returns a test of how a file starts.
func opensWith(pattern *regexp.Regexp) func(string) bool {
	return func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		// What cannot be read is not recognised.
		start, _ := io.ReadAll(io.LimitReader(file, 4096))
		return pattern.MatchString(strings.ReplaceAll(string(start), "\x00", "")) // as UTF-16 pads its letters
	}
}

// near finds the files with a name in the nearest folder that has any: a file's own, or one of the few
// above it, or a folder of a given name within those.
func near(file, within string, name *regexp.Regexp) (found []string) {
	const levels = 3
	folder := filepath.Dir(file)
	for level := 0; level <= levels && found == nil; level, folder = level+1, filepath.Join(folder, "..") {
		entries, _ := os.ReadDir(filepath.Join(folder, within)) // What cannot be listed holds none.
		for _, entry := range entries {
			if name.MatchString(entry.Name()) && !photo.Stray(entry.Name()) {
				found = append(found, filepath.Join(folder, within, entry.Name()))
			}
		}
	}
	return found
}

func (s *Source) readText(path string) (string, error) {
	return format.ReadText(path, s.Options.Encoding)
}

func stemKey(name string) string {
	name = path.Base(name)
	if photo.HasExtension(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return format.Word(name)
}

// photosFor returns the photos that a path stands for, whatever its extension. Of those with its name, they are
// the ones with most of its folders and fewest others, so train/labels/1 finds train/images/1.jpg.
func (s *Source) photosFor(name string) (best []string) {
	if s.byStem == nil {
		s.byStem = map[string][]string{}
		for _, photo := range s.Photos {
			s.byStem[stemKey(photo)] = append(s.byStem[stemKey(photo)], photo)
		}
	}
	name = strings.ReplaceAll(name, `\`, "/")
	candidates := s.byStem[stemKey(name)]
	if len(candidates) < 2 {
		return candidates
	}
	folders, most := strings.Split(path.Dir(name), "/"), 0
	for _, candidate := range prefer(candidates, func(c string) bool { return path.Base(c) == path.Base(name) }) {
		fit := 0
		for folder := range strings.SplitSeq(path.Dir(candidate), "/") {
			if fit--; slices.Contains(folders, folder) {
				fit += 100
			} else if strings.EqualFold(folder, "images") { // and not masks
				fit += 10
			}
		}
		if best == nil || fit > most {
			best, most = nil, fit
		}
		if fit == most {
			best = append(best, candidate)
		}
	}
	return best
}

// imagesFor is photosFor as the names of entries. Where that is in doubt, or there is no such photo, it
// gives the bare name, which the loader will report.
func (s *Source) imagesFor(name string) []string {
	photos := s.photosFor(name)
	isElsewhere := func(photo string) bool { return path.Dir(photo) != path.Dir(photos[0]) }
	if len(photos) == 0 || slices.ContainsFunc(photos, isElsewhere) {
		return []string{path.Base(strings.ReplaceAll(name, `\`, "/"))}
	}
	return photos
}

// within returns a path as seen from the root, with forward slashes.
func (s *Source) within(file string) string {
	if relative, err := filepath.Rel(s.Root, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file)
}

// nameOf is the name of the photo that a file such as a.txt or a.jpg.txt would belong to.
func (s *Source) nameOf(file string) string {
	return strings.TrimSuffix(s.within(file), filepath.Ext(file))
}

// namedAfterPhotos returns the files with an extension that each belong to a photo.
func (s *Source) namedAfterPhotos(extension string) []string {
	return keep(s.Files, func(file string) bool {
		return strings.EqualFold(filepath.Ext(file), extension) && s.photosFor(s.nameOf(file)) != nil
	})
}

// sidecars is namedAfterPhotos, unless they are too few to take the place of class folders.
func (s *Source) sidecars(ctx context.Context, extension string) []string {
	files := s.namedAfterPhotos(extension)
	if s.HasClasses && files != nil && 2*len(files) < len(s.Photos) {
		work.Note(ctx, "only %d of %d photos have a %s file, so these are not read; tags=**/*%[3]s reads them",
			len(files), len(s.Photos), extension)
		return nil
	}
	return files
}

// readAll reads many small files on every core.
func readAll[T any](ctx context.Context, paths []string, read func(path string) (T, error)) ([]T, error) {
	contents, advance := make([]T, len(paths)), work.Track(ctx, "reading tags", len(paths))
	err := work.Try(ctx, len(paths), func(i int) (err error) {
		defer advance(1)
		contents[i], err = read(paths[i])
		return err
	})
	if err == nil {
		err = ctx.Err()
	}
	return contents, err
}
