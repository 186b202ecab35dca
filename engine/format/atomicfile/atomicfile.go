// Package atomicfile writes files so that a full disk or a kill leaves the old one whole.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes, or leaves it as it was.
func Write(path string, fill func(io.Writer) error) error {
	return write(path, fill, (*os.File).Sync)
}

// WriteUnsynced is Write without waiting for the disk, for files that carry a
// checksum and can be made again.
func WriteUnsynced(path string, fill func(io.Writer) error) error {
	return write(path, fill, func(*os.File) error { return nil })
}

func write(path string, fill func(io.Writer) error, sync func(*os.File) error) error {
	err := replace(path, fill, sync)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // It names the temporary file, which means nothing to the user.
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, fill func(io.Writer) error, sync func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		mode = old.Mode().Perm()
	}
	temporary := temporaryFor(path)
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer hold(temporary)()
	defer os.Remove(temporary)
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 1<<20)
	for _, step := range []func() error{
		func() error { return fill(buffer) },
		buffer.Flush,
		func() error { return sync(file) },
		file.Close,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return os.Rename(temporary, path)
}
