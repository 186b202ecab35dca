package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"egsh/engine/dataset/photo"
	"egsh/engine/dataset/scene"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// ReadImage hashes a photo's file and checks its header. The error wraps
// photo.ErrNotPhoto if the file is no picture at all.
func ReadImage(id, path string) (Image, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Image{}, err
	}
	im := Image{ID: id, Path: path}
	err = withPhotoFile(path, func(data []byte) error {
		header, err := photo.Inspect(data)
		im.Hash = revised(cache.BytesKey(data), header)
		return err
	})
	if err != nil {
		return Image{}, err
	}
	return im, nil
}

// revised keeps what was computed from a file's earlier pixels from being found again.
func revised(file cache.Key, header photo.Header) cache.Key {
	if header.Revision == 0 {
		return file
	}
	return file.With("revision", header.Revision)
}

// Decode puts the image's pixels into a photo, reusing its memory, reduced so
// that the longer side is at most size. A size of 0 keeps every pixel.
func (im Image) Decode(into *photo.Photo, size int) error {
	return im.DecodeAll(photo.Request{Into: into, Size: size})
}

// ForNetwork asks for a photo as a pretrained network is given it.
func ForNetwork(into *photo.Photo) photo.Request {
	return photo.Request{Into: into, Size: PreviewSize, Smooth: true}
}

// DecodeAll is Decode for several requests, which reads the file at most once.
func (im Image) DecodeAll(requests ...photo.Request) error {
	var unserved []photo.Request
	for _, r := range requests {
		switch {
		case im.Scene != 0:
			scene.Draw(im.Scene, r.Into)
			if r.Size > 0 && max(r.Into.Width, r.Into.Height) > r.Size {
				r.Into.SetImage(r.Into.Image(), r.Size)
			}
		case im.Path == "":
			return fmt.Errorf("image %s has features but no photo; load a dataset of photos to work on pixels", im.ID)
		case !im.findPreview(r.Into, r.Size):
			unserved = append(unserved, r)
		}
	}
	if unserved == nil {
		return nil
	}
	_, err := im.read(unserved...)
	return err
}

// Examine is Decode at WorkingSize that always reads the photo's file. It also gives
// the header, and the untreated pixels of a photo.Request.
func (im Image) Examine(into, untreated *photo.Photo) (photo.Header, error) {
	return im.read(photo.Request{Into: into, Size: WorkingSize, Untreated: untreated})
}

func (im Image) read(requests ...photo.Request) (header photo.Header, err error) {
	err = withPhotoFile(im.Path, func(data []byte) (err error) {
		header, err = photo.Inspect(data)
		// A saved session may know the file by its hash alone.
		if hash := cache.BytesKey(data); im.Hash != hash && im.Hash != revised(hash, header) {
			return errors.New("changed since it was loaded; load the dataset again")
		}
		if err != nil {
			return err
		}
		return im.decodeFile(data, header, requests)
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; put the photo back, or load the dataset again", err)
	}
	return header, err
}

var (
	photoBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	readingLarge sync.Mutex
)

// withPhotoFile lends a file's contents to use, and names the file in any error.
func withPhotoFile(path string, use func(data []byte) error) error {
	err := readPhotoFile(path, use)
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func readPhotoFile(path string, use func(data []byte) error) error {
	// Asked before opening, since opening a named pipe waits for a writer.
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return photo.ErrNotPhoto
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	into := photoBuffers.Get().(*bytes.Buffer)
	defer photoBuffers.Put(into)
	into.Reset()

	// A video or an archive among the photos is known by its start.
	const start = 1 << 20
	if err := readMore(into, file, min(info.Size(), start)); err != nil {
		return err
	}
	if info.Size() <= start {
		return use(into.Bytes())
	}
	if _, err := photo.Inspect(into.Bytes()); errors.Is(err, photo.ErrNotPhoto) {
		return err
	}
	memory := work.Memory()
	if limit := min(photo.MaxFileSize, memory/2); info.Size() > limit {
		return fmt.Errorf("the file is past the limit of %d MiB for a photo; save a smaller copy", limit>>20)
	}
	// Files so large that one for each core would crowd memory take turns, and are not kept for reuse.
	if info.Size() > memory/8/int64(runtime.GOMAXPROCS(0)) {
		readingLarge.Lock()
		defer readingLarge.Unlock()
		defer func() {
			*into = bytes.Buffer{}
			runtime.GC()
		}()
	}
	if err := readMore(into, file, info.Size()-start); err != nil {
		return err
	}
	return use(into.Bytes())
}

func readMore(into *bytes.Buffer, file io.Reader, count int64) error {
	into.Grow(int(count) + bytes.MinRead)
	_, err := into.ReadFrom(io.LimitReader(file, count))
	return err
}
