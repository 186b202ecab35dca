package loader

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
	"egsh/engine/format/tagfile"
	"egsh/engine/work"
)

// An index finds images by the names that people give them: with or without an
// extension, in any letter case, and with more or fewer of their folders.
type index map[string][]indexed

type indexed struct {
	row       int
	name      string
	extension string
	whole     bool // the key is all of the name, not just its end
}

var shortExtensions = map[string]string{".jpeg": ".jpg", ".tiff": ".tif"}

// nameKey returns a name in lower case with forward slashes, and apart from it any photo extension.
func nameKey(name string) (key, extension string) {
	key = strings.TrimLeft(path.Clean(format.Word(strings.ReplaceAll(name, `\`, "/"))), "/")
	if photo.HasExtension(key) {
		key, extension = stem(key), path.Ext(key)
	}
	if short, ok := shortExtensions[extension]; ok {
		extension = short
	}
	return key, extension
}

// index knows a photo by its path from the root, from the folder above, and from any that all the photos are in.
func (d *draft) index() index {
	names, shared := index{}, ""
	for row, it := range d.items {
		for i, file := range it.files {
			if row+i == 0 {
				shared, _ = path.Split(file)
			}
			for !strings.HasPrefix(file, shared) {
				shared, _ = path.Split(strings.TrimSuffix(shared, "/"))
			}
		}
	}
	for row, it := range d.items {
		names.add(row, it.ID)
		for _, file := range it.files {
			if names.add(row, file); shared != "" {
				names.add(row, file[len(shared):])
			}
		}
		if it.files != nil {
			root := strings.TrimSuffix(filepath.ToSlash(it.Path), "/"+it.files[0])
			names.add(row, path.Join(path.Base(root), it.files[0]))
		}
	}
	return names
}

func (x index) add(row int, name string) {
	key, extension := nameKey(name)
	for whole, more := true, name != ""; more; whole = false {
		x[key] = append(x[key], indexed{row, name, extension, whole})
		_, key, more = strings.Cut(key, "/")
	}
}

// find returns the rows that fit a name best, and how much of the name they fit.
func (x index) find(name string) (rows []int, fit int) {
	if rows, fit = x.findAsWritten(name); rows != nil {
		return rows, fit
	}
	for _, spelling := range respellings(name) {
		if rows, fit = x.findAsWritten(spelling); rows != nil {
			break
		}
	}
	return rows, fit
}

// uploadPrefix matches what Label Studio puts before the name of a file that is uploaded to it.
var uploadPrefix = regexp.MustCompile(`^[0-9a-f]{8}-`)

// respellings are the names that a file may have had before it became an address or an upload.
func respellings(name string) (names []string) {
	if strings.ContainsAny(name, "%?") {
		if address, err := url.Parse(name); err == nil {
			name = cmp.Or(address.Query().Get("d"), address.Path) // Label Studio serves local files as ?d=PATH.
			names = append(names, name)
		}
	}
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	if len(base) > 9 && base[8] == '-' && uploadPrefix.MatchString(base) {
		names = append(names, base[9:], strings.ReplaceAll(base[9:], "_", " "))
	}
	return names
}

// findFrom tries a name first as a path from the folder of the file that has it.
func (x index) findFrom(folder, name string) (rows []int, fit int) {
	if folder != "" && name != "" {
		whole := path.Join(folder, strings.ReplaceAll(name, `\`, "/"))
		key, _ := nameKey(whole)
		if rows, fit = x.findAsWritten(whole); fit == len(key) {
			return rows, fit
		}
	}
	return x.find(name)
}

// findAll is findFrom for the entries of a file. A name that fits a photo only with its folder cut off
// loses it to one that fits with its folder: test/0.jpg is not the photo that train/0.jpg is.
func (x index) findAll(ctx context.Context, folder string, entries []tagfile.Entry) [][]int {
	found, fits, best := make([][]int, len(entries)), make([]int, len(entries)), map[int]int{}
	work.For(ctx, len(entries), func(i int) { found[i], fits[i] = x.findFrom(folder, entries[i].Image) })
	for i, rows := range found {
		for _, row := range rows {
			best[row] = max(best[row], fits[i])
		}
	}
	for i, rows := range found {
		if len(rows) == 1 && fits[i] < best[rows[0]] {
			if key, _ := nameKey(entries[i].Image); fits[i] == len(path.Base(key)) && fits[i] < len(key) {
				found[i] = nil
			}
		}
	}
	return found
}

func (x index) findAsWritten(name string) (rows []int, fit int) {
	key, extension := nameKey(name)
	for shortened, more := false, name != ""; more; shortened = true {
		var best []int
		bestRank := 0
		for _, candidate := range x[key] {
			differs := extension != "" && candidate.extension != "" && extension != candidate.extension
			if shortened && !candidate.whole || differs {
				continue
			}
			rank := 1
			if candidate.whole {
				rank++
			}
			if candidate.name == name {
				rank++
			}
			if rank > bestRank {
				best, bestRank = nil, rank
			}
			if rank == bestRank {
				best = append(best, candidate.row)
			}
		}
		if best != nil {
			return slices.Compact(best), len(key)
		}
		_, key, more = strings.Cut(key, "/")
	}
	return nil, 0
}

func (x index) has(name string) bool {
	rows, _ := x.find(name)
	return rows != nil
}
