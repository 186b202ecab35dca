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
	photo photo.Photo
	lent  photo.Photo // the copy that a method's Extract gets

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

// withPhoto lends do a workspace that holds the image at the working size.
// decoded, unless nil, is that already.
func withPhoto(image dataset.Image, size int, decoded *photo.Photo, do func(w *workspace) error) error {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	if decoded != nil {
		copyPhoto(&w.photo, decoded)
	} else if err := image.Decode(&w.photo, size); err != nil {
		return err
	}
	w.forget()
	return do(w)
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
