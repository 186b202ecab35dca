package feature

import (
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/feature/gist"
	"egsh/engine/feature/patch"
	"egsh/engine/feature/plane"
	"egsh/engine/feature/vocab"
	"egsh/engine/linalg"
)

// A workspace holds one photo and the work that its features share. Its memory
// serves photo after photo.
type workspace struct {
	image              dataset.Image
	photo              photo.Photo // at the working size, once decode is called
	large              photo.Photo // for networks, once decodeLarge is called
	hasPhoto, hasLarge bool
	lent               photo.Photo // the copy that a method's Extract gets

	levels    [colourSpaces]photo.Photo // the photo in each colour space
	converted [colourSpaces]bool

	pyramid    patch.Pyramid
	hasPyramid bool
	patches    [samplings]patchSet
	bags       [samplings][descriptorKinds]bag

	// The rest is scratch, which no feature expects to find as another left it.
	batch    linalg.Matrix
	assigned [batchPatches]int32
	coding   vocab.Scratch
	sums     [2]vocab.Sums // of the Fisher vector's mixtures
	chosen   []patch.Patch
	gist     gist.Scratch
	segments segmentation
	counts   []uint32
	row      []float32
	other    *workspace // see variant
}

// workspaceBytes bounds a workspace's memory, which is mostly the gradients of its pyramid and its variant's.
func workspaceBytes(size int) float64 { return 720 * float64(size) * float64(size) }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// withWorkspace lends do a workspace for an image, which is not decoded yet.
func withWorkspace(image dataset.Image, do func(w *workspace) error) error {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.image, w.hasPhoto, w.hasLarge = image, false, false
	return do(w)
}

// withPhoto lends do a workspace that holds the image at the working size.
func withPhoto(image dataset.Image, size int, do func(w *workspace) error) error {
	return withWorkspace(image, func(w *workspace) error {
		if err := w.decode(size); err != nil {
			return err
		}
		return do(w)
	})
}

// decode makes sure of w.photo.
func (w *workspace) decode(size int) error {
	if w.hasPhoto {
		return nil
	}
	w.forget()
	if w.hasLarge && max(w.large.Width, w.large.Height) < min(size, dataset.PreviewSize) {
		copyPhoto(&w.photo, &w.large) // Neither size reduces it.
	} else if err := w.image.Decode(&w.photo, size); err != nil {
		return err
	}
	w.hasPhoto = true
	return nil
}

// decodeLarge returns the photo as a network takes it, whatever the working size.
func (w *workspace) decodeLarge() (*photo.Photo, error) {
	if !w.hasLarge {
		if err := w.image.Decode(&w.large, dataset.PreviewSize); err != nil {
			return nil, err
		}
		w.hasLarge = true
	}
	return &w.large, nil
}

func copyPhoto(into, from *photo.Photo) {
	into.Reset(from.Width, from.Height)
	for c, plane := range from.Planes {
		copy(into.Planes[c], plane)
	}
}

// forget drops what was computed from the previous photo.
func (w *workspace) forget() {
	clear(w.converted[:])
	w.hasPyramid = false
	for s := range samplings {
		w.patches[s].found = false
		for kind := range descriptorKinds {
			w.bags[s][kind].of = nil
		}
	}
}

// zeroCounts returns the bins of an empty histogram.
func (w *workspace) zeroCounts(bins int) []uint32 {
	w.counts = plane.Sized(w.counts, bins)
	clear(w.counts)
	return w.counts
}

// normalised scales counts to sum to 1. With nothing counted, all bins are equal.
func (w *workspace) normalised(counts []uint32) []float32 {
	w.row = plane.Sized(w.row, len(counts))
	row, total := w.row, 0
	for _, count := range counts {
		total += int(count)
	}
	if total == 0 {
		for i := range row {
			row[i] = 1 / float32(len(row))
		}
		return row
	}
	scale := 1 / float32(total)
	for i, count := range counts {
		row[i] = float32(count) * scale
	}
	return row
}
