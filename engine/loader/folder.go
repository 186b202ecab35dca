package loader

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/dataset/photo"
	"egsh/engine/format/tagfile"
	"egsh/engine/loader/layout"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// These values of tags= are not files. The first is one of truth= too.
const (
	classFolders = "folders"
	ownKeywords  = "keywords"
	noTags       = "none"
)

// readFolder reads a folder of photos. A tag file stands for the folder that holds it.
func readFolder(ctx context.Context, where string, o *options) (*draft, error) {
	tags, isFile := []string{where}, !isFolder(where)
	switch {
	case !isFile:
		tags = o.texts("tags")
	case photo.HasExtension(where):
		return nil, fmt.Errorf("%s is one photo, and a dataset needs many; load its folder, or annotate it", where)
	case !tagfile.HasExtension(where) && !yamlFile.MatchString(where):
		return nil, fmt.Errorf("%s is not a dataset; load a folder of photos, a tag file among them (%s), "+
			"or an ARFF, NPZ or MAT file", where, strings.Join(tagfile.Extensions, ", "))
	case o.texts("tags") != nil:
		return nil, fmt.Errorf("%s is a tag file itself; to give several, load their folder with tags=[a,b]", where)
	default:
		where = filepath.Dir(where)
	}
	d, others, err := listPhotos(ctx, where)
	if errors.Is(err, errNoPhotos) && isFile {
		return nil, fmt.Errorf("%s is not a dataset: it may be a tag file, but its folder holds no photos; "+
			"load the photos' folder with tags=%s", tags[0], setting.Quote(tags[0]))
	} else if err != nil {
		return nil, err
	}
	d.name, d.minCount = baseName(where), 1
	return d, d.tagFolder(ctx, where, others, tags, o)
}

// tagFolder tags photos as tags= says, or else by whatever is among them.
func (d *draft) tagFolder(ctx context.Context, root string, others, tags []string, o *options) error {
	d.readSplitFolders()
	for i, other := range others {
		others[i] = filepath.Join(root, other)
	}
	s := d.source(root, others, o.tagOptions())
	var set *layout.Set
	var err error
	switch strings.Join(tags, ",") {
	case "":
		return d.tagUnaided(ctx, s, o)
	case noTags:
		d.leaveUntagged()
		return nil
	case classFolders:
		d.tagFromFolders(ctx)
		return nil
	case ownKeywords:
		set, err = layout.Keywords(ctx, s)
	default:
		set, err = d.readTagFiles(ctx, tags, o, s.Options)
	}
	if err == nil {
		d.tagPhotos(ctx, set, root)
		d.description = fmt.Sprintf("photos tagged by %s (%s)", strings.Join(tags, " and "), set.Kind)
		if !d.hasTags() {
			work.Note(ctx, "there are no tags in %s, so every photo is untagged", strings.Join(tags, " or "))
		}
	}
	return err
}

// tagUnaided takes tags from a known layout, the photos' keywords or their class folders, in that order.
func (d *draft) tagUnaided(ctx context.Context, s layout.Source, o *options) error {
	s.HasClasses = d.hasClasses()
	set, err := layout.Recognise(ctx, s)
	if errors.Is(err, tagfile.ErrNotWords) {
		return fmt.Errorf("%w (or pass over it, with tags=%s or tags=%s)", err, classFolders, noTags)
	} else if err != nil {
		return err
	}
	if set != nil {
		o.useSettings(set)
		d.takeLayout(ctx, set, s.Root)
		return nil
	}
	keywordShare := 1.0 // With no classes to fall back on, even one photo's keywords count.
	if s.HasClasses {
		keywordShare = layout.KeywordShare(work.Quietly(ctx), s)
	}
	if keywordShare >= 0.5 {
		if set, err = layout.Keywords(ctx, s); err != nil {
			return err
		}
		isTelling := func(e tagfile.Entry) bool { return e.SaysAnything() || e.Problem != nil }
		if slices.ContainsFunc(set.Files[0].Entries, isTelling) {
			d.takeLayout(ctx, set, s.Root)
			noteUnread(ctx, candidates(s, o))
			return nil
		}
	} else if keywordShare > 0 {
		work.Note(ctx, "some photos have keywords, which tags=%s would take instead of the folders' names", ownKeywords)
	}
	return d.tagByFoldersOrAsk(ctx, s, o)
}

func (d *draft) takeLayout(ctx context.Context, set *layout.Set, root string) {
	d.tagPhotos(ctx, set, root)
	d.description = "photos tagged by " + set.Kind
	var paths []string
	for _, file := range set.Files {
		if file.Path != "" {
			paths = append(paths, file.Path)
		}
	}
	if paths != nil {
		d.description += " (" + examples(paths) + ")"
	}
}

func (d *draft) leaveUntagged() {
	d.description = "untagged photos"
	for row := range d.items {
		d.items[row].untagged = true
	}
}
