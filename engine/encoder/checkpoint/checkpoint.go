// Package checkpoint reads a model's weights from safetensors files, which it
// maps into memory rather than copies.
package checkpoint

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// A Checkpoint is the tensors of a folder. What it returns may lie in its
// files, so is read-only, and lasts only while the Checkpoint is reachable.
//
// A tensor that cannot be read is nil, and Err reports the first such.
type Checkpoint struct {
	folder  string
	files   []mapped
	tensors map[string]safetensors.TensorView
	bytes   int64
	err     error
}

// mapped is a file, and how it was when it was mapped.
type mapped struct {
	path string
	info os.FileInfo
	data mmap.MMap
}

// Open maps the weights of a folder.
func Open(folder string) (*Checkpoint, error) {
	paths, err := Files(folder)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{folder: folder, tensors: map[string]safetensors.TensorView{}}
	for _, path := range paths {
		if err := c.add(path); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Checkpoint) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return fmt.Errorf("%s is empty: copy or download it again", path)
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return fmt.Errorf("cannot map %s: %w", path, err)
	}
	runtime.AddCleanup(c, func(data mmap.MMap) { _ = data.Unmap() }, data)
	c.files = append(c.files, mapped{path, info, data})
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return fmt.Errorf("%s only points to the weights: run git lfs pull in its folder", path)
	}
	contents, err := safetensors.Deserialize(data)
	if err != nil {
		return fmt.Errorf("%s is cut short or is not a safetensors file (%w): copy or download it again", path, err)
	}
	for _, tensor := range contents.Tensors() {
		c.tensors[tensor.Name] = tensor.TensorView
	}
	return nil
}

// Err returns the first failure to read a tensor.
func (c *Checkpoint) Err() error { return c.err }

// Bytes returns the size of the tensors read so far.
func (c *Checkpoint) Bytes() int64 { return c.bytes }

// Has reports whether there is a tensor of that name.
func (c *Checkpoint) Has(name string) bool {
	_, ok := c.tensors[name]
	return ok
}

// Release hands the pages that have been read back to the system, which reads them again if they are used.
func (c *Checkpoint) Release() {
	for _, file := range c.files {
		release(file.data)
	}
}

// Overwritten reports whether a file has been changed in place, which changes its tensors too.
// One that was moved, removed or replaced by another is still read as it was.
func (c *Checkpoint) Overwritten() bool {
	return slices.ContainsFunc(c.files, func(file mapped) bool {
		now, err := os.Stat(file.path)
		return err == nil && os.SameFile(now, file.info) &&
			(now.Size() != file.info.Size() || !now.ModTime().Equal(file.info.ModTime()))
	})
}

// Tensor returns the values of a tensor, which must have the given shape.
func (c *Checkpoint) Tensor(name string, shape ...int) []float32 {
	if c.err != nil {
		return nil
	}
	values, err := c.read(name, shape)
	if err != nil {
		c.err = fmt.Errorf("the weights in %s do not fit its config.json: %w", c.folder, err)
	}
	c.bytes += 4 * int64(len(values))
	return values
}

func (c *Checkpoint) read(name string, shape []int) ([]float32, error) {
	tensor, ok := c.tensors[name]
	if !ok {
		return nil, fmt.Errorf("there is no tensor %s", name)
	}
	if !slices.EqualFunc(tensor.Shape(), shape, func(got uint64, want int) bool { return got == uint64(want) }) {
		return nil, fmt.Errorf("%s has shape %v, not %v", name, tensor.Shape(), shape)
	}
	data, order := tensor.Data(), binary.LittleEndian
	switch tensor.DType() {
	case safetensors.F32:
		if start := unsafe.Pointer(unsafe.SliceData(data)); uintptr(start)%4 == 0 {
			return unsafe.Slice((*float32)(start), len(data)/4), nil
		}
		return decode(data, 4, func(b []byte) float32 { return math.Float32frombits(order.Uint32(b)) }), nil
	case safetensors.F16:
		return decode(data, 2, func(b []byte) float32 { return float16.Frombits(order.Uint16(b)).Float32() }), nil
	case safetensors.BF16:
		return decode(data, 2, func(b []byte) float32 {
			return math.Float32frombits(uint32(order.Uint16(b)) << 16)
		}), nil
	case safetensors.F64:
		return decode(data, 8, func(b []byte) float32 { return float32(math.Float64frombits(order.Uint64(b))) }), nil
	}
	return nil, fmt.Errorf("%s holds %v, not floating-point numbers", name, tensor.DType())
}

func decode(data []byte, size int, number func([]byte) float32) []float32 {
	values := make([]float32, len(data)/size)
	for i := range values {
		values[i] = number(data[i*size:])
	}
	release(data)
	return values
}
