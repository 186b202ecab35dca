package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json" // Go 1.27's encoding/json/v2, which reads a large table far faster
	"github.com/klauspost/compress/zip"

	"egsh/commands/session"
	"egsh/engine/format"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// maxIndexBytes is the limit on session.json: room for some millions of images.
const maxIndexBytes = 2 << 30

// A File is a saved session that has been read and checked. Restore makes it ready for use.
type File struct {
	// Session has the built-in methods. None of its Code has been run.
	Session *session.Session
	// Release is the version of egsh that saved it.
	Release string

	current map[string]int
	values
}

var errNotSession = errors.New("it is not a saved session; open reads what save wrote, " +
	"load reads data, and run reads scripts")

func damaged(cause error) error {
	return fmt.Errorf("it is damaged or cut short (%w); copy or save it again", cause)
}

// Read reads a whole file, and changes nothing.
func Read(ctx context.Context, path string) (*File, error) {
	f, err := read(ctx, path)
	if cause, ok := err.(*fs.PathError); ok { //nolint:errorlint // Only a bare one repeats the path.
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return f, nil
}

// Recognise reports whether a file starts as a saved session does, whole or not.
func Recognise(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const nameAt = 30 // in a zip's first header
	start := make([]byte, nameAt+len(indexName))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start[nameAt:]) == indexName
}

func read(ctx context.Context, path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errNotSession
	}
	archive, err := zip.OpenReader(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case err != nil && Recognise(path):
		return nil, damaged(err)
	case err != nil:
		return nil, errNotSession
	}
	defer archive.Close()
	var in index
	d := &decoder{session: session.New(), keys: map[*linalg.Matrix]cache.Key{}}
	// A large table of images takes as long to parse as its features do to read.
	err = work.Try(ctx, 2, func(half int) (err error) {
		if half == 0 {
			in, err = readIndex(archive.File)
			return err
		}
		if d.arrays, err = readArrays(ctx, archive.File); err == nil {
			d.hashLargestArray()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	d.migrate(&in)
	v := d.index(in)
	if d.err != nil {
		return nil, damaged(d.err)
	}
	return &File{d.session, in.Release, in.Current, v}, nil
}

func readIndex(members []*zip.File) (in index, err error) {
	at := slices.IndexFunc(members, func(m *zip.File) bool { return m.Name == indexName })
	if at < 0 {
		return in, errNotSession
	}
	if members[at].UncompressedSize64 > maxIndexBytes {
		return in, fmt.Errorf("its %s is past the limit of %d GiB; rm some datasets or results, and save it again",
			indexName, maxIndexBytes>>30)
	}
	var text bytes.Buffer
	text.Grow(int(members[at].UncompressedSize64) + bytes.MinRead)
	if err := withMember(members[at], func(r io.Reader) error { _, err := text.ReadFrom(r); return err }); err != nil {
		return in, err
	}
	err = json.Unmarshal(text.Bytes(), &in, keepDigits)
	// A newer file may have a field of another shape, and its header is read all the same.
	_, misshapen := errors.AsType[*json.SemanticError](err)
	switch {
	case err != nil && !misshapen:
		return in, damaged(err)
	case misshapen && json.Unmarshal(text.Bytes(), &in.header) != nil:
		return in, errNotSession
	case in.Format != formatName || in.Version < 1:
		return in, errNotSession
	case in.Version > Version:
		return in, fmt.Errorf("egsh %s saved it in format %d, and this one reads up to format %d; install a newer egsh",
			in.Release, in.Version, Version)
	case err != nil:
		return in, damaged(err)
	}
	return in, nil
}

func readArrays(ctx context.Context, members []*zip.File) (map[arrayName]*linalg.Matrix, error) {
	members = slices.DeleteFunc(slices.Clone(members), func(m *zip.File) bool {
		return !strings.HasSuffix(m.Name, ".npy")
	})
	var total float64
	for _, m := range members {
		total += float64(m.UncompressedSize64)
	}
	if err := work.Reserve(total, "it", "open it on a larger machine, or save it with computed=false"); err != nil {
		return nil, err
	}
	matrices, advance := make([]*linalg.Matrix, len(members)), work.Track(ctx, "opening", len(members))
	err := work.Try(ctx, len(members), func(i int) error {
		defer advance(1)
		return withMember(members[i], func(r io.Reader) (err error) {
			matrices[i], err = format.ReadNPY[float32](ctx, r, int64(members[i].UncompressedSize64))
			return err
		})
	})
	arrays := map[arrayName]*linalg.Matrix{}
	for i, m := range members {
		arrays[m.Name] = matrices[i]
	}
	return arrays, err
}

// withMember reads a member to its end, which is when its checksum is tested.
func withMember(m *zip.File, use func(io.Reader) error) error {
	r, err := m.Open()
	if err != nil {
		return damaged(err)
	}
	defer r.Close()
	if err = use(r); err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	if err != nil {
		return damaged(fmt.Errorf("%s: %w", m.Name, err))
	}
	return nil
}
