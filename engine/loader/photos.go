package loader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/format/tagfile"
)

// Photos returns one photo, or those under a folder in name order. An id is the path within the folder.
// Those that cannot be read are set aside, unless that is all of them.
func Photos(ctx context.Context, where string) (photos []dataset.Image, bad []error, err error) {
	d, _, err := listPhotos(ctx, where)
	if err != nil {
		return nil, nil, err
	}
	for _, it := range d.items {
		if it.ID = it.files[0]; it.problem != nil {
			bad = append(bad, it.problem)
		} else {
			photos = append(photos, it.Image)
		}
	}
	if photos == nil {
		return nil, nil, bad[0]
	}
	return photos, bad, nil
}

var errNoPhotos = errors.New("holds no photos")

// listPhotos hashes one photo or those under a folder, and also names the files that are not photos.
func listPhotos(ctx context.Context, where string) (d *draft, others []string, err error) {
	d = &draft{unchecked: true}
	info, err := os.Stat(where)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("there is no photo or folder at %s: %w", where, fs.ErrNotExist)
	} else if err != nil {
		return nil, nil, err
	}
	if !info.IsDir() {
		image, err := dataset.ReadImage("", where)
		d.items = []item{{Image: image, files: []string{filepath.Base(where)}}}
		return d, nil, err
	}
	if err := d.walkFrom(ctx, where); err != nil {
		return nil, nil, err
	}
	others = d.drop(func(it *item) bool { return tagfile.HasExtension(it.Path) }) // There may be one for each photo.
	d.hashPhotos(ctx)
	others = append(others, d.drop(func(it *item) bool {
		return errors.Is(it.problem, photo.ErrNotPhoto) && !photo.HasExtension(it.Path)
	})...)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if len(d.items) == 0 {
		err = fmt.Errorf("%s %w", where, errNoPhotos)
		if len(others) > 0 {
			err = fmt.Errorf("%w; if the data is in one of its files (%s), name that file", err, examples(others))
		}
		return nil, nil, err
	}
	return d, others, nil
}

func (d *draft) walkFrom(ctx context.Context, folder string) error {
	info, err := os.Stat(folder)
	if err != nil {
		return err
	}
	return d.walk(ctx, folder, "", []fs.FileInfo{info})
}

// walk adds an item for each file, following links except those back to a folder above.
func (d *draft) walk(ctx context.Context, folder, prefix string, above []fs.FileInfo) error {
	entries, err := os.ReadDir(folder)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	for _, entry := range entries {
		if photo.Stray(entry.Name()) {
			continue
		}
		full, name := filepath.Join(folder, entry.Name()), path.Join(prefix, entry.Name())
		if !entry.Type().IsRegular() {
			if info, err := os.Stat(full); err == nil && info.IsDir() {
				if slices.ContainsFunc(above, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }) {
					continue
				}
				if err := d.walk(ctx, full, name, append(above, info)); err != nil {
					return err
				}
				continue
			}
		}
		d.items = append(d.items, item{Image: dataset.Image{Path: full}, files: []string{name}})
	}
	return nil
}

// nameItems gives photos the shortest kind of id that tells them all apart.
func (d *draft) nameItems() {
	if len(d.items) == 0 || d.items[0].ID != "" {
		return
	}
	bare := func(file string) string {
		if photo.HasExtension(file) {
			return stem(file)
		}
		return file
	}
	bareBase := func(file string) string { return bare(path.Base(file)) }
	for _, idOf := range []func(string) string{bareBase, bare, path.Clean} {
		seen := map[string]bool{}
		for row := range d.items {
			d.items[row].ID = idOf(d.items[row].files[0])
			seen[d.items[row].ID] = true
		}
		if len(seen) == len(d.items) {
			return
		}
	}
}
