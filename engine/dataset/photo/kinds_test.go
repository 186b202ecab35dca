package photo

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func decoded(t *testing.T, data []byte) *Photo {
	t.Helper()
	p := &Photo{}
	if err := Decode(data, p, 0); err != nil {
		t.Fatal(err)
	}
	return p
}

// farthest returns the largest difference between two photos' samples, or 256 if their shapes differ.
func farthest(a, b *Photo) (levels int) {
	if a.Width != b.Width || a.Height != b.Height {
		return 256
	}
	for c := range a.Planes {
		for i, v := range a.Planes[c] {
			levels = max(levels, int(max(v, b.Planes[c][i])-min(v, b.Planes[c][i])))
		}
	}
	return levels
}

// Each case is one picture of ramps, in which Pillow and tifffile find the pixels of big.tif's one raw strip.
func TestCasesGiveOnePicture(t *testing.T) {
	file, want := fixture(t, "cases/big.tif"), New(128, 96)
	for i, sample := range file[len(file)-3*128*96:] {
		want.Planes[i%3][i/3] = sample
	}
	names, contents := readAll(t, "testdata/cases/*")
	for i, name := range names {
		got, tolerance := decoded(t, contents[i]), 0
		if !strings.HasSuffix(name, ".tif") || name == "jpegin.tif" {
			tolerance = 40
		}
		if name == "xmp_orientation.jpg" {
			got.turn(8)
		}
		if levels := farthest(got, want); levels > tolerance {
			t.Errorf("%s is %d levels off", name, levels)
		}
	}
}

func TestTwinsDecodeAlike(t *testing.T) {
	names, contents := readAll(t, "testdata/twins/*")
	for i := 0; i < len(names); i += 2 {
		if levels := farthest(decoded(t, contents[i]), decoded(t, contents[i+1])); levels > 1 {
			t.Errorf("%s is %d levels from %s", names[i+1], levels, names[i])
		}
	}
}

func TestOnlyChangedPixelsAreRevised(t *testing.T) {
	for name, want := range map[string]int{
		"baseline.jpg": 0, "srgb.jpg": 0, "broken-profile.jpg": 0, "turned6.jpg": 0, "alpha.png": 0,
		"adobe-rgb.jpg": 1, "turned6-xmp.png": 1, "fill-order.tif": 1, "animated.gif": 1,
	} {
		if header, err := Inspect(fixture(t, name)); err != nil || header.Revision != want {
			t.Errorf("%s: got %+v, %v", name, header, err)
		}
	}
	if levels := farthest(decoded(t, fixture(t, "srgb.jpg")), decoded(t, fixture(t, "baseline.jpg"))); levels > 0 {
		t.Errorf("a profile of sRGB moved a sample by %d", levels)
	}
}

func TestADownloadThatStoppedIsNotFilledIn(t *testing.T) {
	for _, name := range []string{"cases/xmp_orientation.jpg", "cases/prog_rst.jpg", "plain.avif", "plain.heic"} {
		data := fixture(t, name)
		padded := slices.Concat(data[:len(data)-60], make([]byte, 5000))
		if err := Decode(padded, &Photo{}, 0); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFirstFrameKeepsItsPlaceOnTheCanvas(t *testing.T) {
	palette := color.Palette{color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 200, 255}}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &gif.GIF{
		Image: []*image.Paletted{image.NewPaletted(image.Rect(2, 1, 4, 2), palette)}, Delay: []int{0},
		Config: image.Config{ColorModel: palette, Width: 5, Height: 2}, BackgroundIndex: 1,
	}); err != nil {
		t.Fatal(err)
	}
	p := decoded(t, file.Bytes())
	if red, blue := p.Planes[0], p.Planes[2]; !bytes.Equal(red, []byte{7: 255, 255, 0}) || blue[0] != 200 {
		t.Errorf("got %v", p)
	}
}

func TestAPhotoTooLargeForMemoryIsRefusedByItsHeader(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 << 20))
	err := Decode(bmpOfSize(t, 14_000, 14_000), &Photo{}, 256)
	if err == nil || !strings.Contains(err.Error(), "14000×14000 pixels needs about 748 MiB of memory") {
		t.Errorf("got %v", err)
	}
}

func TestDecodesShareHalfTheMemory(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 << 20))
	var (
		held    atomic.Int64
		workers sync.WaitGroup
	)
	for _, mebibytes := range []int64{100, 100, 100, 100, 300, 60, 60, 300} {
		workers.Go(func() {
			release, err := reserve(mebibytes<<20, "a photo")
			if err != nil {
				t.Error(err)
				return
			}
			defer release()
			if now := held.Add(mebibytes); now > max(256, mebibytes) {
				t.Errorf("%d MiB are held at once", now)
			}
			time.Sleep(time.Millisecond)
			held.Add(-mebibytes)
		})
	}
	workers.Wait()
}
