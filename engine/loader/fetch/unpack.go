package fetch

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"egsh/engine/work"
)

const (
	maxArchive = 4 << 30 // bytes, packed or unpacked
	maxFile    = 1 << 20 // bytes of one wanted file
	patience   = time.Minute
)

var (
	errNotArchive = errors.New("it is not a .tar.gz or .zip archive")
	errTooLarge   = fmt.Errorf("the archive is past the limit of %d GiB", maxArchive>>30)
	errStalled    = errors.New("nothing arrived for a minute")
)

// An unpacker saves the wanted files of one archive in a scratch folder.
type unpacker struct {
	release
	scratch string
	sums    map[string][]byte // the SHA-256 of each file saved
	advance func(files int)
}

func (u *unpacker) folder() string { return filepath.Join(u.scratch, "unpacked") }

func (u *unpacker) unpack(ctx context.Context, from string) error {
	download, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer stall.Stop()

	contents, size, err := open(download, from)
	if err != nil {
		return err
	}
	defer contents.Close()
	if size > maxArchive {
		return errTooLarge
	}
	archive := bufio.NewReader(watched{limited(download, contents), func(int) error {
		stall.Reset(patience)
		return nil
	}})
	switch magic, err := archive.Peek(2); {
	case string(magic) == "\x1f\x8b":
		return u.untar(ctx, archive)
	case string(magic) == "PK":
		return u.unzip(ctx, archive, size)
	case err != nil && !errors.Is(err, io.EOF):
		return err
	}
	return errNotArchive
}

// untar works as the archive arrives, so that counting files shows progress
// even when the server does not give a size.
func (u *unpacker) untar(ctx context.Context, archive io.Reader) error {
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	u.advance = work.Track(ctx, "fetching "+u.name, u.files)
	for entries := tar.NewReader(limited(ctx, plain)); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if name, ok := u.nameFor(entry.Name); ok && entry.Typeflag == tar.TypeReg {
			if err := u.save(name, entries); err != nil {
				return err
			}
		}
	}
}

// unzip copies the archive first, since a zip's index is at its end.
func (u *unpacker) unzip(ctx context.Context, archive io.Reader, size int64) error {
	if size > 0 {
		advance := work.Track(ctx, "fetching "+u.name, int(size))
		archive = watched{archive, func(bytes int) error {
			advance(bytes)
			return nil
		}}
	}
	copied, err := os.Create(filepath.Join(u.scratch, "archive.zip"))
	if err != nil {
		return err
	}
	defer copied.Close()
	if size, err = io.Copy(copied, archive); err != nil {
		return err
	}
	entries, err := zip.NewReader(copied, size)
	if err != nil {
		return err
	}
	u.advance = work.Track(ctx, "unpacking "+u.name, u.files)
	for _, entry := range entries.File {
		name, ok := u.nameFor(entry.Name)
		if !ok || !entry.Mode().IsRegular() {
			continue
		}
		contents, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(u.save(name, limited(ctx, contents)), contents.Close()); err != nil {
			return err
		}
	}
	return nil
}

// nameFor returns the name to save an entry under, if it is wanted. Nothing of
// the entry's name is used but what the pattern matched, so none can escape.
func (u *unpacker) nameFor(entry string) (name string, wanted bool) {
	match := u.wanted.FindStringSubmatch(strings.ReplaceAll(entry, `\`, "/"))
	if match == nil {
		return "", false
	}
	return match[1], true
}

func (u *unpacker) save(name string, contents io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(contents, maxFile+1))
	switch {
	case err != nil:
		return err
	case len(data) > maxFile:
		return fmt.Errorf("its %s is too large to be %s's", name, u.name)
	case u.sums[name] != nil:
		return fmt.Errorf("it holds %s twice", name)
	case len(u.sums) == u.files:
		return fmt.Errorf("it holds more than the %d files of %s", u.files, u.name)
	}
	sum := sha256.Sum256(data)
	u.sums[name] = sum[:]
	u.advance(1)
	path := filepath.Join(u.folder(), filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), fs.ModePerm); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// check compares the release's hash with that of sha256sum's listing of the
// files saved, in order of name.
func (u *unpacker) check() error {
	if len(u.sums) != u.files {
		return fmt.Errorf("it holds %d of the %d files of %s", len(u.sums), u.files, u.name)
	}
	listing := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(u.sums)) {
		fmt.Fprintf(listing, "%x  %s\n", u.sums[name], name)
	}
	if hash := fmt.Sprintf("%x", listing.Sum(nil)); hash != u.hash {
		return fmt.Errorf("its files differ from those of %s (SHA-256 %.12s…, not %.12s…)", u.name, hash, u.hash)
	}
	return nil
}
