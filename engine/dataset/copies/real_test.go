package copies

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"egsh/engine/loader/realdata"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// TestRealPhotos counts errors both ways: groups among distinct photos, and copies that are missed.
func TestRealPhotos(t *testing.T) {
	for set, pattern := range map[string]string{"corel5k": "db/*/*", "nuswide-1800": "*/*/*.jpg"} {
		t.Run(set, func(t *testing.T) {
			paths, files := distinctFiles(t, filepath.Join(realdata.Path(t, set), pattern))
			prints := make([]*Print, len(files))
			work.For(t.Context(), len(files), func(i int) { prints[i] = printOf(t, files[i]) })
			for _, group := range Pixels(t.Context(), prints) {
				t.Errorf("%s and %s are taken for copies", paths[group[0]], paths[group[1]])
			}
			const tried = 150
			originals := make([]image.Image, tried)
			for i := range originals {
				// Like most programs, this drops the profile and the orientation.
				var err error
				if originals[i], _, err = image.Decode(bytes.NewReader(files[i*len(files)/tried])); err != nil {
					t.Fatal(err)
				}
			}
			for _, way := range waysToCopy {
				copied := make([]*Print, tried)
				work.For(t.Context(), tried, func(i int) { copied[i] = printOf(t, way.copy(originals[i])) })
				found := 0
				for _, group := range Pixels(t.Context(), slices.Concat(prints, copied)) {
					if len(group) != 2 || group[0] != (group[1]-len(files))*len(files)/tried {
						t.Errorf("%s: the group %v is wrong", way.name, group)
					}
					found++
				}
				t.Logf("%s: %d of %d found among %d", way.name, found, tried, len(files))
				if found < tried*way.percent/100 {
					t.Errorf("%s: under %d%% found", way.name, way.percent)
				}
			}
		})
	}
}

func distinctFiles(t *testing.T, pattern string) (paths []string, files [][]byte) {
	all, _ := filepath.Glob(pattern)
	seen := map[cache.Key]bool{}
	for _, path := range all {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if key := cache.BytesKey(data); !seen[key] {
			seen[key], paths, files = true, append(paths, path), append(files, data)
		}
	}
	return paths, files
}
