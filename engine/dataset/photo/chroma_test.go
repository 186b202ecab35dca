package photo

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func noisyYCbCr(width, height int, ratio image.YCbCrSubsampleRatio) *image.YCbCr {
	img, random := image.NewYCbCr(image.Rect(0, 0, width, height), ratio), rand.NewChaCha8([32]byte{})
	for _, plane := range [][]uint8{img.Y, img.Cb, img.Cr} {
		_, _ = random.Read(plane)
	}
	return img
}

func TestSmoothChromaIsBilinear(t *testing.T) {
	for _, ratio := range []image.YCbCrSubsampleRatio{image.YCbCrSubsampleRatio420, image.YCbCrSubsampleRatio422} {
		for _, sides := range []image.Point{{1, 1}, {2, 5}, {7, 4}, {16, 9}} {
			src := noisyYCbCr(sides.X, sides.Y, ratio)
			got := smoothChroma(src).(*image.YCbCr)
			at := func(x, y int) float64 {
				return float64(src.Cr[src.COffset(min(max(x, 0), sides.X-1), min(max(y, 0), sides.Y-1))])
			}
			for i := range sides.X * sides.Y {
				x, y := i%sides.X, i/sides.X
				nextX, nextY := x-1+2*(x%2), y
				if ratio == image.YCbCrSubsampleRatio420 {
					nextY = y - 1 + 2*(y%2)
				}
				want := (9*at(x, y) + 3*at(nextX, y) + 3*at(x, nextY) + at(nextX, nextY)) / 16
				if value := got.Cr[got.COffset(x, y)]; math.Abs(float64(value)-want) > 0.5 {
					t.Fatalf("%v of %v at %d, %d is %d, want %v", ratio, sides, x, y, value, want)
				}
			}
		}
	}
}

func TestOnlyRequestsThatAskAreSmoothed(t *testing.T) {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, noisyYCbCr(21, 13, image.YCbCrSubsampleRatio420), nil); err != nil {
		t.Fatal(err)
	}
	var alone, smooth, beside Photo
	err := DecodeAll(file.Bytes(), Request{Into: &smooth, Size: 64, Smooth: true}, Request{Into: &beside, Size: 64})
	if err != nil || Decode(file.Bytes(), &alone, 64) != nil {
		t.Fatal("it cannot be decoded")
	}
	if !slices.Equal(beside.Planes[0], alone.Planes[0]) || slices.Equal(smooth.Planes[0], alone.Planes[0]) {
		t.Error("smoothing did nothing, or reached another request")
	}
}
