package loader

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"egsh/engine/method/setting"
)

// Present reports whether Load would find a dataset of this name. A name that could mean several is an error.
func Present(name string) (bool, error) {
	if slices.Contains([]string{"demo", "synthetic"}, name) {
		return true, nil
	}
	_, err := find(context.Background(), name)
	if _, absent := errors.AsType[*NotFoundError](err); absent {
		return false, nil
	}
	return err == nil, err
}

// Reads reports whether load, add or import, given a name and settings, reads an existing file that they name.
func Reads(name string, s setting.Values, file string) bool {
	target, err := os.Stat(file)
	if err != nil {
		return false
	}
	path, _ := find(context.Background(), name) // Generated data has no path.
	o, inputs := options{folder: path}, []string{path}
	if !isFolder(path) {
		o.folder = filepath.Dir(path)
	}
	for _, key := range fileSettings {
		if s[key] != "" {
			inputs = append(append(inputs, s[key]), s.Texts(key)...)
		}
	}
	return slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(o.locate(input))
		return input != "" && err == nil && os.SameFile(info, target)
	})
}
