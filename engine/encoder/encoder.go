// Package encoder runs pretrained transformers that turn photos and text into
// vectors: DINOv2, CLIP and BERT. It reads them from a folder in the layout of
// Python's transformers.
//
// An input gets the same bits alone as among others, on any number of cores.
package encoder

import (
	"errors"
	"fmt"

	"egsh/engine/encoder/checkpoint"
)

// Version changes whenever an embedding does.
const Version = "1"

// Precision says which arithmetic a tower may use.
type Precision string

const (
	// Auto takes 8-bit products where they are faster, and faithful to the weights in hand.
	Auto Precision = "auto"
	// Float32 takes floats throughout.
	Float32 Precision = "float32"
)

func (p Precision) check() error {
	if p != Auto && p != Float32 {
		return fmt.Errorf("the precision must be %s or %s, not %q", Auto, Float32, string(p))
	}
	return nil
}

// A Family is an architecture.
type Family string

// DINO has an image tower, BERT a text tower, and CLIP both.
const (
	DINO Family = "DINOv2"
	CLIP Family = "CLIP"
	BERT Family = "BERT"
)

// ErrArchitecture marks a model that is sound, but of a kind that this package cannot run.
var ErrArchitecture = errors.New("unsupported architecture")

// Info describes a model.
type Info struct {
	Family Family
	Width  int // of an embedding
}

// Inspect describes the model in a folder from its config.json alone.
func Inspect(folder string) (Info, error) {
	model, err := readConfig(folder)
	return model.Info, err
}

// tower is what image and text towers share.
type tower struct {
	info       Info
	weights    *checkpoint.Checkpoint
	network    *transformer
	projection *linear // CLIP's, into the space that its towers share
	savedBytes int64   // by rounding weights to 8 bits
}

// Width returns the length of an embedding.
func (t *tower) Width() int { return t.info.Width }

// Family returns the model's architecture.
func (t *tower) Family() Family { return t.info.Family }

// Bytes returns the memory that the weights take, at most.
func (t *tower) Bytes() int64 { return t.weights.Bytes() - t.savedBytes }

// Overwritten reports whether the weights' file has been changed in place. The
// tower reads that file as it runs, so whoever keeps one must then load another.
func (t *tower) Overwritten() bool { return t.weights.Overwritten() }
