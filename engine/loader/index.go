package loader

import (
	"path"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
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

func (x index) add(row int, name string) {
	key, extension := nameKey(name)
	for whole, more := true, name != ""; more; whole = false {
		x[key] = append(x[key], indexed{row, name, extension, whole})
		_, key, more = strings.Cut(key, "/")
	}
}

// find returns the rows that fit a name best, and how much of the name they fit.
func (x index) find(name string) (rows []int, fit int) {
	key, extension := nameKey(name)
	for shortened, more := false, name != ""; more; shortened = true {
		var best []int
		bestRank := 0
		for _, candidate := range x[key] {
			if shortened && !candidate.whole || extension != "" && candidate.extension != "" && extension != candidate.extension {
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
