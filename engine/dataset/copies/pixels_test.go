package copies

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"golang.org/x/image/draw"

	"egsh/engine/dataset/photo"
	"egsh/engine/dataset/scene"
)

func printOf(t testing.TB, file []byte) *Print {
	var shown, untreated photo.Photo
	p := new(Print)
	header, _ := photo.Inspect(file)
	if err := photo.DecodeAll(file, photo.Request{Into: &shown, Size: 256, Untreated: &untreated}); err != nil {
		t.Error(err)
		return p
	}
	p.Set(header, &shown, &untreated)
	return p
}

// Writing to a buffer never fails.
func asJPEG(img image.Image, quality int) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, img, &jpeg.Options{Quality: quality})
	return file.Bytes()
}

func asPNG(img image.Image) []byte {
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img)
	return file.Bytes()
}

func asGIF(img image.Image) []byte {
	var file bytes.Buffer
	_ = gif.Encode(&file, img, nil)
	return file.Bytes()
}

func resized(img image.Image, width, height int, how draw.Interpolator) image.Image {
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	how.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
	return out
}

func scaled(percent int, how draw.Interpolator, quality int) func(image.Image) []byte {
	return func(img image.Image) []byte {
		size := img.Bounds().Size().Mul(percent).Div(100)
		return asJPEG(resized(img, size.X, size.Y, how), quality)
	}
}

var waysToCopy = []struct {
	name    string
	copy    func(image.Image) []byte
	percent int // of real photos' copies, the least to be found
}{
	{"PNG", asPNG, 100},
	{"GIF", asGIF, 95},
	{"quality 75", func(img image.Image) []byte { return asJPEG(img, 75) }, 99},
	{"quality 30", func(img image.Image) []byte { return asJPEG(img, 30) }, 99},
	{"quality 10", func(img image.Image) []byte { return asJPEG(img, 10) }, 95},
	{"150%", scaled(150, draw.CatmullRom, 75), 99},
	{"90%", scaled(90, draw.CatmullRom, 75), 99},
	{"50%", scaled(50, draw.CatmullRom, 75), 99},
	{"50%, quality 50", scaled(50, draw.BiLinear, 50), 98},
	{"33%", scaled(33, draw.CatmullRom, 75), 97},
	{"75%, nearest pixel", scaled(75, draw.NearestNeighbor, 85), 95},
	{"50%, nearest pixel", scaled(50, draw.NearestNeighbor, 85), 95},
	{"224×224", func(img image.Image) []byte { return asJPEG(resized(img, 224, 224, draw.BiLinear), 75) }, 99},
}

func drawn(seed int) *image.RGBA {
	var p photo.Photo
	scene.Draw(uint64(seed+1), &p)
	return p.Image()
}

func TestCopiesOfScenesAreFoundAndNoOthers(t *testing.T) {
	const scenes = 150
	var prints []*Print
	for i := range scenes {
		prints = append(prints, printOf(t, asPNG(drawn(i))))
	}
	var want [][]int
	for _, way := range waysToCopy {
		if way.percent >= 97 {
			want = append(want, []int{len(want), len(prints)})
			prints = append(prints, printOf(t, way.copy(drawn(len(want)-1))))
		}
	}
	if got := Pixels(t.Context(), prints); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCopiesThatLostTheirProfileOrOrientation(t *testing.T) {
	profiled, err := os.ReadFile("../photo/testdata/adobe-rgb.jpg")
	if err != nil {
		t.Fatal(err)
	}
	at := bytes.Index(profiled, []byte("ICC_PROFILE")) - 4
	profile := profiled[at:][:2+binary.BigEndian.Uint16(profiled[at+2:])]
	sideways := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00")
	for seed := range 10 {
		plain := asJPEG(drawn(seed), 90)
		with := func(segments ...[]byte) *Print {
			return printOf(t, slices.Concat(plain[:2], slices.Concat(segments...), plain[2:]))
		}
		keeping := map[string]*Print{"neither": with(), "the profile": with(profile), "the turn": with(sideways)}
		for name, lesser := range keeping {
			if Pixels(t.Context(), []*Print{with(sideways, profile), lesser}) == nil {
				t.Errorf("scene %d: the copy that kept %s was missed", seed, name)
			}
		}
	}
}

func TestLookalikesAreNotCopies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	grey := func(width, height int, shade func(x, y int) int) image.Image {
		img := image.NewGray(image.Rect(0, 0, width, height))
		for i := range img.Pix {
			img.Pix[i] = uint8(shade(i%width, i/width))
		}
		return img
	}
	for name, picture := range map[string]func(i int) image.Image{
		"flat":       func(i int) image.Image { return grey(64+i, 64, func(int, int) int { return 200 }) },
		"dark noise": func(int) image.Image { return grey(200, 150, func(int, int) int { return random.IntN(12) }) },
		"noise":      func(int) image.Image { return grey(96, 96, func(int, int) int { return random.IntN(256) }) },
		"clear sky": func(int) image.Image {
			return grey(200, 150, func(_, y int) int { return 120 + y/4 + random.IntN(3) })
		},
		"a stroke that moves by a pixel": func(i int) image.Image {
			return grey(28, 28, func(x, _ int) int { return 255 - min(255, 90*abs(x-4-i)) })
		},
		"pages of text": func(int) image.Image {
			words := random.Perm(5000)
			return grey(600, 800, func(x, y int) int {
				if x > 60 && x < 540 && y > 80 && y < 720 && y%16 < 8 && x%3 == 0 && words[y/16*100+x/8]%6 > 0 {
					return 0
				}
				return 255
			})
		},
		"a fixed camera with a small visitor": func(i int) image.Image {
			frame := resized(drawn(3), 640, 480, draw.ApproxBiLinear).(*image.RGBA)
			visitor := image.Rect(0, 0, 20, 20).Add(image.Pt(30*i, 40))
			draw.Draw(frame, visitor, image.NewUniform(color.Gray{Y: 30}), image.Point{}, draw.Src)
			return frame
		},
	} {
		prints := make([]*Print, 12)
		for i := range prints {
			prints[i] = printOf(t, asPNG(picture(i)))
		}
		if groups := Pixels(t.Context(), prints); groups != nil {
			t.Errorf("%s: got the groups %v", name, groups)
		}
	}
}

func TestThousandsOfOnePictureAreOneGroup(t *testing.T) {
	prints := slices.Repeat([]*Print{printOf(t, asPNG(drawn(0))), printOf(t, asPNG(drawn(1))), {}}, 1000)
	if groups := Pixels(t.Context(), prints); len(groups) != 2 || len(groups[0]) != 1000 || len(groups[1]) != 1000 {
		t.Errorf("got %d groups", len(groups))
	}
}

// BenchmarkPixels searches unlike prints. The time for each should hardly grow with their number.
func BenchmarkPixels(b *testing.B) {
	for _, n := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			prints, random := make([]*Print, n), rand.NewChaCha8([32]byte{})
			for i := range prints {
				prints[i] = &Print{shown: grid{width: 640, height: 480}}
				var blocks [64]byte
				_, _ = random.Read(blocks[:]) // It never fails.
				for cell := range prints[i].shown.luma {
					prints[i].shown.luma[cell] = blocks[cell/side/4*8+cell%side/4]
				}
			}
			for b.Loop() {
				Pixels(b.Context(), prints)
			}
		})
	}
}
