package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/dataset/photo/keywords"
	"egsh/engine/format/atomicfile"
	"egsh/engine/work"
)

// SidecarNamings are the ways to name a new sidecar. The first picks by the photo.
var SidecarNamings = []string{"auto", "long", "short", "both"}

// SidecarCounts says what became of the sidecars.
type SidecarCounts struct{ Created, Updated, Unchanged int }

// Sidecars applies an update to the sidecars of each photo's path. It makes those
// that are missing, and leaves as it was any that it cannot read.
func Sidecars(ctx context.Context, updates map[string]keywords.Update, naming string,
) (all SidecarCounts, problems []error) {
	photos, sharers, folders := slices.Sorted(maps.Keys(updates)), map[string]int{}, map[string]bool{}
	for _, photo := range photos {
		_, short := keywords.SidecarNames(photo)
		sharers[strings.ToLower(short)]++
		folders[filepath.Dir(photo)] = true
	}
	for folder := range folders {
		atomicfile.RemoveAbandoned(folder)
	}
	counts, failures := make([]SidecarCounts, len(photos)), make([]error, len(photos))
	advance := work.Track(ctx, "writing sidecars", len(photos))
	work.For(ctx, len(photos), func(i int) {
		defer advance(1)
		_, short := keywords.SidecarNames(photos[i])
		for _, path := range sidecarPaths(photos[i], naming, sharers[strings.ToLower(short)] > 1) {
			failures[i] = errors.Join(failures[i], counts[i].apply(updates[photos[i]], photos[i], path))
		}
	})
	for _, c := range counts {
		all = SidecarCounts{all.Created + c.Created, all.Updated + c.Updated, all.Unchanged + c.Unchanged}
	}
	return all, slices.DeleteFunc(failures, func(err error) bool { return err == nil })
}

// sidecarPaths returns a photo's sidecars that exist, and those that the naming asks for.
// A short name that several photos share, as IMG.jpg and IMG.png do, is left alone.
func sidecarPaths(photo, naming string, shortIsShared bool) (paths []string) {
	longName, shortName := keywords.SidecarNames(photo)
	long, hasLong := keywords.Locate(longName)
	if shortIsShared || shortName == longName {
		return []string{long}
	}
	short, hasShort := keywords.Locate(shortName)
	if naming == "auto" && !hasLong && !hasShort {
		// Lightroom looks for a sidecar only where it does not keep the keywords inside the photo.
		naming = "long"
		if slices.Contains([]string{".heic", ".heif", ".hif", ".avif"}, strings.ToLower(filepath.Ext(photo))) {
			naming = "both"
		}
	}
	if hasLong || naming == "long" || naming == "both" {
		paths = append(paths, long)
	}
	if hasShort || naming == "short" || naming == "both" {
		paths = append(paths, short)
	}
	return paths
}

func (c *SidecarCounts) apply(update keywords.Update, photo, path string) error {
	old, err := os.ReadFile(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	switch {
	case isNew && len(update.Words)+len(update.Guesses) == 0:
		return nil
	case isNew:
		elsewhere, err := keywords.Read(photo)
		if err != nil {
			return err
		}
		update.Inherited = elsewhere.Paths()
	case err != nil:
		return err
	}
	updated, err := update.Apply(old)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if bytes.Equal(updated, old) {
		c.Unchanged++
		return nil
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(updated)
		return err
	})
	if err == nil && isNew {
		c.Created++
	} else if err == nil {
		c.Updated++
	}
	return err
}
