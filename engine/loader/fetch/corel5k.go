// Package fetch downloads datasets that are not ours to ship.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// Copyright is to be shown before Corel5k is fetched.
const Copyright = "Corel5k was labelled by Duygulu, Barnard, de Freitas and Forsyth (ECCV 2002). " +
	"The photos are © Corel: they are not part of egsh, and its licence gives no right to use or share them."

// Address is a public copy of Corel5k, at a fixed commit.
const Address = "https://github.com/ParkByungYoon/corel-5k/archive/6fc96e09b1922bf08a53ca44831a958337205d2b.tar.gz"

// A release says which files of an archive are wanted, and what they must be.
type release struct {
	name   string
	wanted *regexp.Regexp // its first group is the name to save a file under
	files  int
	hash   string // see unpacker.check
}

var corel5k = release{
	name:   "Corel5k",
	wanted: regexp.MustCompile(`(?:^|/)(db/(?:train|test)/\d+\.jpeg|labels/(?:training_label|test_label|words))$`),
	files:  5002,
	hash:   "57b9492f361c80dab5517b133911c9b08573be4e64b287da210ac7c2a436f087",
}

// Corel5k makes the folder into, holding db/train, db/test and labels, from a
// .tar.gz or .zip archive at an http(s) address or a local path. The folder
// appears only if its contents are exactly the expected ones, and never
// replaces another.
func Corel5k(ctx context.Context, from, into string) error { return corel5k.fetch(ctx, from, into) }

func (r release) fetch(ctx context.Context, from, into string) error {
	into, err := filepath.Abs(into)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(into); err == nil {
		return fmt.Errorf("%s already exists; load it, or move it away to fetch %s again", into, r.name)
	}
	removeParents, err := makeParents(into)
	defer removeParents()
	if err != nil {
		return fmt.Errorf("cannot make %s: %w", into, err)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(into), ".fetch-")
	if err != nil {
		return fmt.Errorf("cannot make %s: %w", into, err)
	}
	defer os.RemoveAll(scratch)

	u := &unpacker{release: r, scratch: scratch, sums: map[string][]byte{}}
	err = u.unpack(ctx, from)
	if err == nil {
		err = u.check()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("cannot fetch %s from %s: %w; try again, or give another address or archive with from=",
			r.name, from, err)
	}
	return os.Rename(u.folder(), into)
}

// makeParents makes the folders above path, and returns the function that
// removes those of them that it made and that are still empty.
func makeParents(path string) (removeEmpty func(), err error) {
	var missing []string
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); errors.Is(err, os.ErrNotExist) {
			missing = append(missing, dir)
		}
	}
	return func() {
		for _, dir := range missing {
			_ = os.Remove(dir) // It fails, as it should, on a folder in use.
		}
	}, os.MkdirAll(filepath.Dir(path), 0o777)
}
