package loader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// A NotFoundError says where a dataset was looked for.
type NotFoundError struct {
	Name   string
	Looked []string
}

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("no dataset, folder or file named %q; looked in %s%s", e.Name, strings.Join(e.Looked, ", "),
		setting.Suggest(e.Name, Names()))
}

// UserDir returns the folder where the user's own copies of datasets are kept.
func UserDir() string {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) { // The XDG specification ignores a relative one.
		return filepath.Join(base, "egsh")
	}
	if base, err := os.UserConfigDir(); err == nil && (runtime.GOOS == "darwin" || runtime.GOOS == "windows") {
		return filepath.Join(base, "egsh")
	}
	home, _ := os.UserHomeDir() // With no home, the folder is under the working one.
	return filepath.Join(home, ".local", "share", "egsh")
}

func dataFolders() []string {
	return append(filepath.SplitList(os.Getenv("EGSH_DATA")), "."+string(filepath.Separator)+"data", UserDir())
}

// Names lists the datasets that can be asked for by name.
func Names() []string {
	names := []string{"corel5k"}
	for name := range generators {
		names = append(names, name)
	}
	for _, folder := range dataFolders() {
		entries, _ := os.ReadDir(folder) // A missing folder holds no datasets.
		for _, entry := range entries {
			if name := entry.Name(); !photo.Stray(name) &&
				(isFolder(filepath.Join(folder, name)) || isMatrixFile(name) || isARFF(name)) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// find returns the path that a name stands for: itself, an entry of a data
// folder, or an edition of it there, as mirflickr-100 is of mirflickr.
func find(ctx context.Context, name string) (string, error) {
	if exists(name) {
		return name, nil
	}
	if !filepath.IsLocal(name) || strings.HasPrefix(name, ".") {
		return "", &NotFoundError{name, []string{filepath.Dir(name)}}
	}
	folders := dataFolders()
	for _, folder := range folders {
		if path := filepath.Join(folder, name); exists(path) {
			return path, nil
		}
	}
	editions := slices.DeleteFunc(Names(), func(known string) bool { return !strings.HasPrefix(known, name+"-") })
	switch {
	case len(editions) == 0 || name == "corel5k": // Its photos can be fetched, and features cannot stand in for them.
		return "", &NotFoundError{name, append([]string{"."}, folders...)}
	case len(editions) > 1:
		return "", fmt.Errorf("%s could be any of %s; give the whole name", name, strings.Join(editions, ", "))
	}
	work.Note(ctx, "loading %s for %s", editions[0], name)
	return find(ctx, editions[0])
}
