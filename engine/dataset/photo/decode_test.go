package photo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/loader/realdata"
)

func readAll(t testing.TB, pattern string) (names []string, contents [][]byte) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		if !HasExtension(path) {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		names, contents = append(names, filepath.Base(path)), append(contents, data)
	}
	if len(names) == 0 {
		t.Fatalf("no photo matches %s", pattern)
	}
	return names, contents
}

func fixture(t testing.TB, name string) []byte {
	_, contents := readAll(t, filepath.Join("testdata", name))
	return contents[0]
}

// The files were written by Pillow and tifffile: see testdata/make.py.
func TestEveryKindOfFileGivesThePicture(t *testing.T) {
	names, contents := readAll(t, "testdata/*")
	p := &Photo{}
	for i, name := range names {
		quarters := [4][3]int{{220, 30, 30}, {30, 180, 60}, {10, 20, 140}, {255, 255, 255}}
		if strings.HasPrefix(name, "grey") {
			quarters = [4][3]int{{87, 87, 87}, {121, 121, 121}, {31, 31, 31}, {255, 255, 255}}
		}
		tolerance := 4
		if strings.HasPrefix(name, "adobe-rgb") {
			tolerance = 10 // One level lost to compression is nine in the red of sRGB's green. Unconverted, it is 70.
		}
		for size, width := range map[int]int{0: 48, 500: 48, 18: 18} {
			if err := Decode(contents[i], p, size); err != nil || p.Width != width || p.Height != width*2/3 {
				t.Fatalf("%s at size %d: %d×%d, %v", name, size, p.Width, p.Height, err)
			}
			for q, want := range quarters {
				at := (1+q/2*2)*p.Height/4*p.Width + (1+q%2*2)*p.Width/4
				for c, plane := range p.Planes {
					if off := int(plane[at]) - want[c]; off < -tolerance || off > tolerance {
						t.Errorf("%s at size %d: quarter %d, plane %d is %d, want %d",
							name, size, q, c, plane[at], want[c])
					}
				}
			}
		}
	}
}

func bmpOfSize(t *testing.T, width, height uint32) []byte {
	data := fixture(t, "palette.bmp")
	binary.LittleEndian.PutUint32(data[18:], width)
	binary.LittleEndian.PutUint32(data[22:], height)
	return data
}

func jpegWithFrame(t *testing.T, start string) []byte {
	return bytes.Replace(fixture(t, "baseline.jpg"), []byte("\xff\xc0\x00\x11\x08"), []byte(start), 1)
}

func check(data []byte) error {
	_, err := Inspect(data)
	return err
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		data     []byte
		want     string
		notPhoto bool
	}{
		{nil, "not a JPEG", true},
		{[]byte("BMW,car,road\nAudi,car\n"), "not a JPEG", true},
		{[]byte("\x00\x00\x00\x18ftypmp42"), "not a JPEG", true},
		{[]byte("\x00\x00\x00\x10ftypcrx \x00\x00\x00\x01"), "raw file cannot be read", true},
		{[]byte("\xff\x0a\x00"), "JPEG XL cannot be read", true},
		{fixture(t, "refused/thumbnail.tif"), "raw file cannot be read", true},
		{fixture(t, "refused/float.tif"), "floating-point", false},
		{fixture(t, "refused/zstd.tif"), "compressed with Zstandard cannot be read", false},
		{fixture(t, "refused/lab.tif"), "Lab", false},
		{fixture(t, "refused/pq.heic"), "high-dynamic-range", false},
		{jpegWithFrame(t, "\xff\xc9\x00\x11\x08"), "arithmetic-coded JPEG cannot be read", false},
		{jpegWithFrame(t, "\xff\xc1\x00\x11\x0c"), "12-bit JPEG cannot be read", false},
		{fixture(t, "plain.heic")[:100], "HEIC is damaged (it is cut short)", false},
		{fixture(t, "baseline.jpg")[:40], "damaged", false},
		{bmpOfSize(t, 20_000, 10_001), "20000×10001 pixels is past the limit", false},
		{bmpOfSize(t, 70_000, 1), "past the limit", false},
		{bmpOfSize(t, 0, 5), "damaged", false},
	} {
		for _, err := range []error{check(c.data), Decode(c.data, &Photo{}, 0)} {
			if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrNotPhoto) != c.notPhoto {
				t.Errorf("%.20q: got %v, want %q", c.data, err, c.want)
			}
		}
	}
	if err := check(bmpOfSize(t, 20_000, 10_000)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}

func TestHalfAFileIsAnError(t *testing.T) {
	names, contents := readAll(t, "testdata/*")
	for i, data := range contents {
		// Some files have the whole picture in their first half.
		var half Photo
		if Decode(data[:len(data)/2], &half, 0) == nil && farthest(&half, decoded(t, data)) > 0 {
			t.Errorf("half of %s was decoded", names[i])
		}
	}
}

type failer interface{ Fatalf(string, ...any) }

func decodesOrFails(t failer, data []byte) {
	if header, _ := Inspect(data); header.Width*header.Height > 1<<20 {
		return
	}
	p := &Photo{}
	err := Decode(data, p, 20)
	if err == nil && (min(p.Width, p.Height) < 1 || max(p.Width, p.Height) > 20 ||
		len(p.Planes[2]) != p.Width*p.Height) {
		t.Fatalf("decoded to %d×%d", p.Width, p.Height)
	}
	if err != nil && strings.Contains(err.Error(), "runtime error") {
		t.Fatalf("recovered from %v", err)
	}
}

func TestCorruptFilesDecodeOrFail(t *testing.T) {
	_, contents := readAll(t, "testdata/*")
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Clone(rapid.SampledFrom(contents).Draw(t, "file"))
		for range rapid.IntRange(1, 4).Draw(t, "changes") {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "value")
		}
		decodesOrFails(t, data)
	})
}

func FuzzDecode(f *testing.F) {
	_, contents := readAll(f, "testdata/*")
	for _, data := range contents {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		decodesOrFails(t, data)
	})
}

func samePixels(t failer, p *Photo, img image.Image) {
	got := p.Image()
	if got.Rect != img.Bounds() {
		t.Fatalf("got %v, want %v", got.Rect, img.Bounds())
	}
	for y := range p.Height {
		for x := range p.Width {
			if want := color.RGBAModel.Convert(img.At(x, y)); got.RGBAAt(x, y) != want {
				t.Fatalf("pixel %d,%d is %v, want %v", x, y, got.At(x, y), want)
			}
		}
	}
}

func TestCorel5kMatchesTheStandardColours(t *testing.T) {
	_, contents := readAll(t, realdata.Path(t, "corel5k")+"/db/test/10*")
	p := &Photo{}
	for _, data := range contents {
		img, err := jpeg.Decode(bytes.NewReader(data))
		if err := errors.Join(err, Decode(data, p, 0)); err != nil {
			t.Fatal(err)
		}
		samePixels(t, p, img)
	}
}

// BenchmarkDecodeCorel5k decodes all 4,999 photos from memory, on one core.
func BenchmarkDecodeCorel5k(b *testing.B) {
	_, contents := readAll(b, realdata.Path(b, "corel5k")+"/db/*/*")
	p := &Photo{}
	b.ReportAllocs()
	for b.Loop() {
		for _, data := range contents {
			if err := Decode(data, p, 0); err != nil {
				b.Fatal(err)
			}
		}
	}
}
