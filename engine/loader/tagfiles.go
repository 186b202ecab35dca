package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"egsh/engine/dataset/photo"
	"egsh/engine/format"
	"egsh/engine/format/tagfile"
	"egsh/engine/loader/layout"
)

// tableSettings apply only to tag files that are tables.
var tableSettings = []string{"image_column", "tag_column", "split_column", "tag_separator", "min_confidence"}

// tagOptions looks at the settings without counting them as read: see useSettings.
func (o *options) tagOptions() tagfile.Options {
	how := tagfile.Options{
		ImageColumn: o.values["image_column"], SplitColumn: o.values["split_column"], Encoding: o.values["encoding"],
		TagColumns: o.values.Texts("tag_column"), Numbered: o.values["word_names"] != "",
	}
	if how.Separator = o.values["tag_separator"]; how.Separator == auto {
		how.Separator = ""
	}
	if o.values["min_confidence"] != auto {
		how.MinConfidence = new(o.values.Float("min_confidence"))
	}
	return how
}

// useSettings counts as read the settings that had a say in how a set was read.
func (o *options) useSettings(set *layout.Set) {
	o.use("encoding")
	for _, name := range tableSettings {
		if slices.ContainsFunc(set.Files, func(file *tagfile.File) bool { return file.IsTable }) {
			o.use(name)
		}
	}
}

// source describes the draft's photos to the readers of layouts.
func (d *draft) source(root string, files []string, how tagfile.Options) layout.Source {
	s := layout.Source{Root: root, Files: files, Options: how}
	names := sync.OnceValue(d.index) // Plain class folders never need it.
	s.Options.IsImage = func(name string) bool { return names().has(name) }
	for _, it := range d.items {
		s.Photos = append(s.Photos, it.label())
	}
	return s
}

var yamlFile = regexp.MustCompile(`(?i)\.ya?ml$`)

// expand returns the files that a folder or a glob stands for, and nil for the name of one file.
// YOLO's YAML file stands for its folder.
func (o *options) expand(ctx context.Context, name string) (files []string, err error) {
	place := o.locate(name)
	if yamlFile.MatchString(place) && exists(place) {
		files, err = o.expand(ctx, filepath.Dir(place))
		return append(slices.DeleteFunc(files, yamlFile.MatchString), place), err
	}
	switch {
	case isFolder(place):
		d := &draft{}
		err = d.walkFrom(ctx, place)
		for _, it := range d.items {
			files = append(files, it.Path)
		}
	case !exists(place) && strings.ContainsAny(name, "*?[{"):
		if files, err = doublestar.FilepathGlob(name, doublestar.WithFilesOnly()); files == nil && err == nil {
			files, err = doublestar.FilepathGlob(filepath.Join(o.folder, name), doublestar.WithFilesOnly())
		}
	default:
		return nil, nil
	}
	files = slices.DeleteFunc(files, func(file string) bool { return photo.Stray(file) || photo.HasExtension(file) })
	if len(files) == 0 && err == nil {
		err = fmt.Errorf("%s holds or matches no tag files", name)
	}
	slices.Sort(files)
	return files, err
}

// readTagFiles reads what tags= or truth= names: files, folders of them, and globs.
func (d *draft) readTagFiles(
	ctx context.Context, names []string, o *options, how tagfile.Options,
) (*layout.Set, error) {
	s := d.source(o.folder, nil, how)
	var named []string
	for _, name := range names {
		files, err := o.expand(ctx, name)
		if err != nil {
			return nil, err
		}
		if s.Files = append(s.Files, files...); files == nil {
			named = append(named, o.locate(name))
		}
	}
	var files []*tagfile.File
	for i, path := range named {
		file, err := d.readTagFile(ctx, path, i, o, s)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	set := layout.Of(files)
	if s.Files != nil {
		var err error
		if set, err = layout.Gather(ctx, s); err != nil {
			return nil, fmt.Errorf("%s: %w", strings.Join(names, ", "), err)
		}
		set.Files = append(set.Files, files...)
	}
	o.useSettings(set)
	return set, nil
}

func (d *draft) readTagFile(
	ctx context.Context, path string, nth int, o *options, s layout.Source,
) (*tagfile.File, error) {
	ids := o.given("ids")
	if format.HoldsArrays(path) && !format.IsParquet(path) || nth < len(ids) {
		file, err := d.readTagMatrix(ctx, path, format.Row{Cells: ids}.Cell(nth), o, s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return file, nil
	}
	file, err := tagfile.Read(ctx, path, s.Options)
	if errors.Is(err, tagfile.ErrNoImages) {
		return nil, cmp.Or(errChannels(ctx, path, s), err)
	}
	return file, err
}

// errChannels explains a file whose ids each start the names of several pictures, if that is what it is.
func errChannels(ctx context.Context, file string, s layout.Source) error {
	parts := map[string][]string{}
	for _, photo := range s.Photos {
		name := stem(path.Base(photo))
		if cut := strings.LastIndexAny(name, "_-"); cut > 0 {
			parts[name[:cut]] = append(parts[name[:cut]], path.Base(photo))
		}
	}
	s.Options.IsImage = func(id string) bool { return len(parts[id]) > 1 }
	read, err := tagfile.Read(ctx, file, s.Options)
	for i := 0; err == nil && i < len(read.Entries); i++ {
		if id := read.Entries[i].Image; s.Options.IsImage(id) {
			return fmt.Errorf("%s: the id %s fits %d files (%s), and an image is one file; if they are its channels, "+
				"merge them into one picture named %[2]s.png", file, id, len(parts[id]), examples(parts[id]))
		}
	}
	return nil
}

// retag gives a dataset that came with its own tags those of tags= instead.
func (d *draft) retag(ctx context.Context, o *options) error {
	if o.read["tags"] || o.texts("tags") == nil {
		return nil
	}
	set, err := d.readTagFiles(ctx, o.texts("tags"), o, o.tagOptions())
	if err != nil {
		return err
	}
	if _, bad := d.tag(ctx, set, o.folder); len(bad) > 0 {
		return fmt.Errorf("%w (%s in all)", bad[0].problem, count(len(bad), "such image"))
	}
	d.description += "; tagged by " + strings.Join(o.texts("tags"), " and ")
	return nil
}
