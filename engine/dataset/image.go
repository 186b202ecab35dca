package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"egsh/engine/dataset/photo"
	"egsh/engine/dataset/scene"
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
		im.Hash = cache.BytesKey(data)
		return photo.Check(data)
	})
	if err != nil {
		return Image{}, err
	}
	return im, nil
}

// Decode puts the image's pixels into a photo, reusing its memory, reduced so
// that the longer side is at most size. A size of 0 keeps every pixel.
func (im Image) Decode(into *photo.Photo, size int) error {
	if im.Scene != 0 {
		scene.Draw(im.Scene, into)
		if size > 0 && max(into.Width, into.Height) > size {
			into.SetImage(into.Image(), size)
		}
		return nil
	}
	if im.Path == "" {
		return fmt.Errorf("image %s has features but no photo; load a dataset of photos to work on pixels", im.ID)
	}
	return im.withFile(func(data []byte) error { return photo.Decode(data, into, size) })
}

// WorkingSize is the longer side at which photos are described, unless a setting says otherwise.
const WorkingSize = 256

// PreviewSize is the longer side to ask for where a photo is to be shown large, or resampled for a network.
const PreviewSize = 1024

// Examine is Decode at WorkingSize for a photo's file, and also returns the size that it is stored at.
func (im Image) Examine(into *photo.Photo) (width, height int, err error) {
	err = im.withFile(func(data []byte) (err error) {
		if width, height, err = photo.Size(data); err != nil {
			return err
		}
		return photo.Decode(data, into, WorkingSize)
	})
	return width, height, err
}

// withFile lends the photo's file to use, if it is still the one that was loaded.
func (im Image) withFile(use func(data []byte) error) error {
	err := withPhotoFile(im.Path, func(data []byte) error {
		if cache.BytesKey(data) != im.Hash {
			return errors.New("changed since it was loaded; load the dataset again")
		}
		return use(data)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; put the photo back, or load the dataset again", err)
	}
	return err
}

var photoBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// withPhotoFile lends a file's contents to use, and names the file in any error.
func withPhotoFile(path string, use func(data []byte) error) error {
	buffer := photoBuffers.Get().(*bytes.Buffer)
	defer photoBuffers.Put(buffer)
	buffer.Reset()
	err := readPhotoFile(path, buffer)
	if err == nil {
		err = use(buffer.Bytes())
	}
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func readPhotoFile(path string, into *bytes.Buffer) error {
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
	read := func(count int64) error {
		into.Grow(int(count) + bytes.MinRead)
		_, err := into.ReadFrom(io.LimitReader(file, count))
		return err
	}

	// A video or an archive among the photos is known by its start.
	start := min(info.Size(), 1<<20)
	if err := read(start); err != nil || start == info.Size() {
		return err
	}
	if err := photo.Check(into.Bytes()); errors.Is(err, photo.ErrNotPhoto) {
		return err
	}
	if info.Size() > photo.MaxFileSize {
		return fmt.Errorf("the file is past the limit of %d MiB for a photo; save a smaller copy", photo.MaxFileSize>>20)
	}
	return read(info.Size() - start)
}
