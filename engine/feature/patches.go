package feature

import (
	"egsh/engine/feature/patch"
	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
)

// The ways of choosing patches.
const (
	onGrid = iota
	onChequer
	atCorners
	samplings
)

var samplers = [samplings]func(p *patch.Pyramid, patches []patch.Patch) []patch.Patch{
	onGrid:    (*patch.Pyramid).Grid,
	onChequer: (*patch.Pyramid).Chequer,
	atCorners: (*patch.Pyramid).Corners,
}

// The kinds of descriptor.
const (
	siftKind = iota
	hueKind
	colourKind
	descriptorKinds
)

var descriptors = [descriptorKinds]struct {
	width int
	fill  func(p *patch.Pyramid, dst *linalg.Matrix, patches []patch.Patch)
}{
	siftKind:   {patch.SIFTWidth, (*patch.Pyramid).SIFT},
	hueKind:    {patch.HueWidth, (*patch.Pyramid).Hue},
	colourKind: {patch.ColourWidth, (*patch.Pyramid).Colour},
}

// A patchSet is the patches of one sampling of a photo, by band.
type patchSet struct {
	found   bool
	all     []patch.Patch
	inBands [bands][]patch.Patch
}

// scales returns the photo's pyramid.
func (w *workspace) scales() *patch.Pyramid {
	if !w.hasPyramid {
		w.pyramid.Reset(&w.photo, patch.Usual)
		w.hasPyramid = true
	}
	return &w.pyramid
}

func (w *workspace) sampled(sampling int) *patchSet {
	set, p := &w.patches[sampling], w.scales()
	if set.found {
		return set
	}
	set.all = samplers[sampling](p, set.all[:0])
	for band := range set.inBands {
		set.inBands[band] = set.inBands[band][:0]
	}
	for _, at := range set.all {
		band := &set.inBands[p.Band(at, bands)]
		*band = append(*band, at)
	}
	set.found = true
	return set
}

// batchPatches is how many are described at once, so that their descriptors stay in cache.
const batchPatches = 192

// describePatches returns a row for each patch, valid until the next call.
func (w *workspace) describePatches(kind int, patches []patch.Patch) *linalg.Matrix {
	plane.Reshape(&w.batch, len(patches), descriptors[kind].width)
	descriptors[kind].fill(w.scales(), &w.batch, patches)
	return &w.batch
}
