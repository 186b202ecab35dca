// Package feature describes photos as rows of numbers.
//
// A Method gives one or more views, each a matrix with a row for each image.
// Plan names the views and their cache keys, and the Set that it returns
// computes them. docs/features.md defines every built-in feature.
package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder"
	"egsh/engine/method"
	"egsh/engine/method/setting"
)

// A Method is a feature. It needs only Info and Extract.
type Method struct {
	method.Info

	// Extract describes a photo, already scaled to the working size, by finite
	// values, as many for every photo. It must not keep p.
	Extract func(p *photo.Photo, s setting.Values) []float32

	// Serial says that Extract must not run beside itself or another serial method.
	Serial bool

	// Family is set in the methods that are pretrained networks, which have no Extract.
	Family encoder.Family

	// extractors stands in for Extract in methods that share work or learn a codebook.
	extractors func(s setting.Values) []extractor
}

// A Failure is what Extract panics with to report an error.
type Failure struct{ Err error }

// An extractor computes one view.
type extractor struct {
	name   string
	reads  setting.Values // the method's own settings that the values depend on
	width  int            // 0 where only the first photo can tell
	books  []*codebook    // what it learns
	parts  int            // see View
	weight float64        // in a mean kernel, where that is more than 1

	// describe returns the row of w's photo, valid until its next call. The
	// coders are those of the books.
	describe func(w *workspace, coders []coder) ([]float32, error)

	network *network // stands in for describe
}

// Builtins holds the built-in features.
var Builtins = method.Registry[Method]{Kind: "feature"}

// Groups are names that stand for several features.
var Groups = map[string][]string{
	"all": {
		"gist", "rgb", "hsv", "lab", "rgb3", "hsv3", "lab3", "sift", "sift3", "hue", "hue3",
		"harris_sift", "harris_sift3", "harris_hue", "harris_hue3",
	},
}

var (
	sizeSpec = setting.Int("size", dataset.WorkingSize, 16, 2048,
		"working size: photos are scaled down to at most this many pixels on the longer side, except for networks")
	seedSpec = setting.Seed("seed of the codebooks")
)

// Specs returns the settings of extracting the methods together.
func Specs(methods []Method) setting.Specs {
	specs := setting.Specs{sizeSpec}
	for _, m := range methods {
		for _, spec := range m.Settings {
			if spec.Name == modelSpec.Name && m.modelSetting(methods) == clipModelSpec.Name {
				spec = clipModelSpec
			}
			if _, listed := specs.Find(spec.Name); !listed {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// Classic lists the built-in methods that are not networks, and so need no download.
func Classic() []Method {
	return slices.DeleteFunc(slices.Clone(Builtins.All()), func(m Method) bool { return m.Family != "" })
}

// register adds a built-in method that has a single view.
func register(summary, version string, r extractor) {
	info := method.Info{Name: r.name, Summary: summary, Version: version}
	if len(r.books) > 0 {
		info.Settings = setting.Specs{seedSpec}
	}
	Builtins.Add(Method{Info: info, extractors: func(setting.Values) []extractor { return []extractor{r} }})
}

// plan returns the extractors of a method that is named among others.
func (m Method) plan(s setting.Values, weights Weights, among []Method) ([]extractor, error) {
	if m.Family != "" {
		checkpoint, err := weights.checkpoint(m, among, s)
		return []extractor{m.planNetwork(checkpoint, s)}, err
	}
	own := s.Only(m.Settings.Names()...)
	if m.extractors != nil {
		return m.extractors(own), nil
	}
	if m.Extract == nil {
		return nil, fmt.Errorf("feature %s has no Extract function", m.Name)
	}
	own = own.With(sizeSpec.Name, s.Text(sizeSpec.Name))
	describe := func(w *workspace, _ []coder) ([]float32, error) { return m.extractChecked(w, own) }
	return []extractor{{name: m.Name, reads: own, describe: describe}}, nil
}

// serial is shared by all methods, since those of scripts share an interpreter.
var serial sync.Mutex

// extractChecked calls Extract, which may be anyone's code, on a copy of the photo.
func (m Method) extractChecked(w *workspace, s setting.Values) (row []float32, err error) {
	copyPhoto(&w.lent, &w.photo)
	if m.Serial {
		serial.Lock()
		defer serial.Unlock()
	}
	defer func() {
		cause := recover()
		if failure, ok := cause.(Failure); ok {
			err = failure.Err
		} else if cause != nil {
			err = fmt.Errorf("it panicked: %v", cause)
		}
	}()
	// A serial method may reuse its slice as soon as the lock is free.
	w.row = append(w.row[:0], m.Extract(&w.lent, s)...)
	if len(w.row) == 0 {
		return nil, errors.New("it returned no values")
	}
	if i := slices.IndexFunc(w.row, notFinite); i >= 0 {
		return nil, fmt.Errorf("value %d is %v, and all must be finite", i, w.row[i])
	}
	return w.row, nil
}

func notFinite(x float32) bool { return !(x >= -math.MaxFloat32 && x <= math.MaxFloat32) }
