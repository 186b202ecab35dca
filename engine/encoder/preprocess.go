package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"egsh/engine/dataset/photo"
	"egsh/engine/encoder/checkpoint"
	"egsh/engine/encoder/resample"
)

// MaxPatches is the most patches that a photo is cut into.
const MaxPatches = 4096

// preprocessing is how a photo becomes a network's input.
type preprocessing struct {
	filter resample.Filter
	levels [3][256]float32 // the value of each level of each channel
	// frame returns the size that a photo is given, and the window of it that is kept.
	frame func(p *photo.Photo, patches int) (size image.Point, window image.Rectangle)
}

func (pre *preprocessing) setLevels(scale float64, mean, deviation [3]float64) {
	for c := range pre.levels {
		for level := range pre.levels[c] {
			pre.levels[c][level] = float32((float64(level)*scale - mean[c]) / deviation[c])
		}
	}
}

// wholePhoto keeps all of a photo, on the grid of at most so many patches that is nearest its shape.
func wholePhoto(patchSize int) *preprocessing {
	pre := &preprocessing{filter: resample.Bicubic}
	pre.setLevels(1.0/255, [3]float64{0.485, 0.456, 0.406}, [3]float64{0.229, 0.224, 0.225}) // ImageNet's
	pre.frame = func(p *photo.Photo, patches int) (image.Point, image.Rectangle) {
		patches = min(max(patches, 1), MaxPatches)
		rows := int(math.RoundToEven(math.Sqrt(float64(patches*p.Height) / float64(p.Width))))
		rows = min(max(rows, 1), patches)
		size := image.Pt(patches/rows, rows).Mul(patchSize)
		return size, image.Rectangle{Max: size}
	}
	return pre
}

// processorConfig is the settings of CLIP's image processor.
type processorConfig struct {
	Resize    bool       `json:"do_resize"`
	Size      extent     `json:"size"`
	Square    bool       `json:"use_square_size"`
	Filter    int        `json:"resample"`
	Crop      bool       `json:"do_center_crop"`
	CropSize  extent     `json:"crop_size"`
	Rescale   bool       `json:"do_rescale"`
	Scale     float64    `json:"rescale_factor"`
	Normalise bool       `json:"do_normalize"`
	Mean      perChannel `json:"image_mean"`
	Deviation perChannel `json:"image_std"`
}

// An extent is a height and width or, also written as a bare number, a shorter side.
type extent struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Shortest int `json:"shortest_edge"`
}

func (e *extent) UnmarshalJSON(data []byte) error {
	type fields extent
	*e = extent{}
	if json.Unmarshal(data, &e.Shortest) == nil {
		return nil
	}
	return json.Unmarshal(data, (*fields)(e))
}

// least returns the smallest size that fits the extent.
func (e extent) least() image.Point {
	if e.Shortest != 0 {
		return image.Pt(e.Shortest, e.Shortest)
	}
	return image.Pt(e.Width, e.Height)
}

// perChannel is three numbers, or one for all.
type perChannel [3]float64

func (p *perChannel) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &p[0]) == nil {
		p[1], p[2] = p[0], p[0]
		return nil
	}
	return json.Unmarshal(data, (*[3]float64)(p))
}

// readProcessor returns the preprocessing of the CLIP model in a folder, which takes squares of the given side.
func readProcessor(folder string, side int) (*preprocessing, error) {
	c := processorConfig{
		Resize: true, Size: extent{Shortest: side}, Filter: 3, Crop: true, CropSize: extent{Shortest: side},
		Rescale: true, Scale: 1.0 / 255, Normalise: true,
		Mean: perChannel{0.48145466, 0.4578275, 0.40821073}, Deviation: perChannel{0.26862954, 0.26130258, 0.27577711},
	}
	// A whole processor is saved with these settings inside its own, and those come first.
	var whole struct {
		Images json.RawMessage `json:"image_processor"`
	}
	err := checkpoint.ReadJSON(filepath.Join(folder, "processor_config.json"), &whole)
	if whole.Images != nil {
		err = json.Unmarshal(whole.Images, &c)
	} else if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = checkpoint.ReadJSON(filepath.Join(folder, "preprocessor_config.json"), &c)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		var pre *preprocessing
		if pre, err = c.preprocessing(image.Pt(side, side)); err == nil {
			return pre, nil
		}
	}
	return nil, fmt.Errorf("the image processor in %s: %w", folder, err)
}

func (c processorConfig) preprocessing(input image.Point) (*preprocessing, error) {
	filter, known := map[int]resample.Filter{2: resample.Bilinear, 3: resample.Bicubic}[c.Filter]
	least := c.Size.least()
	keepsShape := c.Size.Shortest != 0 && !c.Square
	if !c.Rescale {
		c.Scale = 1
	}
	if !c.Normalise {
		c.Mean, c.Deviation = perChannel{}, perChannel{1, 1, 1}
	}
	switch {
	case !known:
		return nil, fmt.Errorf("%w: resample is %d, not 2 (bilinear) or 3 (bicubic)", ErrArchitecture, c.Filter)
	case !c.Resize, least.X < input.X, least.Y < input.Y,
		c.Crop && c.CropSize.least() != input, !c.Crop && (keepsShape || least != input):
		return nil, fmt.Errorf("its size and crop_size do not make the model's %d×%d pixels", input.X, input.Y)
	case slices.Contains(c.Deviation[:], 0):
		return nil, errors.New("image_std must be three numbers other than 0")
	}
	pre := &preprocessing{filter: filter}
	pre.setLevels(c.Scale, c.Mean, c.Deviation)
	pre.frame = func(p *photo.Photo, _ int) (image.Point, image.Rectangle) {
		size := least
		if keepsShape {
			size = image.Pt(p.Width, p.Height).Mul(c.Size.Shortest).Div(min(p.Width, p.Height))
		}
		return size, image.Rectangle{Max: input}.Add(size.Sub(input).Div(2))
	}
	return pre, nil
}
