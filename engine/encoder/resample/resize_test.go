package resample

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"egsh/engine/dataset/photo"
)

func noise(random *rand.Rand, width, height int) *photo.Photo {
	p := photo.New(width, height)
	for _, plane := range p.Planes {
		for i := range plane {
			plane[i] = uint8(random.Uint32())
		}
	}
	return p
}

func TestResizeHasPillowsBits(t *testing.T) {
	python := os.Getenv("EGSH_PYTHON")
	if python == "" {
		t.Skip("needs EGSH_PYTHON to name a Python with Pillow")
	}
	random, script := rand.New(rand.NewPCG(1, 2)), "import sys\nfrom PIL import Image\n"
	var resizer Resizer
	var input, ours []byte
	for i, c := range [][4]int{
		{192, 128, 266, 182}, {640, 427, 252, 196}, {1, 1, 14, 14},
		{300, 7, 14, 28}, {33, 130, 33, 17}, {999, 20, 5, 3},
	} {
		src, size, dst := noise(random, c[0], c[1]), image.Pt(c[2], c[3]), new(photo.Photo)
		resizer.Resize(dst, src, size, image.Rectangle{Max: size}, []Filter{Bicubic, Bicubic, Bilinear}[i%3])
		input = append(input, slices.Concat(src.Planes[:]...)...)
		ours = append(ours, slices.Concat(dst.Planes[:]...)...)
		script += fmt.Sprintf("for _ in range(3): sys.stdout.buffer.write("+
			"Image.frombytes('L', (%d, %d), sys.stdin.buffer.read(%d)).resize((%d, %d), %d).tobytes())\n",
			c[0], c[1], c[0]*c[1], c[2], c[3], []int{3, 3, 2}[i%3])
	}
	command := exec.CommandContext(t.Context(), python, "-c", script)
	command.Stdin, command.Stderr = bytes.NewReader(input), t.Output()
	if theirs, err := command.Output(); err != nil || !bytes.Equal(ours, theirs) {
		t.Fatal("the pixels differ;", err)
	}
}

func TestAWindowIsPartOfTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var resizer Resizer
	var whole, part photo.Photo
	for range 50 {
		src := noise(random, 1+random.IntN(200), 1+random.IntN(200))
		size := image.Pt(1+random.IntN(99), 1+random.IntN(99))
		corner := image.Pt(random.IntN(size.X), random.IntN(size.Y))
		extent := image.Pt(1+random.IntN(size.X-corner.X), 1+random.IntN(size.Y-corner.Y))
		window := image.Rectangle{Max: extent}.Add(corner)
		resizer.Resize(&whole, src, size, image.Rectangle{Max: size}, Bicubic)
		resizer.Resize(&part, src, size, window, Bicubic)
		for i, got := range part.Planes[2] {
			if want := whole.Planes[2][(corner.Y+i/part.Width)*size.X+corner.X+i%part.Width]; got != want {
				t.Fatalf("pixel %d of %v in %v is %d, not %d", i, window, size, got, want)
			}
		}
	}
}

func TestTorchBicubic(t *testing.T) {
	// Doubling puts an output a quarter of the way between two inputs. These are Keys's weights for a = −0.75.
	for i, want := range map[int]Taps{
		5: {1, []float64{-27.0 / 256, 225.0 / 256, 67.0 / 256, -9.0 / 256}},
		0: {0, []float64{283.0 / 256, -27.0 / 256}},
	} {
		got := TorchBicubic(8, 16, i)
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
		if got.First != want.First || !slices.EqualFunc(got.Weights, want.Weights, near) {
			t.Errorf("output %d has %v, not %v", i, got, want)
		}
	}
}
