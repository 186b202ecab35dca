package feature

import (
	"math"
	"sync"

	"egsh/engine/dataset/photo"
)

// colourLevels is how finely each channel is cut: 16 bins and 12 are both whole numbers of levels.
const colourLevels = 48

const (
	rgbSpace = iota
	hsvSpace
	labSpace
	colourSpaces
)

var spaces = [colourSpaces]struct {
	name, title string
	convert     func(levels, from *photo.Photo)
}{
	rgbSpace: {"rgb", "RGB", rgbLevels},
	hsvSpace: {"hsv", "HSV", hsvLevels},
	labSpace: {"lab", "CIELAB", labLevels},
}

// inSpace returns the photo with each channel as a level of a colour space.
func (w *workspace) inSpace(space int) *photo.Photo {
	levels := &w.levels[space]
	if !w.converted[space] {
		levels.Reset(w.photo.Width, w.photo.Height)
		spaces[space].convert(levels, &w.photo)
		w.converted[space] = true
	}
	return levels
}

// channels returns p's planes, cut to n pixels so that loops over them need no bounds checks.
func channels(p *photo.Photo, n int) (first, second, third []uint8) {
	return p.Planes[0][:n], p.Planes[1][:n], p.Planes[2][:n]
}

func rgbLevels(levels, from *photo.Photo) {
	for c, plane := range from.Planes {
		out := levels.Planes[c][:len(plane)]
		for i, value := range plane {
			out[i] = uint8(uint(value) * colourLevels >> 8)
		}
	}
}

// reciprocals[d] turns a division by d of a number below 2¹⁶ into a product and
// a shift by 24. Division by 0 gives 0.
var reciprocals = func() (r [256]int) {
	for d := 1; d < len(r); d++ {
		r[d] = 1<<24/d + 1
	}
	return r
}()

func hsvLevels(levels, from *photo.Photo) {
	red, green, blue := channels(from, from.Width*from.Height)
	hue, saturation, value := channels(levels, len(red))
	for i := range red {
		r, g, b := int(red[i]), int(green[i]), int(blue[i])
		high := max(r, g, b)
		chroma := high - min(r, g, b)
		// The hue in sixths of a turn, times the chroma. Plain assignments compile without branches.
		turn, fromGreen, fromRed := 4*chroma+r-g, 2*chroma+b-r, g-b
		fromRed += fromRed >> 63 & (6 * chroma)
		if high == g {
			turn = fromGreen
		}
		if high == r {
			turn = fromRed
		}
		hue[i] = uint8(turn * (colourLevels / 6) * reciprocals[uint8(chroma)] >> 24)
		saturation[i] = uint8(min(chroma*colourLevels*reciprocals[uint8(high)]>>24, colourLevels-1))
		value[i] = uint8(high * colourLevels >> 8)
	}
}

// The ranges of a* and b* that are cut into levels. They hold nearly all the
// pixels of photographs, and the end bins take the rest.
const (
	labLowA, labSpanA = -45, 96
	labLowB, labSpanB = -51, 120
)

const (
	xyzSteps = 1 << 14 // of X, Y and Z from black to white
	labOne   = 1 << 15 // CIELAB's f(1) in fixed point
)

type labTables struct {
	xyz [3][256]uint64   // what each channel's value adds to X, Y and Z, in 21-bit fields
	f   [xyzSteps]uint16 // CIELAB's cube root
}

var sharedLabTables = sync.OnceValue(func() *labTables {
	// From linear sRGB to X, Y and Z, each relative to D65 white.
	matrix := [3][3]float64{
		{0.433950, 0.376210, 0.189840},
		{0.212673, 0.715152, 0.072175},
		{0.017757, 0.109468, 0.872775},
	}
	t := new(labTables)
	for value := range 256 {
		linear := float64(value) / 255 / 12.92
		if value > 10 {
			linear = math.Pow((float64(value)/255+0.055)/1.055, 2.4)
		}
		for c := range t.xyz {
			for axis, weights := range matrix {
				t.xyz[c][value] |= uint64(weights[c]*linear*(xyzSteps<<7-1)) << (21 * axis)
			}
		}
	}
	for i := range t.f {
		x := (float64(i) + 0.5) / xyzSteps
		f := x*841/108 + 4.0/29
		if x > 216.0/24389 {
			f = math.Cbrt(x)
		}
		t.f[i] = uint16(math.Round(f * labOne))
	}
	return t
})

func labLevels(levels, from *photo.Photo) {
	t := sharedLabTables()
	red, green, blue := channels(from, from.Width*from.Height)
	light, a, b := channels(levels, len(red))
	for i := range red {
		xyz := t.xyz[0][red[i]] + t.xyz[1][green[i]] + t.xyz[2][blue[i]]
		fx, fy, fz := int(t.f[xyz>>7%xyzSteps]), int(t.f[xyz>>28%xyzSteps]), int(t.f[xyz>>49%xyzSteps])
		light[i] = labLevel(116*fy-16*labOne, 0, 100)
		a[i] = labLevel(500*(fx-fy), labLowA, labSpanA)
		b[i] = labLevel(200*(fy-fz), labLowB, labSpanB)
	}
}

func labLevel(fixed, low, span int) uint8 {
	return uint8(min(max((fixed-low*labOne)*(colourLevels<<20/span)>>20/labOne, 0), colourLevels-1))
}
