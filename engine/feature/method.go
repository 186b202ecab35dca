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

	"egsh/engine/dataset/photo"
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

	// recipes stands in for Extract in methods that share work or learn a codebook.
	recipes func(s setting.Values) []recipe
}

// A Failure is what Extract panics with to report an error.
type Failure struct{ Err error }

// A recipe computes one view.
type recipe struct {
	name   string
	reads  setting.Values // the method's own settings that the values depend on
	width  int            // 0 where only the first photo can tell
	books  []*codebook    // what it learns
	weight float64        // in a mean kernel, where that is more than 1

	// describe returns the row of w's photo, valid until its next call. The
	// models are those of the books.
	describe func(w *workspace, models []model) ([]float32, error)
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
	sizeSpec = setting.Int("size", 256, 16, 2048, "working size: photos are scaled down to at most this many pixels on the longer side")
	seedSpec = setting.Seed("seed of the codebooks")
)

// Specs returns the settings of extracting the methods together.
func Specs(methods []Method) setting.Specs {
	specs := setting.Specs{sizeSpec}
	for _, m := range methods {
		for _, spec := range m.Settings {
			if _, listed := specs.Find(spec.Name); !listed {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// register adds a built-in method that has a single view.
func register(summary, version string, r recipe) {
	info := method.Info{Name: r.name, Summary: summary, Version: version}
	if len(r.books) > 0 {
		info.Settings = setting.Specs{seedSpec}
	}
	Builtins.Add(Method{Info: info, recipes: func(setting.Values) []recipe { return []recipe{r} }})
}

func (m Method) plan(s setting.Values) ([]recipe, error) {
	own := s.Only(m.Settings.Names()...)
	if m.recipes != nil {
		return m.recipes(own), nil
	}
	if m.Extract == nil {
		return nil, fmt.Errorf("feature %s has no Extract function", m.Name)
	}
	own = own.With(sizeSpec.Name, s.Text(sizeSpec.Name))
	describe := func(w *workspace, _ []model) ([]float32, error) { return m.extractChecked(w, own) }
	return []recipe{{name: m.Name, reads: own, describe: describe}}, nil
}

// serial is shared by all methods, since those of scripts share an interpreter.
var serial sync.Mutex

// extractChecked calls Extract, which may be anyone's code, on a copy of the photo.
func (m Method) extractChecked(w *workspace, s setting.Values) (row []float32, err error) {
	w.lent.Reset(w.photo.Width, w.photo.Height)
	for c, plane := range w.photo.Planes {
		copy(w.lent.Planes[c], plane)
	}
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
