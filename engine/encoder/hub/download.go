package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"

	"egsh/engine/work"
)

const (
	attempts  = 3       // at a download that keeps being cut off
	largeFile = 1 << 23 // bytes from which a download is announced
)

// download puts a file into the model's snapshot, where it appears only once it is whole.
func (m *Model) download(ctx context.Context, name string) error {
	r := m.repository
	file, err := r.describe(ctx, m.Commit, name)
	if err != nil {
		return err
	}
	if name == weightsFile && m.pin.SHA256 != "" {
		if len(file.etag) == 2*sha256.Size && file.etag != m.pin.SHA256 {
			return errNotPinned
		}
		file.etag = m.pin.SHA256
	}
	blob, lock := r.blob(file.etag), flock.New(r.lock(file.etag), flock.SetPermissions(0o664))
	for _, path := range []string{blob, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
	}
	// Some cluster file systems have no locks. The hash then catches two writers.
	if locked, _ := lock.TryLockContext(ctx, 100*time.Millisecond); locked {
		defer lock.Close()
	}
	if isFile(filepath.Join(m.Dir, name)) {
		return nil // Whoever held the lock got it.
	}
	if file.check(ctx, blob) != nil {
		if err := r.fetch(ctx, file); err != nil {
			return err
		}
	}
	return r.link(file.etag, m.Commit, name)
}

// fetch makes a file's blob, carrying on from whatever an earlier attempt left.
func (r repository) fetch(ctx context.Context, file remoteFile) error {
	if file.size >= largeFile {
		work.Note(ctx, "downloading %s of %s (%s) into %s", file.name, r.id, humanize.Bytes(uint64(file.size)), r.dir)
	}
	partial := r.blob(file.etag) + ".incomplete"
	resumed := isFile(partial)
	err := r.extend(ctx, file, partial)
	for attempt := 1; attempt < attempts && errors.Is(err, errCutOff); attempt++ {
		err = r.extend(ctx, file, partial)
	}
	if err == nil {
		err = file.check(ctx, partial)
	}
	if errors.Is(err, errCorrupt) && os.Remove(partial) == nil && resumed {
		return r.fetch(ctx, file) // The damage may have been in the old part.
	}
	if err != nil {
		return err
	}
	return os.Rename(partial, r.blob(file.etag))
}

// extend appends the rest of a file to the part of it at path.
func (r repository) extend(ctx context.Context, file remoteFile, path string) (err error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, out.Sync(), out.Close()) }()
	have, err := out.Seek(0, io.SeekEnd)
	if err != nil || file.size >= 0 && have >= file.size {
		return err
	}
	if file.size < 0 {
		have = 0 // What is there may be the whole, and a range past the end is refused.
	}
	ctx, alive, stop := r.watch(ctx)
	defer stop()
	response, err := r.send(ctx, http.MethodGet, file.commit, file.name, have)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := refusal(response); err != nil {
		return err
	}
	if response.StatusCode != http.StatusPartialContent {
		have = 0
	}
	if err := out.Truncate(have); err != nil {
		return err
	}
	progress := work.Track(ctx, "downloading "+r.id+", kB", int(max(file.size, 0)/1000))
	progress(int(have / 1000))
	for buffer := make([]byte, 1<<18); ; {
		n, readErr := response.Body.Read(buffer)
		if _, err := out.WriteAt(buffer[:n], have); err != nil {
			return err
		}
		alive()
		progress(int((have+int64(n))/1000 - have/1000))
		switch have += int64(n); {
		case file.size >= 0 && have > file.size:
			return errCorrupt
		case have == file.size, file.size < 0 && readErr == io.EOF:
			return nil
		case readErr != nil:
			return fmt.Errorf("%w after %s (%w)", errCutOff, humanize.Bytes(uint64(have)),
				cmp.Or(context.Cause(ctx), readErr))
		}
	}
}

// check compares the file at path with the size and hash that the Hub gave.
func (f remoteFile) check(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	digest := f.etag // A mirror's own kind of tag cannot be checked.
	switch len(f.etag) {
	case 2 * sha256.Size:
		digest, err = hashFiles(ctx, sha256.New(), path)
	case 2 * sha1.Size:
		git := sha1.New()
		fmt.Fprintf(git, "blob %d\x00", info.Size())
		digest, err = hashFiles(ctx, git, path)
	}
	if err == nil && (digest != f.etag || f.size >= 0 && info.Size() != f.size) {
		return errCorrupt
	}
	return err
}
