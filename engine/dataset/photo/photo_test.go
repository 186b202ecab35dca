package photo

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func randomYCbCr(t *rapid.T) *image.YCbCr {
	bounds := image.Rect(0, 0, rapid.IntRange(1, 90).Draw(t, "width"), rapid.IntRange(1, 40).Draw(t, "height"))
	img := image.NewYCbCr(bounds, image.YCbCrSubsampleRatio(rapid.IntRange(0, 5).Draw(t, "subsampling")))
	random := rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")})
	for _, plane := range [][]uint8{img.Y, img.Cb, img.Cr} {
		_, _ = random.Read(plane)
	}
	return img
}

func TestEverySubsamplingMatchesTheStandardColours(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		img, p := randomYCbCr(t), &Photo{}
		p.SetImage(img, 0)
		samePixels(t, p, img)
	})
}

func TestReductionAveragesAreas(t *testing.T) {
	// overlap is the share of output pixel i of n that source pixel j of m covers.
	overlap := func(i, n, j, m int) float64 {
		scale := float64(n) / float64(m)
		return max(0, min(float64(i+1), float64(j+1)*scale)-max(float64(i), float64(j)*scale))
	}
	rapid.Check(t, func(t *rapid.T) {
		img, size := randomYCbCr(t), rapid.IntRange(1, 30).Draw(t, "size")
		full, small := &Photo{}, &Photo{}
		full.SetImage(img, 0)
		small.SetImage(img, size)
		scale := min(1, float64(size)/float64(max(full.Width, full.Height)))
		for _, side := range [][2]int{{small.Width, full.Width}, {small.Height, full.Height}} {
			if math.Abs(float64(side[0])-max(1, scale*float64(side[1]))) > 0.501 {
				t.Fatalf("a side of %d became %d", side[1], side[0])
			}
		}
		c := rapid.IntRange(0, 2).Draw(t, "plane")
		for i, got := range small.Planes[c] {
			want := 0.0
			for j, v := range full.Planes[c] {
				want += float64(v) * overlap(i%small.Width, small.Width, j%full.Width, full.Width) *
					overlap(i/small.Width, small.Height, j/full.Width, full.Height)
			}
			if math.Abs(float64(got)-want) > 0.501 {
				t.Fatalf("pixel %d is %d, want %.2f", i, got, want)
			}
		}
	})
}

func TestPartialAlphaIsLaidOverWhite(t *testing.T) {
	img, p := image.NewNRGBA64(image.Rect(3, 5, 4, 6)), &Photo{}
	img.Set(3, 5, color.NRGBA64{R: 0xffff, G: 0x8000, A: 0x4000})
	p.SetImage(img, 0)
	if got := p.Image().RGBAAt(0, 0); got != (color.RGBA{255, 223, 191, 255}) {
		t.Errorf("got %v", got)
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string][2]bool{
		"a/IMG_1.JPG": {false, true}, "phone.heic": {false, true}, "tags.csv": {}, "jpg": {}, ".": {}, "..": {},
		"a/._x.jpg": {true, true}, "Thumbs.db": {true}, ".DS_Store": {true}, "Desktop.ini": {true},
		"a/__MACOSX": {true},
	} {
		if got := [2]bool{Stray(name), HasExtension(name)}; got != want {
			t.Errorf("%s: stray and photo are %v, want %v", name, got, want)
		}
	}
}

func BenchmarkReduce24Megapixels(b *testing.B) {
	img, p := image.NewYCbCr(image.Rect(0, 0, 6000, 4000), image.YCbCrSubsampleRatio420), &Photo{}
	for b.Loop() {
		p.SetImage(img, 192)
	}
}
