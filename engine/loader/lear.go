package loader

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/format/tagfile"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

const (
	learDictionary = "_dictionary.txt"
	learTags       = "annot"
)

var learSplits = [2]string{"train", "test"}

// learSets returns the SET of each SET_dictionary.txt that has a training list beside it.
func learSets(folder string) (sets []string, entries []os.DirEntry) {
	entries, _ = os.ReadDir(folder) // What cannot be listed is no release.
	for _, entry := range entries {
		if set, ok := strings.CutSuffix(entry.Name(), learDictionary); ok && set[:min(1, len(set))] != "." &&
			exists(filepath.Join(folder, set+"_train_list.txt")) {
			sets = append(sets, set)
		}
	}
	return sets, entries
}

func isLEAR(path string) bool {
	sets, _ := learSets(path)
	return len(sets) > 0
}

// readLEAR reads a release of Guillaumin and others: SET_SPLIT_list.txt, and
// SET_SPLIT_NAME.EXT for the tags and each feature.
func readLEAR(ctx context.Context, folder string, _ *options) (*draft, error) {
	sets, entries := learSets(folder)
	if len(sets) > 1 {
		return nil, fmt.Errorf("%s holds several releases (%s); put each in its own folder", folder, examples(sets))
	}
	prefix := filepath.Join(folder, sets[0])
	words, err := format.ReadList(prefix+learDictionary, format.UTF8)
	if err != nil {
		return nil, err
	}
	d := &draft{
		description: "the LEAR features of " + sets[0] + ", by Guillaumin, Mensink, Verbeek and Schmid (ICCV 2009)",
		words:       format.Words(words), published: true,
	}
	var rows [2]int
	files := map[string][2]string{}
	for s, split := range learSplits {
		ids, err := format.ReadList(prefix+"_"+split+"_list.txt", format.UTF8)
		if err != nil {
			return nil, err
		}
		rows[s] = len(ids)
		for _, id := range ids {
			d.items = append(d.items, item{Image: dataset.Image{ID: id}, side: tagfile.SideNamed(split)})
		}
		for _, entry := range entries {
			if name, ok := strings.CutPrefix(entry.Name(), sets[0]+"_"+split+"_"); ok && format.HoldsArrays(name) {
				name = strings.ToLower(stem(name))
				pair := files[name]
				pair[s] = filepath.Join(folder, entry.Name())
				files[name] = pair
			}
		}
	}
	if pair := files[learTags]; pair[0] == "" || pair[1] == "" {
		return nil, fmt.Errorf("%s lacks its tags; it needs %s_train_annot.hvecs and %[2]s_test_annot.hvecs",
			folder, sets[0])
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if missing := slices.Index([]string{files[name][0], files[name][1]}, ""); missing >= 0 {
			work.Note(ctx, "the feature %s is left out, as it has no %s file", name, learSplits[missing])
			delete(files, name)
		}
	}
	if len(files) == 1 {
		return nil, fmt.Errorf("%s has no feature with both a train and a test file", folder)
	}
	matrices, err := readLEARMatrices(ctx, files, rows)
	if err != nil {
		return nil, err
	}
	if err := d.tagFromMatrix(matrices[learTags], prefix+"_*_"+learTags); err != nil {
		return nil, err
	}
	delete(matrices, learTags)
	for _, name := range slices.Sorted(maps.Keys(matrices)) {
		d.own = append(d.own, dataset.Feature{Name: name, Values: matrices[name]})
	}
	return d, nil
}

// readLEARMatrices streams every file, in parallel, into its rows of the final matrix.
func readLEARMatrices(ctx context.Context, files map[string][2]string, rows [2]int) (map[string]*linalg.Matrix, error) {
	type job struct {
		path  string
		array format.Array
		into  *linalg.Matrix
	}
	var jobs []job
	matrices, bytes := map[string]*linalg.Matrix{}, 0.0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for s, path := range files[name] {
			file, err := format.Open(path)
			if err != nil {
				return nil, err
			}
			defer file.Close()
			array, err := onlyMatrix(file.Arrays)
			if err == nil {
				array, err = withRows(array, rows[s])
			}
			if err == nil && s == 0 {
				bytes += 4 * float64(rows[0]+rows[1]) * float64(array.Cols)
				if err = work.Reserve(bytes, "the release", "move some of its features out of the folder"); err == nil {
					matrices[name], err = format.Allocate[float32](rows[0]+rows[1], array.Cols)
				}
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			if array.Cols != matrices[name].Cols {
				return nil, fmt.Errorf("%s has %d columns, and its training file has %d",
					path, array.Cols, matrices[name].Cols)
			}
			jobs = append(jobs, job{path, array, matrices[name].RowRange(s*rows[0], s*rows[0]+rows[s])})
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(b.into.Bytes(), a.into.Bytes()) })
	advance := work.Track(ctx, "reading features", len(jobs))
	return matrices, work.Try(ctx, len(jobs), func(i int) error {
		defer advance(1)
		if err := format.ReadInto(ctx, jobs[i].array, jobs[i].into); err != nil {
			return fmt.Errorf("%s: %w", jobs[i].path, err)
		}
		return nil
	})
}
