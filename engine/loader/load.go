// Package loader turns what is on disk into datasets.
//
// Each layout is one file that reads a draft: images with their tags as text.
// What follows is shared: bad images, the split, leaks and the vocabulary.
package loader

import (
	"context"
	"path/filepath"

	"egsh/engine/dataset"
	"egsh/engine/method/setting"
)

// A reader knows one way of keeping a dataset on disk.
type reader struct {
	matches func(path string) bool
	read    func(ctx context.Context, path string, o *options) (*draft, error)
}

// readers are tried in order, and the last takes whatever is left.
var readers = []reader{
	{isCorel5k, readCorel5k},
	{isLEAR, readLEAR},
	{isMIRFlickr, readMIRFlickr},
	{isARFF, readARFF},
	{isMatrixFile, readMatrixFile},
	{func(string) bool { return true }, readFolder},
}

// generators make the datasets that need no files.
var generators = map[string]func(ctx context.Context, o *options) (*draft, error){
	"demo":      drawDemo,
	"synthetic": makeSynthetic,
}

// Load reads the dataset with a name, or at a path, recognising its layout by content.
func Load(ctx context.Context, name string, s setting.Values) (*dataset.Dataset, error) {
	o := newOptions(Settings, s)
	d, err := readDraft(ctx, name, o)
	if err == nil {
		err = d.retag(ctx, o)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return d.finish(ctx, o)
}

func readDraft(ctx context.Context, name string, o *options) (*draft, error) {
	if generate, ok := generators[name]; ok {
		return generate(ctx, o)
	}
	path, err := find(ctx, name)
	if err != nil {
		return nil, err
	}
	if o.folder = path; !isFolder(path) {
		o.folder = filepath.Dir(path)
	}
	at := 0
	for !readers[at].matches(path) {
		at++
	}
	d, err := readers[at].read(ctx, path, o)
	if err == nil && d.name == "" {
		d.name = baseName(path)
	}
	return d, err
}

func baseName(path string) string {
	if path = absolute(path); isFolder(path) {
		return filepath.Base(path)
	}
	return stem(filepath.Base(path))
}

func stem(path string) string { return path[:len(path)-len(filepath.Ext(path))] }
