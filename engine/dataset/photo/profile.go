package photo

import (
	"bytes"
	"sync"

	"github.com/kovidgoyal/imaging/prism/meta/icc"
	"github.com/zeebo/xxh3"
)

// conversions keeps the profiles met so far, as a collection has few.
var conversions = struct {
	sync.Mutex
	of map[xxh3.Uint128]*conversion
}{of: map[xxh3.Uint128]*conversion{}}

// conversionOf returns nil for sRGB. As in browsers, so it does for a profile
// that is damaged or is for another number of channels.
func conversionOf(profile []byte, channels int) *conversion {
	const mostKept = 64
	key := xxh3.Hash128Seed(profile, uint64(channels))
	conversions.Lock()
	defer conversions.Unlock()
	c, known := conversions.of[key]
	if !known {
		if len(conversions.of) == mostKept {
			clear(conversions.of)
		}
		c = parseProfile(profile, channels)
		conversions.of[key] = c
	}
	return c
}

func parseProfile(data []byte, channels int) (c *conversion) {
	defer func() {
		if recover() != nil {
			c = nil
		}
	}()
	space := map[int]string{1: "GRAY", 3: "RGB ", 4: "CMYK"}[channels]
	if !startsWith(after(data, 16), space) || space == "" || !tagsFit(data) {
		return nil
	}
	profile, err := icc.DecodeProfile(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	const blackPoint, clamp, mapGamut, optimise = true, false, false, true
	pipeline, err := profile.CreateTransformerToSRGB(
		icc.PerceptualRenderingIntent, blackPoint, channels, clamp, mapGamut, optimise)
	if err != nil {
		return nil
	}
	exact := &conversion{pipeline: pipeline, channels: channels}
	if channels == 4 {
		return exact
	}
	fast := summed(func(r, g, b float64) [3]float64 {
		r, g, b = pipeline.Transform(r, g, b)
		return [3]float64{toLinear(r), toLinear(g), toLinear(b)}
	})
	switch want := exact.applied(probe(channels)); {
	case agree(want, probe(channels), srgbTolerance):
		return nil
	case agree(want, fast.applied(probe(channels)), 1):
		return fast
	}
	return exact
}

// tagsFit keeps the parser from allocating what a damaged table of tags tells it to.
func tagsFit(profile []byte) bool {
	table := &cursor{data: after(profile, 128)}
	for count := table.uint(4); count > 0 && !table.short; count-- {
		if _, offset, size := table.uint(4), table.uint(4), table.uint(4); offset+size > len(profile) {
			return false
		}
	}
	return !table.short
}

// The many profiles of sRGB differ from each other by rounding, and by up to this many levels.
const srgbTolerance = 3

// probe returns a row of colours that spans those of a profile.
func probe(channels int) *Photo {
	const steps = 6
	p := New(steps*steps*steps, 1)
	for i := range p.Width {
		for c, value := range [3]int{i / steps / steps, i / steps % steps, i % steps} {
			if p.Planes[c][i] = uint8(value * 255 / (steps - 1)); channels == 1 {
				p.Planes[c][i] = uint8(i * 255 / (p.Width - 1))
			}
		}
	}
	return p
}

func agree(a, b *Photo, tolerance int) bool {
	for c := range a.Planes {
		for i, v := range a.Planes[c] {
			if max(v, b.Planes[c][i])-min(v, b.Planes[c][i]) > uint8(tolerance) {
				return false
			}
		}
	}
	return true
}
